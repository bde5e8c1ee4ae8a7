"""The spreadsheet in which a person judges the errors."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.scoring.alignment import Alignments, sides
from harkje.scoring.explanation import explain
from harkje.scoring.ner.proposals import CLASSES, NO_ERROR, SEVERITIES, TYPES, propose
from harkje.scoring.packs import rules_of
from harkje.scoring.terms import TermList
from harkje.scoring.transcripts import Place
from harkje.tables import read_table

# A row of this type holds N, the number of words in a recording's subtitles. A row survives sorting and export.
WORD_COUNT = "word count"
COLUMNS = (
    "number", "recording", "utterance", "time", "before", "said", "shown", "after",
    "type", "class", "severity", "checked",
)  # fmt: skip
CHOICES = {"type": (*TYPES, WORD_COUNT), "class": CLASSES, "severity": SEVERITIES}
_UNCHECKED = {"", "no", "n", "nee", "false", "onwaar", "0", "-"}


class Judgement(NamedTuple):
    number: str  # empty in a row that a person added
    recording: str
    words: tuple[str, str]  # said and shown
    type: str
    kind: str
    severity: str
    is_checked: bool


class Sheet(NamedTuple):
    path: Path
    words: Counter[str]  # by recording
    judgements: list[Judgement]


def sheet_rows(alignments: Alignments, places: Mapping[str, Place], terms: TermList, name: str) -> list[dict[str, str]]:
    """The word counts, then the errors. `name` is the recording of utterances that have no place."""
    words: Counter[str] = Counter()
    for key, pairs in alignments.items():
        words[places.get(key, Place(name)).recording] += len(sides(pairs)[1])
    blank = dict.fromkeys(COLUMNS, "")
    counts = [blank | {"recording": one, "shown": str(count), "type": WORD_COUNT} for one, count in words.items()]
    errors = enumerate(_errors(alignments, places, terms, name), 1)
    return counts + [dict(zip(COLUMNS, (str(number), *cells, ""), strict=True)) for number, cells in errors]


def read_sheet(path: Path) -> Sheet:
    required = ("recording", "shown", "type", "class", "severity", "checked")
    return sheet_of(read_table(path, required, ("number", "said")), path)


def sheet_of(rows: Iterable[tuple[int, Mapping[str, str]]], path: Path) -> Sheet:
    """Each row comes after its line number."""
    sheet = Sheet(path, Counter(), [])
    numbers: dict[str, int] = {}
    for line, row in rows:
        if (edit := _choice(row, "type", path, line)) == WORD_COUNT:
            if not row["shown"].isdecimal() or len(row["shown"]) > 9 or row["recording"] in sheet.words:
                raise HarkjeError("give each recording one word count, as a whole number under 'shown'", path, line)
            sheet.words[row["recording"]] = int(row["shown"])
            continue
        if (number := row["number"]) and numbers.setdefault(number, line) != line:
            raise HarkjeError(f"line {numbers[number]} has this number too; leave it empty in a new row", path, line)
        severity = _choice(row, "severity", path, line)
        kind = "" if severity == NO_ERROR else _choice(row, "class", path, line)
        is_checked = row["checked"].lower() not in _UNCHECKED
        sheet.judgements.append(
            Judgement(number, row["recording"], (row["said"], row["shown"]), edit, kind, severity, is_checked)
        )
    if (uncounted := {one.recording for one in sheet.judgements} - sheet.words.keys()) or not sheet.words:
        of = f" of the recording '{min(uncounted)}'" if uncounted else ""
        raise HarkjeError(f"the '{WORD_COUNT}' row{of} is gone; restore it, or correct the recording's name", path)
    return sheet


def _errors(
    alignments: Alignments, places: Mapping[str, Place], terms: TermList, name: str
) -> Iterator[tuple[str, ...]]:
    explanation = explain(alignments)
    rules = rules_of(explanation.languages)
    spoken = (said for pairs in alignments.values() for said, _ in pairs if said)
    is_punctuated = any(token.written.endswith((".", "?", "!")) for token in spoken)
    for key, steps in explanation.steps.items():
        place = places.get(key, Place(name))
        minutes, seconds = divmod(int(place.start), 60)
        time = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if place.start or 0 < place.end < math.inf else ""
        yield from ((place.recording, key, time, *proposal) for proposal in propose(steps, rules, terms, is_punctuated))


def _choice(row: Mapping[str, str], column: str, path: Path, line: int) -> str:
    choices: Sequence[str] = CHOICES[column]
    if (value := " ".join(row[column].lower().replace("_", " ").replace("-", " ").split())) not in choices:
        raise HarkjeError(f"'{row[column]}' is no {column}; write one of: {', '.join(choices)}", path, line)
    return value
