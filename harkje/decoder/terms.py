"""Lists of terms: the names and phrases that a recording is likely to hold."""

import logging
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.tables import HEAD_ROWS, Row, list_entries, number_in, read_rows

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
    entries = list_entries(rows[header + 1 :], path)
    return [_term(dict(zip(names, cells, strict=False)), path, line) for line, cells in entries]


def _header(rows: list[Row]) -> tuple[int, list[str]]:
    """The place of the header, or -1, and the names of the columns."""
    for index, (_, cells) in enumerate(rows):
        names = [_OTHER_NAMES.get(cell.lower(), cell.lower()) for cell in cells]
        # `name` or `term` is a term like any other beside a weight, and further down also with no word in that place.
        second = "".join(names[1:2])
        is_header = len({*names} & {*COLUMNS}) > 1 or second[:1].isalpha() or (index == 0 and number_in(second) is None)
        if "term" in names and is_header:
            return index, names
    return -1, [*COLUMNS]


def _term(cells: dict[str, str], path: Path, line: int) -> Term:
    text, weight, language, pronunciation = (
        " ".join(unicodedata.normalize("NFC", cells.get(name, "")).replace("\0", "").split()) for name in COLUMNS
    )
    if not text or max(len(text), len(pronunciation)) > MAX_LENGTH:
        raise HarkjeError(f"expected a term of 1 to {MAX_LENGTH} characters; put one on each row", path, line)
    if (number := number_in(weight or "1")) is None or not 0 <= number <= MAX_WEIGHT:
        raise HarkjeError(
            f"the weight '{weight}' is not a number from 0 to {MAX_WEIGHT}; if this column holds something else, "
            f"add a header that names the columns to use ({', '.join(COLUMNS)})",
            path,
            line,
        )
    return Term(text, number, language.lower(), pronunciation)
