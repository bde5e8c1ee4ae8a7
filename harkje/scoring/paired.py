"""Whether one system is really better than another on the same speech.

The unit is the segment of NIST's matched-pairs test: errors that are bounded by two words that both systems got right.
So the test also works on a whole meeting that is scored as one utterance.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harkje.scoring.alignment import Alignments, Pair, by_spoken_word, errors_in
from harkje.scoring.errors import Errors

BOUNDARY = 2  # words
Z_95 = 1.96


class Comparison(NamedTuple):
    other: Errors
    difference: float  # this system's WER less the other's
    margin: float  # of the difference, at 95%
    p_value: float  # two-sided
    segments: int


def compare(ours: Alignments, theirs: Alignments) -> Comparison:
    """If neither system is better, each segment's difference could as well have had the other sign."""
    differences = [difference for key in ours for difference in _differences(ours[key], theirs[key])]
    other = sum(map(errors_in, theirs.values()), Errors())
    total, spread = sum(differences), math.sqrt(sum(difference**2 for difference in differences))
    p_value = math.erfc(abs(total) / spread / math.sqrt(2)) if spread else 1.0
    scale = 100 / max(other.words, 1)
    return Comparison(other, scale * total, scale * Z_95 * spread, p_value, len(differences))


def _differences(ours: Sequence[Pair], theirs: Sequence[Pair]) -> Iterator[int]:
    difference, is_open, right = 0, False, 0
    for (our_extra, our_pair), (their_extra, their_pair) in zip(*map(by_spoken_word, (ours, theirs)), strict=True):
        our_miss, their_miss = (bool(pair and not pair.is_right) for pair in (our_pair, their_pair))
        if our_extra or their_extra or our_miss or their_miss:
            difference, is_open, right = difference + our_extra + our_miss - their_extra - their_miss, True, 0
        right += not (our_miss or their_miss)
        if is_open and (right >= BOUNDARY or our_pair is None):
            yield difference
            difference, is_open = 0, False
