"""Lists of words with or without more columns, whose header is optional."""

import logging
import re
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.tables import HEAD_ROWS, Row, list_entries, mostly_columns, read_rows

_NUMBER_FIRST = re.compile(r"[\d.,]+\s+[^\W\d_]{2,}(\s+[\d.,]+)*")  # as in the output of `uniq -c`

log = logging.getLogger("harkje")


def rows_below(path: Path, *names: set[str]) -> list[Row]:
    """The rows of a table whose header is optional. A header has one of each of `names`, and picks those columns."""
    rows = [row for row in read_rows(path) if not row[1][0].startswith(("#", ";;;"))]
    head = rows[:HEAD_ROWS]
    for index, (_, cells) in enumerate(head):
        columns = [place for name in names for place, cell in enumerate(cells) if cell.lower() in name]
        if len(columns) == len(names) and (len(names) > 1 or _names_columns(cells)):
            below = list_entries(rows[index + 1 :], path)
            return [(line, [cells[place] if place < len(cells) else "" for place in columns]) for line, cells in below]
    if 2 * sum(bool(_NUMBER_FIRST.fullmatch(" ".join(cells).strip())) for _, cells in head) > len(head):
        raise HarkjeError("a number stands before each word; put the words first, or name their column 'word'", path)
    if mostly_columns(head):
        while not any(rows[0][1][1:]):
            log.warning("warning: %s:%d: skipped as a title, since it has only one column", path, rows.pop(0)[0])
    return list_entries(rows, path)


def _names_columns(cells: list[str]) -> bool:
    """`word` is also a Dutch word. Alone, or beside its count or its phones, it is an entry."""
    filled = [cell for cell in cells if cell]
    return len(filled) > 1 and all(cell.replace("_", "").isalpha() for cell in filled)
