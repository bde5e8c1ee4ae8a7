"""The adjusted counts and the discounts of modified Kneser-Ney smoothing."""

from itertools import pairwise

import numpy as np

from harkje.lm.count import Ngrams

FALLBACK = (0.0, 0.5, 1.0, 1.5)  # as `lmplz --discount_fallback`


def adjusted_counts(ngrams: Ngrams, bounds: list[int]) -> np.ndarray:
    """The number of distinct words seen before each n-gram.

    An n-gram of the highest order, or one that begins with `<s>`, has none and keeps its frequency.
    """
    adjusted = ngrams.frequency.copy()
    predecessors = np.bincount(ngrams.suffix[bounds[2] :])
    np.copyto(adjusted[: len(predecessors)], predecessors, where=predecessors > 0, casting="unsafe")
    return adjusted


def discounts(ngrams: Ngrams, bounds: list[int], adjusted: np.ndarray) -> list[tuple[float, ...]]:
    """For each order, what is taken from an n-gram with an adjusted count of 0, 1, 2, and 3 or more."""
    result = []
    last = 0
    for start, end in pairwise(bounds[1:]):
        counts = np.minimum(adjusted[start:end], 5)
        # lmplz tallies one n-gram of each order, the last when sorted by suffix, by its frequency. On a small text
        # that shows in the fourth decimal, so the same is done here.
        extensions = np.flatnonzero(ngrams.suffix[start:end] == last) if end < bounds[-1] else np.zeros(0, int)
        if len(extensions):
            last = start + extensions[-1]
            counts[last - start] = min(ngrams.frequency[last], 5)
        result.append(_estimate([int(np.count_nonzero(counts == count)) for count in range(5)]))
    return result


def _estimate(n: list[int]) -> tuple[float, ...]:
    """D(k) = k - (k + 1) Y n(k + 1) / n(k), where n(k) n-grams have count k (Chen and Goodman)."""
    if not (n[1] and n[2] and n[3]):
        return FALLBACK
    y = n[1] / (n[1] + 2 * n[2])
    amounts = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
    return (0.0, *amounts) if min(amounts) > 0 else FALLBACK
