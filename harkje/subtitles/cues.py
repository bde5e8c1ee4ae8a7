"""From a transcript to subtitle cues."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from harkje.subtitles.breaks import choose_breaks
from harkje.subtitles.profiles import Profile
from harkje.subtitles.timing import Speech, time_cues
from harkje.subtitles.words import shown_words, text_of
from harkje.transcript import Transcript, Word


@dataclass(frozen=True, slots=True)
class Cue:
    start_ms: int
    end_ms: int
    lines: tuple[Sequence[Word], ...]

    @property
    def speaker(self) -> str:
        return self.lines[0][0].speaker


def make_cues(transcript: Transcript, profile: Profile) -> list[Cue]:
    """Cues that hold every readable word, in order, and never overlap."""
    words = shown_words(transcript, profile.line)
    if not words:
        return []
    breaks = choose_breaks(words, profile)
    speech = [_speech(words[first:end], profile) for first, _, end in breaks]
    duration = max(math.floor(1000 * transcript.duration), speech[-1].end)
    return [
        Cue(*times, tuple(filter(None, (words[first:cut], words[cut:end]))))
        for (first, cut, end), times in zip(breaks, time_cues(speech, duration, profile), strict=True)
    ]


def stamp(milliseconds: int, mark: str = ".") -> str:
    seconds, milliseconds = divmod(milliseconds, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02}{mark}{milliseconds:03}"


def _speech(words: Sequence[Word], profile: Profile) -> Speech:
    text = text_of(words)  # a line break counts as the space that it replaces
    needed = max(*profile.reading_times(len(text), len(text.split())), profile.shortest)
    return Speech(round(1000 * words[0].start), round(1000 * words[-1].end), math.ceil(1000 * needed))
