"""The graph that the search walks: prefix trees and letter models, side by side in flat arrays.

A word starts at an entrance, follows one arc for each of its units, and ends at a node that has entries. The language
model is no part of the graph, which is why a part can be added without touching the others.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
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
    size = 1 + int(roots.max(initial=0))
    levels: list[np.ndarray] = []
    growing = np.arange(len(spellings))
    while len(growing := growing[lengths[growing] > len(levels)]):
        steps = ends[growing] << 32 | units[starts[growing] + len(levels)]
        level, child = np.unique(steps, return_inverse=True)
        ends[growing] = size + child
        levels.append(level)
        size += len(level)
    return _trees(kind, size, levels, ends, entries, scores)


def merged_tree(trees: Sequence[Graph], entries: np.ndarray, scores: np.ndarray) -> Graph:
    """What `prefix_trees` gives for the spellings of several lexicon trees, with `entries` in the place of theirs."""
    places = [np.zeros(len(tree.nodes) - 1, np.int64) for tree in trees]  # of each node, in the merged tree
    size, levels = 1, []
    for arcs in zip_longest(*map(levels_of, trees), fillvalue=(slice(0), np.empty(0, int))):
        steps = [
            own[sources] << 32 | tree.arcs["unit"][where]
            for tree, own, (where, sources) in zip(trees, places, arcs, strict=True)
        ]
        level = np.sort(np.concatenate(steps), kind="stable")  # which merges what is sorted already
        level = level[np.diff(level, prepend=-1) > 0]
        for own, (where, _), own_steps in zip(places, arcs, steps, strict=True):
            own[1:][where] = size + np.searchsorted(level, own_steps)
        levels.append(level)
        size += len(level)
    ends = [np.repeat(own, np.diff(tree.nodes["first_entry"])) for tree, own in zip(trees, places, strict=True)]
    return _trees(LEXICON, size, levels, np.concatenate(ends), entries, scores)


def levels_of(tree: Graph) -> Iterator[tuple[slice, np.ndarray]]:
    """The arcs at each depth of a tree with one root, and the node that each leaves. Arc n leads to node n + 1."""
    first_arc = tree.nodes["first_arc"]
    first, end = 0, 1
    while first_arc[end] > first_arc[first]:
        arcs = slice(int(first_arc[first]), int(first_arc[end]))
        yield arcs, np.repeat(np.arange(first, end), np.diff(first_arc[first : end + 1]))
        first, end = arcs.start + 1, arcs.stop + 1


def _trees(
    kind: int, size: int, levels: Sequence[np.ndarray], ends: np.ndarray, entries: np.ndarray, scores: np.ndarray
) -> Graph:
    """`levels` has the arcs at each depth, sorted, as `source << 32 | unit`. `ends` has the node of each entry."""
    steps = np.concatenate([np.empty(0, np.int64), *levels])
    sources, root_count = steps >> 32, size - len(steps)
    ahead = np.full(size, -np.inf)
    np.maximum.at(ahead, ends, scores)
    end = size
    for level in reversed(levels):
        np.maximum.at(ahead, level >> 32, ahead[end - len(level) : end].copy())
        end -= len(level)
    ahead[:root_count] = 0

    arcs = np.empty(len(steps), ARC)
    arcs["unit"], arcs["target"] = steps & 0xFFFFFFFF, np.arange(root_count, size)
    arcs["score"] = ahead[root_count:] - ahead[sources]
    nodes = np.empty(size + 1, NODE)
    nodes["first_arc"], nodes["first_entry"], nodes["kind"] = _ranges(sources, size), _ranges(ends, size), kind
    return Graph(nodes, arcs, entries.take(np.argsort(ends, kind="stable")), np.array([(0, NONE)], ENTRANCE))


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


def unsound_part(graph: Graph, units: int, words: int, lm_words: int, languages: int) -> str | None:
    """The name of an array with an index that leaves its bounds, which compiled code would not notice."""
    size = len(graph.nodes) - 1
    if size < 1 or any((graph.nodes[name][1:] < graph.nodes[name][:-1]).any() for name in ("first_arc", "first_entry")):
        return "nodes"
    limits = [
        ("nodes", "first_arc", 0, len(graph.arcs) + 1),
        ("nodes", "first_entry", 0, len(graph.entries) + 1),
        ("nodes", "kind", LEXICON, TERMS + 1),
        ("arcs", "unit", 0, units),
        ("arcs", "target", 1, size),  # no arc leads home
        ("entries", "word", NONE, words),
        ("entries", "language", NONE, languages),
        ("entries", "next", 0, size),
        ("entries", "lm_word", 0, lm_words),
        ("entrances", "node", 0, size),
        ("entrances", "language", NONE, languages),
    ]
    for part, field, low, end in limits:
        values = getattr(graph, part)[field]
        if len(values) and not (low <= values.min() and values.max() < end):
            return part
    return None
