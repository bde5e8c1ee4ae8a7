"""When cues appear and go. A cue that is short of reading time borrows from its neighbours, if they can spare it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harkje.subtitles.profiles import Profile

SHIFTS = np.arange(-500, 501, 20)  # milliseconds by which a cue may appear before or after its first word
SHIFT_COSTS = (SHIFTS / 1000) ** 2
BREACH = 2.0  # the cost of a cue that goes too soon: more than the shifts that could save it
HURRY = 1.0  # and for each second that it lacks, so that the lack is shared
LINGER = 300  # milliseconds that a cue stays after its last word
FLICKER = 500  # a gap shorter than this is closed


class Speech(NamedTuple):
    """When a cue's words are said, and how long they take to read; in milliseconds."""

    start: int
    end: int
    needed: int


def time_cues(speech: Sequence[Speech], duration: int, profile: Profile) -> list[tuple[int, int]]:
    """The start and the end of each cue."""
    gap, longest = math.ceil(1000 * profile.gap), 1000 * profile.longest
    starts = _starts(speech, duration + gap, gap)
    times = []
    for index, (start, cue) in enumerate(zip(starts, speech, strict=True)):
        is_last = index + 1 == len(starts)
        room = max(duration, start + 1) if is_last else starts[index + 1] - gap
        end = min(max(cue.end + LINGER, start + cue.needed), room)
        if not is_last and room - end < max(FLICKER, 1000 * profile.clear_gap):
            end = room
        times.append((start, int(min(end, start + longest))))
    return times


def _starts(speech: Sequence[Speech], close: int, gap: int) -> list[int]:
    """The Viterbi path through each cue's shifts."""
    steps = SHIFTS - SHIFTS[:, None]
    costs, trail = np.zeros(len(SHIFTS)), []
    for index, cue in enumerate(speech):
        costs = costs + np.where(cue.start + SHIFTS < 0, np.inf, SHIFT_COSTS)
        is_last = index + 1 == len(speech)
        rooms = close - cue.start - SHIFTS[:, None] if is_last else speech[index + 1].start - cue.start + steps
        lack = np.maximum(cue.needed + gap - rooms, 0) / 1000
        # The share of its time that a cue lacks counts too, or one cue would be given up for all the others.
        totals = costs[:, None] + BREACH * (lack > 0) + HURRY * lack * (1 + 8 * (1000 * lack / max(cue.needed, 1)))
        trail.append(totals.argmin(0))
        costs = totals.min(0)
    choice, starts = 0, []
    for cue, choices in zip(reversed(speech), reversed(trail), strict=True):
        choice = choices[choice]
        starts.append(cue.start + int(SHIFTS[choice]))
    starts.reverse()
    for index in range(1, len(starts)):  # words of several speakers may start together
        starts[index] = max(starts[index], starts[index - 1] + gap + 1)
    return starts
