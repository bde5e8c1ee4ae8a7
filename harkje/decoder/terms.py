"""Lists of terms: the names and phrases that a recording is likely to hold."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.tables import HEAD_ROWS, read_rows

MAX_TERMS = 100_000
MAX_LENGTH = 200  # characters
MAX_WEIGHT = 10
COLUMNS = ("term", "weight", "language", "pronunciation")
_OTHER_NAMES = {
    **dict.fromkeys(("terms", "word", "words", "phrase", "hotword", "hotwords", "name", "names"), "term"),
    **dict.fromkeys(("termen", "woord", "woorden", "naam", "namen"), "term"),
    "gewicht": "weight",
    "taal": "language",
    "uitspraak": "pronunciation",
}

log = logging.getLogger("harkje")


@dataclass(frozen=True, slots=True)
class Term:
    text: str  # a word or a phrase, as it should be written
    weight: float = 1.0  # more pushes harder; 0 only makes the word known
    language: str = ""  # if empty, the words around it decide
    pronunciation: str = ""  # words that sound like it, or units with spaces between them


def read_terms(path: Path) -> list[Term]:
    """Read a term from each row. Without a header, the columns come in the order of `COLUMNS`."""
    rows = []
    for row in read_rows(path):
        rows.append(row)
        if len(rows) > MAX_TERMS:
            raise HarkjeError(f"this list has over {MAX_TERMS:,} terms; put so many in the language model", path)
    header, names = _header(rows[:HEAD_ROWS])
    if len(rows) == header + 1:
        log.warning("warning: %s holds no terms", path)
    return [_term(dict(zip(names, cells, strict=False)), path, line) for line, cells in rows[header + 1 :]]


def _header(rows: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The place of the header, or -1, and the names of the columns."""
    for index, (_, cells) in enumerate(rows):
        names = [_OTHER_NAMES.get(cell.lower(), cell.lower()) for cell in cells]
        # Further down a list, `name` or `term` is a term like any other, unless more column names stand beside it.
        if "term" in names and (index == 0 or any(name.isalpha() and len(name) > 3 for name in names[1:])):
            return index, names
    return -1, [*COLUMNS]


def _term(cells: dict[str, str], path: Path, line: int) -> Term:
    text, weight, language, pronunciation = (
        " ".join(cells.get(name, "").replace("\0", "").split()) for name in COLUMNS
    )
    if not text or max(len(text), len(pronunciation)) > MAX_LENGTH:
        raise HarkjeError(f"expected a term of 1 to {MAX_LENGTH} characters; put one on each row", path, line)
    try:
        number = float(weight.replace(",", ".") or 1)
    except ValueError:
        number = math.nan
    if not 0 <= number <= MAX_WEIGHT:
        raise HarkjeError(
            f"the weight '{weight}' is not a number from 0 to {MAX_WEIGHT}; if this column holds something else, "
            f"add a header that names the columns to use ({', '.join(COLUMNS)})",
            path,
            line,
        )
    return Term(text, number, language.lower(), pronunciation)
