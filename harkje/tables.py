"""Tables as people save them (TSV, CSV, XLSX), and Kaldi's `id value` files."""

import csv
import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import read_lines, read_text, write_text

Row = tuple[int, list[str]]
Rows = Iterator[Row]

HEAD_ROWS = 50  # the separator and the header are looked for in this many rows
MAX_WORKBOOK_BYTES = 500 * 2**20  # unpacked
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_TOTAL = re.compile(r"(?:grand |eind)?totaa?l:? (\d[\d.,]*)(?: .*)?", re.IGNORECASE)

log = logging.getLogger("harkje")


def read_rows(path: Path) -> Rows:
    """Yield the line number and the trimmed cells of each row that is not empty."""
    for line, cells in _workbook_rows(path) if path.suffix.lower() == ".xlsx" else _text_rows(path):
        if any(trimmed := [cell.strip() for cell in cells]):
            yield line, trimmed


def read_table(
    path: Path, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the named cells of each row below the header. An absent cell is empty."""
    rows = read_rows(path)
    header = _find_header(rows, required, path)
    names = [column_name(cell) for cell in header]
    wanted = [*required, *optional]
    if repeated := [name for name in wanted if names.count(name) > 1]:
        raise HarkjeError(f"two columns are named '{repeated[0]}'; rename or remove one", path)
    columns = {name: names.index(name) for name in wanted if name in names}
    width = max(index for index, name in enumerate(names, 1) if name)
    for line, cells in rows:
        if any(cells[width:]):
            raise HarkjeError(
                f"this row has more cells than the header's {width}; name the column, or remove the extra separator",
                path,
                line,
            )
        if cells != header:  # files that were joined end to end repeat their header
            cells += [""] * (len(names) - len(cells))
            yield line, {name: cells[columns[name]] if name in columns else "" for name in wanted}


def list_entries(rows: list[Row], path: Path) -> list[Row]:
    """The rows of a list, less a total below them. What only looks like a title or a total stays, with a warning."""
    if len(rows) < 2:
        return rows
    (line, (first, *more)), (next_line, _), (last_line, last) = rows[0], rows[1], rows[-1]
    stands_apart = next_line > line + 1 and len(rows) > 2 and rows[2][0] == next_line + 1
    is_above_header = column_name(rows[1][1][0]) in ("word", "words", "term", "terms", "naam", "name")
    if not any(more) and (first.endswith(":") or stands_apart or is_above_header or mostly_columns(rows[:HEAD_ROWS])):
        log.warning("warning: %s:%d: '%s' is read as an entry; if it is a title, remove it", path, line, first)
    if total := _TOTAL.fullmatch(" ".join(filter(None, last))):
        columns = zip_longest(*(cells for _, cells in rows[:-1]), fillvalue="")
        sums = [len(rows) - 1, *(sum(number_in(cell) or 0 for cell in column) for column in columns)]
        if (stated := number_in(total[1])) and any(math.isclose(stated, each) for each in sums):
            log.warning("warning: %s:%d: skipped, since it is the total of the rows above", path, last_line)
            return rows[:-1]
        log.warning("warning: %s:%d: this is read as an entry; if it is a total, remove it", path, last_line)
    return rows


def mostly_columns(rows: Sequence[Row]) -> bool:
    return 2 * sum(any(cells[1:]) for _, cells in rows) > len(rows)


def number_in(cell: str) -> float | None:
    """With a decimal point or a decimal comma."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


def write_table(path: Path, rows: Sequence[Mapping[str, str]]) -> None:
    """Write a TSV file with the keys of the rows as its header. No cell becomes a formula in a spreadsheet."""
    lines = ("\t".join(map(_inert, cells)) + "\n" for cells in chain(rows[:1], (row.values() for row in rows)))
    write_text(path, "".join(lines))


def read_keyed_lines(path: Path) -> dict[str, tuple[int, str]]:
    """Each id of a Kaldi file, with its line number and the rest of that line."""
    entries: dict[str, tuple[int, str]] = {}
    for line, text in enumerate(read_text(path).split("\n"), 1):
        if fields := text.split(None, 1):
            key = fields[0]
            if key in entries:
                raise HarkjeError(f"the id '{key}' is also on line {entries[key][0]}; keep one of the two", path, line)
            entries[key] = line, fields[1].rstrip() if len(fields) > 1 else ""
    return entries


def read_keyed(path: Path) -> dict[str, str]:
    return {key: value for key, (_, value) in read_keyed_lines(path).items()}


def write_keyed(path: Path, mapping: Mapping[str, str]) -> None:
    """Write the entries in the order given."""
    write_text(path, "".join(f"{key} {value}".rstrip() + "\n" for key, value in mapping.items()))


def _find_header(rows: Rows, required: Sequence[str], path: Path) -> list[str]:
    missing = list(required)
    for _, cells in islice(rows, HEAD_ROWS):
        names = {column_name(cell) for cell in cells}
        missing = min(missing, [name for name in required if name not in names], key=len)
        if not missing:
            return cells
    raise HarkjeError(
        f"found no column named {', '.join(missing)}; start the table with a row that names {', '.join(required)}", path
    )


def column_name(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def _text_rows(path: Path) -> Rows:
    lines = read_lines(path)
    head = list(islice(lines, HEAD_ROWS))
    separator = _separator([text for _, text in head if text.strip()], path)
    if separator == "\t":
        # Sentences hold unbalanced quotes, so a quote never reaches past a tab. A spreadsheet quotes whole cells.
        for line, text in _with_broken_cells_joined(chain(head, lines)):
            cells = text.split("\t")
            yield line, [_unquote(cell) for cell in cells] if '"' in text else cells
        return
    reader = csv.reader(
        (f"{text}\n" for _, text in chain(head, lines)), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for cells in reader:
            if line > 1 or cells[:1] != ["sep="]:  # Excel's way to name the separator
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise HarkjeError(
            f"a quote is out of place ({error}); quote the whole cell and double the quotes inside it", path, line
        ) from None


def _with_broken_cells_joined(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """A spreadsheet quotes a cell that holds a line break. Such lines are joined if the quote closes before any tab."""
    held: list[tuple[int, str]] = []
    for line, text in lines:
        if held and _QUOTED.fullmatch('"' + text.partition("\t")[0]):
            line, text = held[0][0], " ".join([*(part for _, part in held), text])
        elif held and "\t" not in text and len(held) < HEAD_ROWS:
            held.append((line, text))
            continue
        else:
            yield from held
        _, tab, last = text.rpartition("\t")
        held = [(line, text)] if tab and last.startswith('"') and _QUOTED.fullmatch(last + '"') else []
        if not held:
            yield line, text
    yield from held


def _separator(head: list[str], path: Path) -> str:
    """A tab if there is one, else the mark that most lines have. A plain list (.txt) is split at tabs only."""
    if path.suffix.lower() == ".txt" or any("\t" in text for text in head):
        return "\t"
    unquoted = [_QUOTED.sub("", text) for text in head]
    lines_with = {mark: sum(mark in text for text in unquoted) for mark in ";|,"}
    best = max(lines_with, key=lines_with.__getitem__)
    return best if 2 * lines_with[best] >= len(head) else "\t"


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _inert(cell: str) -> str:
    cell = re.sub(r"[\t\r\n]", " ", cell)
    if cell.startswith('"'):
        return '"' + cell.replace('"', '""') + '"'
    return f" {cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def _workbook_rows(path: Path) -> Rows:
    """The rows of the first sheet. A formula gives its stored result."""
    import zipfile

    import openpyxl

    with path.open("rb") as stream:
        try:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_WORKBOOK_BYTES:
                raise ValueError(f"it unpacks to over {MAX_WORKBOOK_BYTES >> 20} MiB")
            sheet, *others = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets
            if any(any(row) for other in others for row in islice(other.values, HEAD_ROWS)):
                log.warning("warning: %s: only the first sheet, '%s', is read", path, sheet.title)
            sheet.reset_dimensions()  # some programs state them wrongly, which would cut rows off
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield line, ["" if value is None else str(value) for value in values]
        except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each raise their own kinds
            raise HarkjeError(f"cannot read this workbook ({error}); save it again, or as TSV", path) from None
