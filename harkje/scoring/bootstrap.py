"""How far a word error rate could be off, for want of more test utterances (Bisani and Ney, 2004)."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from harkje.scoring.errors import Errors

RESAMPLES = 2000


def wer_interval(utterances: Sequence[Errors]) -> tuple[float, float] | None:
    """The middle 95% of the WERs of utterances drawn with replacement. One utterance gives no interval."""
    if len(utterances) < 2:
        return None
    # Utterances with the same counts are interchangeable, so it is enough to draw how many there are of each kind.
    kinds, numbers = zip(*sorted(Counter((one.errors, one.words) for one in utterances).items()), strict=True)
    draws = np.random.default_rng(0).multinomial(len(utterances), np.array(numbers) / len(utterances), RESAMPLES)
    errors, words = (draws @ np.array(kinds)).T
    low, high = np.percentile(100 * errors / np.maximum(words, 1), [2.5, 97.5])
    return float(low), float(high)
