"""Sums and maxima over the paths of a lattice. Paths run from node 0 to the last node."""

import numpy as np
from numba import njit

from harkje.decoder.graph import NONE


@njit(cache=True, nogil=True)
def ways_in(arcs: np.ndarray) -> np.ndarray:
    """For each node, the last arc of the best path to it."""
    best, way_in = np.full(_size(arcs), -np.inf), np.full(_size(arcs), NONE)
    best[0] = 0
    for index, arc in enumerate(arcs):
        if best[arc.source] + arc.score > best[arc.target]:
            best[arc.target], way_in[arc.target] = best[arc.source] + arc.score, index
    return way_in


@njit(cache=True, nogil=True)
def best_path(arcs: np.ndarray, final: int) -> np.ndarray:
    """The arcs of the best path to node `final`."""
    way_in = ways_in(arcs)
    path, first = np.empty_like(way_in), len(way_in)
    while way_in[final] != NONE:
        first -= 1
        path[first], final = way_in[final], arcs[way_in[final]].source
    return path[first:]


@njit(cache=True, nogil=True)
def through(arcs: np.ndarray, scale: float, add: bool) -> np.ndarray:
    """The score of the paths through each arc, less that of all paths.

    With `add`, paths are summed, which gives log posteriors. Without it, only the best path counts.
    """
    before, after = np.full(_size(arcs), -np.inf), np.full(_size(arcs), -np.inf)
    before[0] = after[-1] = 0
    for arc in arcs:
        before[arc.target] = _combine(before[arc.target], before[arc.source] + scale * arc.score, add)
    for arc in arcs[::-1]:
        after[arc.source] = _combine(after[arc.source], after[arc.target] + scale * arc.score, add)
    scores = np.empty(len(arcs))
    for index, arc in enumerate(arcs):
        scores[index] = before[arc.source] + scale * arc.score + after[arc.target] - after[0]
    return scores


def paths_within(arcs: np.ndarray, beam: float) -> np.ndarray:
    """The arcs of the paths that score at most `beam` less than the best."""
    return (through(arcs, 1.0, False) > -beam).nonzero()[0]


@njit(cache=True, nogil=True)
def _combine(one: float, other: float, add: bool) -> float:
    return np.logaddexp(one, other) if add else max(one, other)


@njit(cache=True, nogil=True)
def _size(arcs: np.ndarray) -> int:
    last = 0
    for arc in arcs:
        last = max(last, arc.target)
    return last + 1
