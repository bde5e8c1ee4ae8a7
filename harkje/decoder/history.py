"""What the tokens leave behind: a lattice of the words that they ended, and the letters of those that they spelled.

Lattice nodes are numbered in order of time, and the arcs into a node come before the arcs out of it.
"""

from typing import NamedTuple

import numpy as np

from harkje.decoder.graph import NONE, concatenate
from harkje.jit import njit

WORD_ARC = np.dtype(
    [
        ("score", "f8"),  # all that this word adds to a path; the next six are its parts, before they are weighted
        ("acoustic", "f4"),
        ("lm", "f4"),
        ("spelling", "f4"),
        ("terms", "f4"),
        ("switch", "i4"),
        ("sounds", "i4"),
        ("source", "i4"),
        ("target", "i4"),
        ("word", "i4"),  # NONE for a spelled word, which has a trail, and for the end of the audio
        ("trail", "i4"),
        ("label", "i4"),  # 0 if there is no word
        ("start", "i4"),
        ("end", "i4"),
        ("language", "i4"),
    ]
)
LETTER = np.dtype([("previous", "i4"), ("unit", "i4"), ("label", "i4")])
USED = np.dtype([("arcs", "i8"), ("letters", "i8"), ("nodes", "i8")])


class History(NamedTuple):
    arcs: np.ndarray
    letters: np.ndarray
    used: np.ndarray  # one record


def new_history(room: int) -> History:
    return History(np.empty(room, WORD_ARC), np.empty(room, LETTER), np.array([(0, 0, 1)], USED))


def with_room(history: History, room: int) -> History:
    """The same history, with space for this many more arcs and letters."""
    arcs, letters, _ = history.used[0].item()
    if max(arcs, letters) + room <= len(history.arcs):
        return history
    more = new_history(max(arcs, letters, room))
    return History(concatenate((history.arcs, more.arcs)), concatenate((history.letters, more.letters)), history.used)


@njit(cache=True, nogil=True)
def sweep(history: History, tokens: np.ndarray, root: int) -> None:
    """Keep only the paths from node `root` to one of the tokens, and renumber what is left from 0."""
    used = history.used[0]
    arcs, letters = history.arcs[: used.arcs], history.letters[: used.letters]
    reached = reachable(arcs, used.nodes, root)
    nodes, trails = np.zeros(used.nodes, np.int32), np.zeros(used.letters + 1, np.int32)  # the last stands for NONE
    for token in tokens:
        nodes[token.origin] = trails[token.trail] = 1
    for arc in arcs[::-1]:
        if nodes[arc.target] and reached[arc.source]:
            nodes[arc.source] = trails[arc.trail] = 1
    for index in range(len(letters) - 1, -1, -1):
        trails[letters[index].previous] |= trails[index]
    used.nodes, used.letters = _number(nodes), _number(trails[:-1])
    trails[NONE] = NONE

    for index, letter in enumerate(letters):
        if trails[index] != NONE:
            letter.previous = trails[letter.previous]
            letters[trails[index]] = letter
    used.arcs = 0
    for arc in arcs:
        arc.source, arc.target, arc.trail = nodes[arc.source], nodes[arc.target], trails[arc.trail]
        if arc.source != NONE and arc.target != NONE:
            arcs[used.arcs] = arc
            used.arcs += 1
    for token in tokens:
        token.origin, token.trail = nodes[token.origin], trails[token.trail]


@njit(cache=True, nogil=True)
def _number(marks: np.ndarray) -> int:
    """Replace each mark by its rank, and the rest by NONE."""
    count = 0
    for index, mark in enumerate(marks):
        marks[index] = count if mark else NONE
        count += mark
    return count


@njit(cache=True, nogil=True)
def reachable(arcs: np.ndarray, nodes: int, root: int) -> np.ndarray:
    reached = np.zeros(nodes, np.bool_)
    reached[root] = True
    for arc in arcs:
        reached[arc.target] |= reached[arc.source]
    return reached


def last_shared_node(arcs: np.ndarray, tokens: np.ndarray) -> int:
    """The last node of a swept lattice that every path passes: the one that no arc jumps over."""
    first_open = int(tokens["origin"].min())
    size = int(arcs["target"].max(initial=0)) + 2
    jumps = np.bincount(arcs["source"] + 1, minlength=size) - np.bincount(arcs["target"], minlength=size)
    return int(np.flatnonzero(np.cumsum(jumps[: first_open + 1]) == 0)[-1])
