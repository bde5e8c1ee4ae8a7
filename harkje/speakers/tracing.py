"""Follows known voices through a recording, and makes turns of that."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harkje.speakers.embedder import Vectors
from harkje.speakers.timeline import Turn

CHANGE_IN_PAUSE, CHANGE_IN_SPEECH = 0.03, 0.15  # costs, in cosine times seconds
LONGEST_PAUSE = 1.5  # seconds, within a turn
MARGIN = 0.2  # seconds around a turn, for the soft sounds that voice activity detection misses


class Speech(NamedTuple):
    """A stretch without a pause. Vector i stands for the time from `times[i]` to `times[i + 1]`."""

    times: NDArray[np.float64]
    vectors: NDArray[np.float16]


def trace(speech: list[Speech], voices: Vectors) -> list[int]:
    """The voice of each vector, on the Viterbi path."""
    scores = np.zeros(len(voices))
    steps = []
    for times, vectors in speech:
        for number, fit in enumerate(np.diff(times)[:, None] * (vectors @ voices.T)):
            leader = int(scores.argmax())
            after_change = scores[leader] - (CHANGE_IN_SPEECH if number else CHANGE_IN_PAUSE)
            steps.append((leader, (scores >= after_change).tobytes()))
            scores = np.maximum(scores, after_change) + fit
    path = [int(scores.argmax())]
    for leader, stays in reversed(steps[1:]):
        path.append(path[-1] if stays[path[-1]] else leader)
    return path[::-1]


def turns_of(speech: list[Speech], path: list[int], duration: float) -> list[Turn]:
    names = {voice: f"S{number}" for number, voice in enumerate(dict.fromkeys(path), 1)}
    spans = (span for stretch in speech for span in pairwise(stretch.times.tolist()))
    turns: list[Turn] = []
    for (start, end), voice in zip(spans, path, strict=True):
        goes_on = turns and turns[-1].speaker == names[voice] and start - turns[-1].end <= LONGEST_PAUSE
        turns.append(Turn(turns.pop().start if goes_on else start, end, names[voice]))
    limits = pairwise([0.0, *((one.end + other.start) / 2 for one, other in pairwise(turns)), duration])
    return [
        Turn(round(max(turn.start - MARGIN, earliest), 3), round(min(turn.end + MARGIN, latest), 3), turn.speaker)
        for turn, (earliest, latest) in zip(turns, limits, strict=True)
    ]
