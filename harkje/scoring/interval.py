"""How far an error rate could be off, for want of more test utterances."""

import math
from collections.abc import Sequence

Z_95 = 1.96
MIN_UTTERANCES = 10  # fewer tell too little about their own spread


def wer_interval(errors: Sequence[int], words: Sequence[int]) -> tuple[float, float] | None:
    """The 95% interval of a ratio of sums, by the delta method: what a bootstrap over utterances tends to."""
    count, total = len(words), sum(words)
    if count < MIN_UTTERANCES or not total:
        return None
    rate = sum(errors) / total
    squares = sum((wrong - rate * said) ** 2 for wrong, said in zip(errors, words, strict=True))
    margin = Z_95 * math.sqrt(squares * count / (count - 1)) / total
    return 100 * max(rate - margin, 0), 100 * (rate + margin)
