"""Gives each word of a transcript its speaker."""

import logging
import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

from harkje.errors import HarkjeError
from harkje.speakers.timeline import Turn
from harkje.transcript import Transcript, Word

REACH = 2.0  # seconds; a word that is further from every turn is put in nobody's mouth
SUSPECT = 0.1  # as a share of the words, that many of those suggest a wrong timeline
log = logging.getLogger("harkje")


def with_speakers(transcript: Transcript, turns: Iterable[Turn]) -> Transcript:
    """A word belongs to the turn that holds its middle, or else to the nearest."""
    floor = _one_at_a_time(turns)
    refuse_times_of_day(floor, transcript.duration)
    words: list[Word] = []
    for word in transcript.words:
        speaker = words[-1].speaker if word.joined and words else _speaker_at((word.start + word.end) / 2, floor)
        words.append(replace(word, speaker=speaker))
    if (nobodys := sum(not word.speaker for word in words)) > SUSPECT * len(words):
        log.warning("warning: %d of the %d words are in no speaker's turn; check the turns' times", nobodys, len(words))
    return replace(transcript, words=tuple(words))


def refuse_times_of_day(turns: Sequence[Turn], duration: float) -> None:
    """`turns` are in order. A duration of 0 is not known."""
    if turns and 0 < duration < turns[0].start:
        raise HarkjeError(
            f"the first turn starts at {turns[0].start:.0f} s, and the recording ends at {duration:.0f} s;"
            " give times from the recording's start, not times of day"
        )


def _speaker_at(time: float, floor: list[Turn]) -> str:
    after = bisect_right(floor, time, key=lambda turn: turn.start)
    near = [(max(turn.start - time, time - turn.end), turn.speaker) for turn in floor[max(0, after - 1) : after + 1]]
    return min([*near, (REACH, "")])[1]


def _one_at_a_time(turns: Iterable[Turn]) -> list[Turn]:
    """Who interrupts has the floor, and afterwards gives it back."""
    floor: list[Turn] = []
    interrupted: list[Turn] = []
    now = 0.0
    for turn in [*sorted(turns, key=lambda turn: (turn.start, -turn.end)), Turn(math.inf, math.inf, "")]:
        while interrupted and now < turn.start:
            if (end := min(interrupted[-1].end, turn.start)) > now:
                floor.append(Turn(now, end, interrupted[-1].speaker))
                now = end
            else:
                interrupted.pop()
        interrupted.append(turn)
        now = turn.start
    return floor
