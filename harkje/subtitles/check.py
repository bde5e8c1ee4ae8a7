"""Checking anyone's subtitles against a profile."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.subtitles.profiles import LINES, Profile
from harkje.subtitles.ttml_reader import read_ttml
from harkje.text.captions import Caption, plain, read_captions

ROUNDING = 0.005  # seconds; it lets two frames at 25 a second pass for two at 24


class Breach(NamedTuple):
    line: int  # of the cue's times, in the file
    kind: str
    detail: str


def read_cues(path: Path) -> list[Caption]:
    """The cues of a SubRip, WebVTT or TTML file, with their lines as a viewer sees them."""
    if path.suffix.lower() in (".ttml", ".xml", ".dfxp"):
        return read_ttml(path)
    if path.suffix.lower() not in (".srt", ".vtt"):
        raise HarkjeError("the name tells no subtitle format; name a .srt, .vtt or .ttml file", path)
    return [cue._replace(lines=list(filter(None, map(plain, cue.lines)))) for cue in read_captions(path)]


def breaches(cues: Sequence[Caption], profile: Profile) -> list[Breach]:
    found, latest = [], None
    for index, cue in enumerate(cues):
        problems = [*_of_text(cue, profile), *_of_duration(cue, profile)]
        if latest is not None:
            problems += _of_place(cue, cues[index - 1].start, latest, profile)
        found += [Breach(cue.line, *problem) for problem in problems]
        latest = max(cue.end, latest or 0) if cue.start >= cues[index - 1].start else cue.end
    return found


def _length(text: str) -> int:
    return len(unicodedata.normalize("NFC", text.replace("\u2060", "")))


def _of_text(cue: Caption, profile: Profile) -> Iterator[tuple[str, str]]:
    if not cue.lines:
        yield "empty", "the cue has no text"
    if len(cue.lines) > LINES:
        yield "line count", f"{len(cue.lines)} lines; at most {LINES}"
    if (longest := max(map(_length, cue.lines), default=0)) > profile.line:
        yield "line length", f"{longest} characters; at most {profile.line}"


def _of_duration(cue: Caption, profile: Profile) -> Iterator[tuple[str, str]]:
    seconds, text = cue.end - cue.start, " ".join(cue.lines)
    if seconds <= 0:
        yield "order", "the cue does not end after it starts"
        return
    if seconds < profile.shortest - ROUNDING:
        yield "duration", f"{seconds:.2f} s; at least {profile.shortest:.3g}"
    if seconds > profile.longest + ROUNDING:
        yield "duration", f"{seconds:.2f} s; at most {profile.longest:.3g}"
    characters, words = _length(text), len(text.split())
    by_characters, by_words = profile.reading_times(characters, words)
    if seconds < by_characters - ROUNDING:
        yield "speed", f"{characters / seconds:.1f} characters a second; at most {profile.characters_per_second}"
    if seconds < by_words - ROUNDING:
        yield "speed", f"{60 * words / seconds:.0f} words a minute; at most {profile.words_per_minute}"


def _of_place(cue: Caption, last_start: float, last_end: float, profile: Profile) -> Iterator[tuple[str, str]]:
    gap = cue.start - last_end
    if cue.start < last_start:
        yield "order", "the cue starts before the one above it"
    elif gap < 0:
        yield "overlap", f"the cue starts {-gap:.3f} s before an earlier one ends"
    elif gap < profile.gap - ROUNDING:
        yield "gap", f"{1000 * gap:.0f} ms after the cue above it; at least {1000 * profile.gap:.0f}"
    elif ROUNDING < gap < profile.clear_gap - ROUNDING:
        yield "gap", f"{1000 * gap:.0f} ms after the cue above it; none, or at least {1000 * profile.clear_gap:.0f}"
