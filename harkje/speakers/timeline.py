"""Who speaks when: RTTM, and the tables of speakers that councils publish."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import read_lines
from harkje.tables import HEAD_ROWS, read_rows

COLUMNS = {
    "speaker": ("speaker", "spreker", "sprekker", "name", "naam", "namme"),
    "start": ("start", "starttime", "starttijd", "begin", "begintijd", "begjin", "time", "tijd", "tiid"),
    "end": ("end", "endtime", "eind", "einde", "eindtijd", "ein", "stop"),
    "duration": ("duration", "duur", "doer"),
}
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,9}(?:[.,]\d*)?(?:[eE](?:-\d\d?|\+?0?\d))?)")


@dataclass(frozen=True, slots=True, order=True)
class Turn:
    start: float
    end: float
    speaker: str


def as_rttm(turns: Iterable[Turn], media: Path) -> str:
    return "".join(
        f"SPEAKER {_field(media.stem)} 1 {turn.start:.3f} {turn.end - turn.start:.3f}"
        f" <NA> <NA> {_field(turn.speaker)} <NA> <NA>\n"
        for turn in turns
    )


def read_timeline(path: Path, media: Path) -> list[Turn]:
    """The turns of the recording `media` in order, from an RTTM file or a table."""
    return sorted(_rttm_turns(path, media) if path.suffix.lower() == ".rttm" else _table_turns(path))


def _rttm_turns(path: Path, media: Path) -> list[Turn]:
    recordings: dict[str, list[Turn]] = {}
    for line, text in read_lines(path):
        fields = text.split()
        if fields and fields[0].upper() == "SPEAKER":
            if not 8 <= len(fields) <= 10:
                raise HarkjeError("expected `SPEAKER id 1 start duration <NA> <NA> name <NA> <NA>`", path, line)
            start, duration = (_seconds(cell, path, line) for cell in fields[3:5])
            recordings.setdefault(_field(fields[1]), []).append(Turn(start, start + duration, fields[7]))
    if not recordings and any(text.strip() and not text.startswith(";") for _, text in read_lines(path)):
        raise HarkjeError("this has no SPEAKER lines; name an RTTM file, or give a table the suffix .csv", path)
    if len(recordings) > 1 and _field(media.stem) not in recordings:
        raise HarkjeError(f"this lists several recordings, and none is '{_field(media.stem)}'; rename one", path)
    return recordings.get(_field(media.stem)) or next(iter(recordings.values()), [])


def _table_turns(path: Path) -> list[Turn]:
    """A turn without an end lasts until the next one starts. A row without a name is nobody's."""
    turns = []
    for line, row in _named_rows(path):
        start = _seconds(row["start"], path, line)
        end = start + _seconds(row["duration"], path, line) if row.get("duration") else math.inf
        end = _seconds(row["end"], path, line) if row.get("end") else end
        if end < start:
            raise HarkjeError("this turn ends before it starts; correct its times", path, line)
        turns.append(Turn(start, end, " ".join(unicodedata.normalize("NFC", row["speaker"]).split())))
    turns.sort(key=lambda turn: turn.start)
    for index, following in enumerate(turns[1:]):
        if turns[index].end == math.inf:
            turns[index] = replace(turns[index], end=following.start)
    if not any(turn.speaker for turn in turns):
        raise HarkjeError("this names no speaker; add a row for each turn", path)
    return [turn for turn in turns if turn.speaker]


def _named_rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    rows = read_rows(path)
    for _, header in islice(rows, HEAD_ROWS):
        if {"speaker", "start"} <= (columns := _columns(header)).keys():
            break
    else:
        raise HarkjeError("found no header; start the table with a row such as `start,end,speaker`", path)
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise HarkjeError("this row has more cells than the header; quote a cell that holds a comma", path, line)
        if cells != header:
            yield line, {kind: cells[index] if index < len(cells) else "" for kind, index in columns.items()}


def _columns(header: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in header]
    return {kind: names.index(name) for kind, known in COLUMNS.items() for name in reversed(known) if name in names}


def _seconds(text: str, path: Path, line: int) -> float:
    if not (match := _TIME.fullmatch(text)):
        raise HarkjeError(f"'{text[:40]}' is no time; write seconds, or h:mm:ss from the recording's start", path, line)
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def _field(name: str) -> str:
    """Spaces separate RTTM's fields, and a file's name need not be valid text."""
    return re.sub(r"[\s\ud800-\udfff]", "_", unicodedata.normalize("NFC", name))
