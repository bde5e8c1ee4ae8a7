"""The graph that the search walks: prefix trees and letter models, side by side in flat arrays.

A word starts at an entrance, follows one arc for each of its units, and ends at a node that has entries. The language
model is no part of the graph, which is why a part can be added without touching the others.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

LEXICON, SPELLING, TERMS = range(3)  # the kinds of node
HOME = 0  # the lexicon's root, where a hypothesis waits between words
NONE = -1
LABELS = 2_000_000_011  # a prime

# Node n has the arcs first_arc[n] : first_arc[n + 1], sorted by unit, and its entries likewise.
NODE = np.dtype([("first_arc", "i4"), ("first_entry", "i4"), ("kind", "i4")])
ARC = np.dtype([("unit", "i4"), ("target", "i4"), ("score", "f4")])
ENTRY = np.dtype(
    [
        ("word", "i4"),  # NONE if the word is whatever the arcs spelled
        ("label", "i4"),
        ("language", "i4"),
        ("next", "i4"),  # HOME, or the root for the rest of a phrase
        ("lm_word", "i4"),
        ("lm_offset", "f4"),  # added to the log-probability of lm_word; it prices the words that share <unk>
        ("spelling", "f4"),  # the log-probability that a spelling ends here
        ("floor", "f4"),  # a term is given at least this log-probability,
        ("bonus", "f4"),  # and this on top of its score
    ]
)
ENTRANCE = np.dtype([("node", "i4"), ("language", "i4")])


class Graph(NamedTuple):
    nodes: np.ndarray  # with one more at the end, which closes the ranges
    arcs: np.ndarray
    entries: np.ndarray
    entrances: np.ndarray

    def read_only(self) -> "Graph":
        return Graph(*map(read_only, self))


def read_only(array: np.ndarray) -> np.ndarray:
    """Like an array that is mapped from a file, so that Numba compiles the search once for both."""
    view = array.view()
    view.flags.writeable = False
    return view


def label(text: str) -> int:
    """A hash that compiled code can compare and extend. It is the same for a word that is spelled, listed or known."""
    return int.from_bytes(text.lower().encode()) % LABELS


def blank_entries(count: int) -> np.ndarray:
    """Entries for ordinary words, which are no terms."""
    entries = np.zeros(count, ENTRY)
    entries["floor"] = -np.inf
    return entries


def prefix_trees(
    kind: int, spellings: Sequence[Sequence[int]], entries: np.ndarray, scores: np.ndarray, roots: np.ndarray
) -> Graph:
    """Put each entry at the end of its spelling, below its root. Node 0 is the entrance.

    The arcs to a node add up to the best of the `scores` below it, so the search sees early what a word will cost
    (Steinbiss et al., 1994).
    """
    lengths = np.fromiter(map(len, spellings), np.int64, len(spellings))
    units = np.fromiter(chain.from_iterable(spellings), np.int64)
    starts = np.cumsum(lengths) - lengths
    ends = roots.astype(np.int64)
    size = root_count = 1 + int(roots.max(initial=0))
    ahead = np.full(root_count + len(units), -np.inf)
    ahead[:root_count] = 0
    levels = [np.empty(0, np.int64)]
    growing = np.arange(len(spellings))
    while len(growing := growing[lengths[growing] >= len(levels)]):
        steps = ends[growing] << 32 | units[starts[growing] + len(levels) - 1]
        level, child = np.unique(steps, return_inverse=True)
        ends[growing] = size + child
        np.maximum.at(ahead, size + child, scores[growing])
        levels.append(level)
        size += len(level)

    sources, arc_units = np.divmod(np.concatenate(levels), 1 << 32)
    arcs = np.empty(len(sources), ARC)
    arcs["unit"], arcs["target"] = arc_units, np.arange(root_count, size)
    arcs["score"] = ahead[root_count:size] - ahead[sources]
    nodes = np.empty(size + 1, NODE)
    nodes["first_arc"], nodes["first_entry"], nodes["kind"] = _ranges(sources, size), _ranges(ends, size), kind
    return Graph(nodes, arcs, entries[np.argsort(ends, kind="stable")], np.array([(0, NONE)], ENTRANCE))


def _ranges(owners: np.ndarray, size: int) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(np.bincount(owners, minlength=size))))


def join(first: Graph, second: Graph) -> Graph:
    """One graph with the entrances of both."""
    shift, arc_count, entry_count = len(first.nodes) - 1, len(first.arcs), len(first.entries)
    parts = zip(first._replace(nodes=first.nodes[:-1]), second, strict=True)
    joined = Graph(*map(concatenate, parts))
    joined.nodes["first_arc"][shift:] += arc_count
    joined.nodes["first_entry"][shift:] += entry_count
    joined.arcs["target"][arc_count:] += shift
    joined.entries["next"][entry_count:][second.entries["next"] != HOME] += shift
    joined.entrances["node"][len(first.entrances) :] += shift
    return joined


def concatenate(records: Sequence[np.ndarray]) -> np.ndarray:
    """As bytes: NumPy would copy field by field, many times slower."""
    return np.concatenate([part.view(np.uint8) for part in records]).view(records[0].dtype)


def is_sound(graph: Graph, units: int, words: int, lm_words: int, languages: int) -> bool:
    """Compiled code checks no bounds, so every index must be known to stay inside its array."""
    nodes, arcs, entries, entrances = graph
    if [(array.dtype, array.ndim) for array in graph] != [(NODE, 1), (ARC, 1), (ENTRY, 1), (ENTRANCE, 1)]:
        return False
    size = len(nodes) - 1
    limits = [
        (nodes["first_arc"], 0, len(arcs) + 1),
        (nodes["first_entry"], 0, len(entries) + 1),
        (nodes["kind"], LEXICON, TERMS + 1),
        (arcs["unit"], 0, units),
        (arcs["target"], 0, size),
        (entries["word"], NONE, words),
        (entries["language"], NONE, languages),
        (entries["next"], 0, size),
        (entries["lm_word"], 0, lm_words),
        (entrances["node"], 0, size),
    ]
    return size > 0 and all(low <= values.min() and values.max() < end for values, low, end in limits if len(values))
