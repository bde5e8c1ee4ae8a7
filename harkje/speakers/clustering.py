"""Agglomerative clustering of voices, in time that is linear in their number."""

import numpy as np
from numpy.typing import NDArray

from harkje.speakers.embedder import Vectors, unit

Labels = NDArray[np.intp]
Seconds = NDArray[np.float64]
BLOCK = 600  # items that are compared all with all
DOUBT = 0.7  # seconds of speech whose mean vector is half noise
SURELY_SAME, SAME = 0.28, 0.4  # distances, as shares of the distance between two speakers
SETTLED = 10.0  # seconds, from which a speaker counts in measuring that distance


def speakers_of(sums: Vectors, seconds: Seconds, spread: float, count: int | None = None) -> Labels:
    """Number the items by speaker. An item is a sum of unit vectors, each times the seconds that it stands for.

    One room makes all voices more alike. So a cautious first round measures how far apart the speakers are here, with
    the embedder's usual `spread` as a prior, and the second round goes by that.
    """
    if count:
        return _cluster(sums, seconds, -np.inf, count)
    labels = _cluster(sums, seconds, 1 - SURELY_SAME * spread)
    sums, seconds = _pooled(sums, seconds, labels)
    largest = np.argsort(-seconds)[:BLOCK]
    voices, trust = _corrected(sums, seconds)[largest], (seconds / (seconds + SETTLED))[largest]
    weights = np.triu(np.outer(trust, trust), 1)
    spread = (spread + (weights * (1 - voices @ voices.T)).sum()) / (1 + weights.sum())
    return _cluster(sums, seconds, 1 - SAME * spread)[labels]


def totals(sums: Vectors, labels: Labels) -> Vectors:
    result = np.zeros((labels.max() + 1, sums.shape[1]), np.float32)
    np.add.at(result, labels, sums)
    return result


def _pooled(sums: Vectors, seconds: Seconds, labels: Labels) -> tuple[Vectors, Seconds]:
    return totals(sums, labels), np.bincount(labels, seconds).astype(np.float64)


def _cluster(sums: Vectors, seconds: Seconds, threshold: float, fewest: int = 1) -> Labels:
    """Cluster within blocks, and then cluster the clusters."""
    if len(sums) <= BLOCK:
        return _merge(sums, seconds, threshold, fewest)
    labels = np.zeros(0, np.intp)
    for block in np.array_split(np.arange(len(sums)), len(sums) // BLOCK + 1):
        found = _merge(sums[block], seconds[block], threshold, fewest)
        labels = np.append(labels, found + labels.max(initial=-1) + 1)
    if labels.max() > 0.9 * len(sums):  # a crowd: further rounds would cost much and gain little
        return labels
    return _cluster(*_pooled(sums, seconds, labels), threshold, fewest)[labels]


def _corrected(sums: Vectors, seconds: Seconds) -> Vectors:
    """Vectors whose products tell how alike voices are.

    The mean of little speech is noisy, and noise lowers a cosine; this undoes that (Spearman's correction).
    """
    return (unit(sums) * np.sqrt(1 + DOUBT / seconds)[..., None]).astype(np.float32)


def _merge(sums: Vectors, seconds: Seconds, threshold: float, fewest: int) -> Labels:
    sums, seconds, labels = sums.copy(), seconds.copy(), np.arange(len(sums))
    voices = _corrected(sums, seconds)
    alike = voices @ voices.T
    np.fill_diagonal(alike, -np.inf)
    for _ in range(len(sums) - fewest):
        kept, gone = divmod(int(alike.argmax()), len(sums))
        if alike[kept, gone] < threshold:
            break
        labels[labels == gone] = kept
        sums[kept] += sums[gone]
        seconds[kept] += seconds[gone]
        voices[kept] = _corrected(sums[kept], seconds[kept])
        alike[kept] = alike[:, kept] = np.where(alike[kept] > -np.inf, voices @ voices[kept], -np.inf)
        alike[gone] = alike[:, gone] = -np.inf
    return np.unique(labels, return_inverse=True)[1]
