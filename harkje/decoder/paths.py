"""Sums and maxima over the paths of a lattice. Paths run from node 0 to the last node."""

import numpy as np

from harkje.decoder.graph import NONE
from harkje.jit import njit

# A way into a node: a hash of its words, its last arc, and its rank at the source of that arc.
WAY = np.dtype([("score", "f8"), ("words", "i8"), ("arc", "i4"), ("before", "i4")])
WORDS_FACTOR = 0x5851F42D4C957F2D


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


def distinct_paths(arcs: np.ndarray, count: int) -> np.ndarray:
    """A row of arcs for each of the best paths that differ in their labels, best first, padded in front with NONE."""
    nodes, ends = np.unique((arcs["source"], arcs["target"]), return_inverse=True)
    sources, targets = ends.reshape(2, -1)
    ways, sizes = np.empty((len(nodes), count), WAY), np.zeros(len(nodes), np.int64)
    ways[0, 0], sizes[0] = (0, 0, NONE, 0), 1
    _rank_ways(arcs, sources, targets, ways, sizes)
    steps, node, rank = [], np.full(sizes[-1], len(nodes) - 1), np.arange(sizes[-1])
    while node.any():
        steps.append(arc := ways["arc"][node, rank])
        node, rank = np.where(arc == NONE, 0, sources[arc]), ways["before"][node, rank]
    return np.array(steps[::-1]).T


@njit(cache=True, nogil=True)
def _rank_ways(arcs: np.ndarray, sources: np.ndarray, targets: np.ndarray, ways: np.ndarray, sizes: np.ndarray) -> None:
    """Give each node its best ways in, by insertion. A better way takes the place of one with the same words."""
    for index, arc in enumerate(arcs):
        target, ranked = targets[index], ways[targets[index]]
        for rank, way in enumerate(ways[sources[index], : sizes[sources[index]]]):
            score, words = way.score + arc.score, way.words * WORDS_FACTOR + arc.label if arc.label else way.words
            if sizes[target] == len(ranked) and score <= ranked[-1].score:
                break
            slot = 0
            while slot < min(sizes[target], len(ranked) - 1) and ranked[slot].words != words:
                slot += 1
            if slot < sizes[target] and score <= ranked[slot].score:
                continue
            sizes[target] = max(sizes[target], slot + 1)
            while slot and ranked[slot - 1].score < score:
                ranked[slot] = ranked[slot - 1]
                slot -= 1
            ranked[slot].score, ranked[slot].words, ranked[slot].arc, ranked[slot].before = score, words, index, rank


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
