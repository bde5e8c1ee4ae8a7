"""How often a model uses each of its n-grams when it generates text.

Pruning and MDI need the probability of a history and of a word. The usual answer, the product of the lower orders, is
wrong for Kneser-Ney: its unigram counts the contexts of a word, not the word. Here the model runs as a Markov chain
until it settles, which is right for any smoothing.
"""

from typing import NamedTuple

import numpy as np

from harkje.jit import njit
from harkje.lm.backoff import linear, lower_order
from harkje.lm.ngram import END, NgramModel, Tables

MAX_STEPS = 100
TOLERANCE = 1e-3  # of the mass that still moves in a step
LEAST_VISITS = 1e-15  # so that no history goes unused
INERTIA = 0.1  # keeps a model of few sentences from going round in circles


class Traffic(NamedTuple):
    """Shares of all generated tokens."""

    states: np.ndarray  # by node below the highest order: the tokens whose longest known history it is
    arrivals: np.ndarray  # the same, plus all that longer histories hand down when they back off
    matches: np.ndarray  # by node: the tokens for which it is the longest n-gram that matches


def traffic(model: NgramModel) -> Traffic:
    tables, context = model.tables, model.contexts()
    size = model.nodes(model.order).start
    own, backoff = linear(tables.log_prob), linear(tables.backoff[:size])
    shadowed = backoff[context] * lower_order(model, context, slice(None))
    shadowed[: model.nodes(1).stop] = 0
    start = model.start_state if model.order > 1 else 0
    after = np.where(tables.word == END, start, np.append(np.arange(size), tables.suffix[size:]))

    states = np.zeros(size)
    moved = states + (np.arange(size) == start)
    for _ in range(MAX_STEPS):
        states = INERTIA * states + (1 - INERTIA) * moved + LEAST_VISITS
        states /= states.sum()
        arrivals, matches = _generate(tables, own, shadowed, backoff, states)
        moved = np.bincount(after, matches, size) / matches.sum()
        if np.abs(moved - states).sum() < TOLERANCE:
            break
    return Traffic(states, arrivals, matches)


def word_frequencies(model: NgramModel) -> np.ndarray:
    return np.bincount(model.tables.word, traffic(model).matches)


@njit(cache=True, nogil=True)
def _generate(
    tables: Tables, own: np.ndarray, shadowed: np.ndarray, backoff: np.ndarray, states: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Let each state generate a word.

    A history hands all its mass down when it backs off, so the `shadowed` part, for the words that it lists itself,
    is taken back from the n-grams below.
    """
    _, _, _, first_child, suffix = tables
    arrivals, matches = states.copy(), np.zeros(len(own))
    for history in range(len(states) - 1, -1, -1):
        mass = arrivals[history]
        if history:
            arrivals[suffix[history]] += mass * backoff[history]
        for node in range(first_child[history], first_child[history + 1]):
            matches[node] = max(matches[node] + mass * own[node], 0)
            matches[suffix[node]] -= mass * shadowed[node]
    return arrivals, matches
