"""Words outside the lexicon: a small n-gram model of units for each language, which prices any spelling."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from harkje.decoder.graph import ARC, ENTRANCE, NODE, NONE, SPELLING, Graph, blank_entries
from harkje.lexicon.units import WORD_START, Units

MAX_ORDER = 3
MAX_ARCS = 1 << 19  # every state has an arc for every unit, so a large inventory gets a lower order


def spelling_graph(units: Units, spellings: Sequence[Sequence[int]], language: int, lm_offset: float) -> Graph:
    """The automaton of one language, learnt from the spellings of its words. Without any, spelling is free.

    State 0 starts a word. After it, the state is the last units read as a number, with the blank for the word's edge.
    """
    size = len(units.symbols)
    order = max(n for n in range(1, MAX_ORDER + 1) if n == 1 or size**n <= MAX_ARCS)
    log_probs = _witten_bell(spellings, size, units.blank, order) if spellings else np.zeros((1, size))
    contexts = len(log_probs)
    context = np.concatenate(([units.blank * ((contexts - 1) // (size - 1))], np.arange(contexts)))

    first, later = word_units(units)
    allowed = np.vstack((first, np.broadcast_to(later, log_probs.shape)))
    sources, arc_units = np.nonzero(allowed)
    arcs = np.empty(len(sources), ARC)
    arcs["unit"], arcs["score"] = arc_units, log_probs[context[sources], arc_units]
    arcs["target"] = 1 + (context[sources] * size + arc_units) % contexts

    entries = blank_entries(contexts)
    entries["word"], entries["language"], entries["lm_offset"] = NONE, language, lm_offset
    entries["spelling"] = log_probs[:, units.blank]
    nodes = np.zeros(contexts + 2, NODE)
    nodes["first_arc"][1:] = np.cumsum(allowed.sum(axis=1))
    nodes["first_entry"][1:], nodes["kind"] = np.arange(contexts + 1), SPELLING
    return Graph(nodes, arcs, entries, np.array([(0, language)], ENTRANCE))


def word_units(units: Units) -> tuple[np.ndarray, np.ndarray]:
    """Which units can start a word, and which can go on with one."""
    written = np.array([bool(units.text([unit])) for unit in range(len(units.symbols))])
    if units.kind != "pieces":
        return written, written
    first = np.array([symbol.startswith(WORD_START) for symbol in units.symbols])
    return first, written & ~first


def _witten_bell(spellings: Sequence[Sequence[int]], size: int, edge: int, order: int) -> np.ndarray:
    """The log-probability of each unit in each context, interpolated as by Witten and Bell (1991)."""
    padding = (edge,) * max(order - 1, 1)
    text = np.fromiter(chain(padding, *chain.from_iterable((word, padding) for word in spellings)), np.int64)
    predicted = np.flatnonzero((text != edge) | (np.roll(text, 1) != edge))
    ngrams, probs = np.zeros_like(predicted), np.full((1, size), 1 / size)
    for known in range(order):
        ngrams += text[predicted - known] * size**known
        counts = np.bincount(ngrams, minlength=size ** (known + 1)).reshape(-1, size)
        kinds = np.maximum(np.count_nonzero(counts, axis=1, keepdims=True), 1)
        shorter = np.tile(probs, (len(counts) // len(probs), 1))
        probs = (counts + kinds * shorter) / (counts.sum(axis=1, keepdims=True) + kinds)
    return np.log(probs)
