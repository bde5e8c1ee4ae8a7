"""Lists of words with or without more columns, whose header is optional."""

import logging
from itertools import chain, islice
from pathlib import Path

from harkje.tables import HEAD_ROWS, Rows, read_rows

log = logging.getLogger("harkje")


def rows_below(path: Path, *names: set[str]) -> Rows:
    """The rows of a table whose header is optional. A header has one of each of `names`, and picks those columns."""
    rows: Rows = (row for row in read_rows(path) if not row[1][0].startswith(("#", ";;;")))
    head = list(islice(rows, HEAD_ROWS))
    for index, (_, cells) in enumerate(head):
        columns = [place for name in names for place, cell in enumerate(cells) if cell.lower() in name]
        if len(columns) == len(names) and (len(names) > 1 or _names_columns(cells)):
            below = chain(head[index + 1 :], rows)
            return ((line, [cells[place] if place < len(cells) else "" for place in columns]) for line, cells in below)
    if 2 * sum(any(cells[1:]) for _, cells in head) > len(head):
        while not any(head[0][1][1:]):
            log.warning("%s:%d: skipped as a title, since it has only one column", path, head.pop(0)[0])
    return chain(head, rows)


def _names_columns(cells: list[str]) -> bool:
    """`word` is also a Dutch word. Alone, or beside its count or its phones, it is an entry."""
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(cell.replace("_", "").isalpha() for cell in filled)
