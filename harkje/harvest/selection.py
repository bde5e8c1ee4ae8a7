"""Which stretches of a recording are worth training on.

A word is worth its confidence less the least that is asked, and a cut costs more the shorter its pause is. The
stretches that are worth most together are kept. So each has the mean confidence that Paulik and Waibel's filter asks,
but one doubtful word costs that word, and not its whole sentence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harkje.readable.packs import rules
from harkje.transcript import Word

SHORTEST, LONGEST = 1.0, 15.0  # seconds
LONGEST_PAUSE = 1.5  # inside a stretch; a longer one may hide speech that was missed
MARGIN = 0.5  # of a pause stays with the word beside it
CLEAN_PAUSE = 0.3  # in which a cut costs least
CUT_COSTS = (0.08, 0.01)  # in word errors: with no pause, and with a clean one
CONFIDENCE_RANGE = (0.6, 0.9)
MAX_FILLERS = 2.5  # for each other word

KEPT, NO_WORDS, DOUBTFUL, SHORT, FILLERS = "kept", "no words", "doubtful words", "scraps between those", "fillers"


class Stretch(NamedTuple):
    start: float
    end: float
    words: Sequence[Word]


class Selection(NamedTuple):
    stretches: list[Stretch]
    seconds: dict[str, float]  # what became of the recording


def select(words: Sequence[Word], duration: float, min_confidence: float | None = None) -> Selection:
    """By default the recording's own mean confidence is asked, so that a weak model and a strong one both keep some."""
    seconds = dict.fromkeys((KEPT, NO_WORDS, DOUBTFUL, SHORT, FILLERS), 0.0)
    if not words:
        return Selection([], {**seconds, NO_WORDS: duration})
    starts, ends, confidences = np.array([(word.start, word.end, word.confidence) for word in words]).T
    least = float(np.clip(confidences.mean(), *CONFIDENCE_RANGE)) if min_confidence is None else min_confidence
    pauses = np.concatenate(([np.inf], starts[1:] - ends[:-1], [np.inf]))
    margins = np.minimum(pauses / 2, MARGIN)
    starts, ends = (starts - margins[:-1]).clip(0, duration), (ends + margins[1:]).clip(0, duration)

    stretches, fates = [], np.where(confidences < least, DOUBTFUL, SHORT)
    for first, end in _best_stretches(confidences - least, pauses, starts, ends):
        fillers = sum(word.text in rules(word.language).fillers for word in words[first:end])
        if fillers > MAX_FILLERS * (end - first - fillers):
            fates[first:end] = FILLERS
        else:
            fates[first:end] = KEPT
            stretches.append(Stretch(round(starts.item(first), 3), round(ends.item(end - 1), 3), words[first:end]))
    for fate in DOUBTFUL, SHORT, FILLERS:
        seconds[fate] = float((ends - starts)[fates == fate].sum())
    seconds[KEPT] = sum(stretch.end - stretch.start for stretch in stretches)
    seconds[NO_WORDS] = max(duration - sum(seconds.values()), 0)
    return Selection(stretches, seconds)


def _best_stretches(
    worth: np.ndarray, pauses: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> list[tuple[int, int]]:
    """The first word and the one past the last of each. `pauses` has one before each word, and one after all."""
    totals, cuts = np.concatenate(([0], np.cumsum(worth))), np.interp(pauses, (0, CLEAN_PAUSE), CUT_COSTS)
    best, firsts, opening = np.zeros(len(pauses)), np.full(len(pauses), -1), 0
    for end in range(1, len(pauses)):
        opening = end - 1 if pauses[end - 1] > LONGEST_PAUSE else opening
        low = max(opening, int(starts.searchsorted(ends[end - 1] - LONGEST)))
        high = min(end, int(starts.searchsorted(ends[end - 1] - SHORTEST, "right")))
        values = best[low:high] - totals[low:high] - cuts[low:high] + totals[end] - cuts[end]
        best[end] = values.max(initial=best[end - 1])
        if best[end] > best[end - 1]:
            firsts[end] = low + values.argmax()
    found, end = [], len(worth)
    while end:
        if firsts[end] < 0:
            end -= 1
        else:
            found.append((firsts.item(end), end))
            end = firsts.item(end)
    return found[::-1]
