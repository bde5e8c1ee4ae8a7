"""Transcripts and manifests that come as tables: TSV, CSV or XLSX."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path, PureWindowsPath

from harkje.errors import HarkjeError
from harkje.scoring.columns import number
from harkje.scoring.transcripts import Place, Transcripts
from harkje.tables import HEAD_ROWS, column_name, read_rows, read_table

AUDIO_NAMES = ("path", "audio", "file", "filename")
ID_NAMES = ("id", "utterance", "utterance_id", "utt", "utt_id", "index", "key", *AUDIO_NAMES)
TEXT_NAMES = ("text", "sentence", "transcript", "transcription", "words")
SIDE_NAMES = {"reference": ("reference", "ref"), "hypothesis": ("hypothesis", "hyp", "prediction")}
Row = dict[str, str]


def read_texts(path: Path, side: str) -> Transcripts:
    """A column named for the side goes before one named `text`. A table that holds both sides needs no ids."""
    transcripts, wanted = Transcripts(path), (*SIDE_NAMES[side], *TEXT_NAMES)
    lines: dict[str, int] = {}
    for line, row in named_rows(path, wanted) or _bare_rows(path, wanted):
        key = row_id(row, path, line)
        transcripts.has_both_sides = all(row.keys() & names for names in SIDE_NAMES.values())
        if not key and not transcripts.has_both_sides:
            raise HarkjeError("found no column named id or path, so the rows cannot be paired; add one", path)
        key = key or f"line-{line}"
        if lines.setdefault(key, line) != line:
            raise HarkjeError(f"the id '{key}' is also on line {lines[key]}; keep one of the two", path, line)
        transcripts.texts[key] = row.pop(next(name for name in wanted if name in row))
        describe(transcripts, key, row, path, line)
    return transcripts


def named_rows(path: Path, wanted: Collection[str]) -> Iterator[tuple[int, Row]] | None:
    """The rows below the first that names a wanted column, if there is such a row."""
    for index, (_, cells) in enumerate(islice(read_rows(path), HEAD_ROWS)):
        names = [name for name in map(column_name, cells) if name]
        # Further down, an utterance may be the word `text`.
        if (found := [name for name in names if name in wanted]) and (index == 0 or _is_header(names)):
            return read_table(path, found, [name for name in names if name not in found])
    return None


def row_id(row: Row, path: Path, line: int) -> str:
    """Empty if the table has no ids. A recording is known by its name alone, as `harkje transcribe` calls it."""
    name = next((name for name in ID_NAMES if name in row), "")
    if name and not row[name]:
        raise HarkjeError(f"the cell under '{name}' is empty; fill it in, or remove the row", path, line)
    if name in AUDIO_NAMES:
        return "-".join(filter(None, (PureWindowsPath(row[name]).stem, row.get("start"))))
    return row.get(name, "")


def describe(transcripts: Transcripts, key: str, row: Row, path: Path, line: int) -> None:
    """Keep a row's cells as columns, and note where its audio is."""
    for name, value in row.items():
        transcripts.columns[name][key] = value
    if audio := next((row[name] for name in AUDIO_NAMES if row.get(name)), ""):
        start, end = number(row.get("start") or "0"), number(row.get("end") or "inf")
        if not 0 <= start <= end or start == math.inf:
            raise HarkjeError("cannot read the start and end; write them in seconds, the start first", path, line)
        transcripts.places[key] = Place(PureWindowsPath(audio).stem, start, end, path.parent / audio)


def _is_header(names: Sequence[str]) -> bool:
    known = {*ID_NAMES, *TEXT_NAMES, "speaker", "meeting", *SIDE_NAMES["reference"], *SIDE_NAMES["hypothesis"]}
    return names[0] in known or sum(name in known for name in names) > 1


def _bare_rows(path: Path, wanted: Sequence[str]) -> Iterator[tuple[int, Row]]:
    for line, (key, *cells) in read_rows(path):
        if any(cells[1:]) or (not cells and len(key.split()) > 1):
            problem = f"expected an id and a text; or else name the text's column {wanted[0]} or text, in a header"
            raise HarkjeError(problem, path, line)
        yield line, {"id": key, "text": "".join(cells)}
