"""Tables in Markdown that also reads well on a terminal."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Cell = str | int | float | None
_MARKUP = re.compile(r"[\\`*\[\]<>|&]")


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    labels: int = 1  # how many columns of words come before the figures


def shown(cell: Cell) -> str:
    return "-" if cell is None else f"{cell:.2f}" if isinstance(cell, float) else str(cell)


def as_markdown(tables: Iterable[Table], heading: str = "##") -> str:
    sections = (
        (table.title and f"{heading} {table.title}\n", _grid(table), table.note and f"{table.note}\n")
        for table in tables
    )
    return "\n".join(part for section in sections for part in section if part)


def _grid(table: Table) -> str:
    rows = [
        [_MARKUP.sub(r"\\\g<0>", " ".join(shown(cell).split())) for cell in row] for row in (table.header, *table.rows)
    ]
    columns = []
    for index, (name, *cells) in enumerate(zip(*rows, strict=True)):
        width, is_label = max(3, *map(len, (name, *cells))), index < table.labels
        rule = "-" * width if is_label else ":".rjust(width, "-")
        columns.append([text.ljust(width) if is_label else text.rjust(width) for text in (name, rule, *cells)])
    return "".join(f"| {' | '.join(row)} |\n" for row in zip(*columns, strict=True))
