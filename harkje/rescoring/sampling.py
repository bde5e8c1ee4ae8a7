"""How much of each text an epoch reads."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

MAX_PASSES = 2  # over one text in an epoch, so that a small text is not learnt by heart


def shares(sizes: Mapping[str, int], weights: Mapping[str, float]) -> Mapping[str, float]:
    """Each text's share, from the weights of stage 4, whose parts are named `text` or `text (language)`."""
    totals: dict[str, float] = defaultdict(float)
    for part, weight in weights.items():
        totals[part.partition(" (")[0]] += weight
    return {name: totals[name] for name in sizes if totals[name] > 0} or sizes  # a pooled model has no weights


def passes(sizes: Mapping[str, int], shares: Mapping[str, float], epoch_words: int) -> dict[str, float]:
    """How often an epoch goes through each text. It follows `shares` as far as `MAX_PASSES` allows."""
    words = np.array([sizes[name] for name in shares])
    rates = np.array(list(shares.values())) / words
    scales = np.concatenate([[0], np.sort(MAX_PASSES / rates)])  # at which one more text reaches the limit
    totals = np.minimum(scales[:, None] * rates, MAX_PASSES) @ words
    scale = np.interp(min(epoch_words, words.sum()), totals, scales)
    return dict(zip(shares, np.minimum(scale * rates, MAX_PASSES).tolist(), strict=True))
