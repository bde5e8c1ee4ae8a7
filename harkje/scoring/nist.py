"""NIST's formats: CTM for timed words, and STM for timed reference segments."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from harkje.errors import HarkjeError
from harkje.files import read_lines
from harkje.scoring.transcripts import Place, Transcripts
from harkje.transcript import Word

Item = TypeVar("Item")

MAX_SECONDS = 1e7
_IGNORED = "ignore_time_segment_in_scoring"


def read_ctm(path: Path) -> dict[str, list[Word]]:
    """The words of each recording, in order of time."""
    tracks = defaultdict(list)
    for line, fields in _records(path):
        try:
            recording, channel, begins, lasts, text, *rest = fields
            start, confidence = _number(begins), _number(rest[0], most=1) if rest and rest[0] != "NA" else 1.0
            tracks[recording, channel].append(Word(text, start, round(start + _number(lasts), 6), "", confidence))
        except ValueError:
            raise HarkjeError(
                "write a recording, channel, start, duration, word and, if known, a confidence from 0 to 1", path, line
            ) from None
    return {name: sorted(words, key=attrgetter("start")) for name, words in _named(tracks).items()}


def add_stm(path: Path, transcripts: Transcripts) -> None:
    tracks = defaultdict(list)
    for line, fields in _records(path):
        try:
            recording, channel, speaker, begins, ends, *words = fields
            start = _number(begins)
            end = _number(ends, least=start)
        except ValueError:
            raise HarkjeError(
                "write a recording, channel, speaker, start, a later end, and the words", path, line
            ) from None
        if "{" in words:
            raise HarkjeError("alternatives in braces cannot be scored; keep one of them", path, line)
        tracks[recording, channel].append((speaker, start, end, words))
    transcripts.has_exact_times = True
    for name, segments in _named(tracks).items():
        for speaker, start, end, words in segments:
            labels = words.pop(0)[1:-1] if words and words[0].startswith("<") and words[0].endswith(">") else ""
            key = transcripts.add(" ".join(words), Place(name, start, end), speaker)
            if labels:
                transcripts.columns["labels"][key] = labels
            if transcripts.texts[key].lower() == _IGNORED:
                del transcripts.texts[key]


def _records(path: Path) -> Iterator[tuple[int, list[str]]]:
    for line, text in read_lines(path):
        if (fields := text.split()) and not fields[0].startswith(";;"):
            yield line, fields


def _number(text: str, least: float = 0, most: float = MAX_SECONDS) -> float:
    if not least <= (number := float(text)) <= most:
        raise ValueError(text)
    return number


def _named(tracks: dict[tuple[str, str], Item]) -> dict[str, Item]:
    """A lone channel is `A` to some programs and `1` to others, so only a recording with several is named by them."""
    channels = defaultdict(list)
    for recording, channel in tracks:
        channels[recording].append(channel)
    return {"-".join(track) if len(channels[track[0]]) > 1 else track[0]: items for track, items in tracks.items()}
