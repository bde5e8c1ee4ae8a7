"""What backing off gives, and the back-off weights that make a model sum to one."""

from functools import partial
from math import exp, log

import numpy as np

from harkje.jit import njit
from harkje.lm.ngram import NEVER, NgramModel, Tables, back_off
from harkje.lm.trie import for_histories

LN10 = np.log(10)
RESOLUTION = 1e-7  # less mass than this is rounding error in 32-bit log-probabilities


def linear(log_values: np.ndarray) -> np.ndarray:
    return np.exp(log_values * LN10)


def log10(values: np.ndarray) -> np.ndarray:
    return np.log10(np.maximum(values, 10**NEVER))


def lower_order(model: NgramModel, context: np.ndarray, nodes: slice | np.ndarray) -> np.ndarray:
    """p(w | h') for each n-gram hw, where h' is h without its first word. A unigram gets 1."""
    matches = model.tables.suffix[nodes]
    log_probs = np.empty(len(matches))
    _look_up(model.tables, context, context[nodes], matches, log_probs)
    return linear(log_probs)


@njit(cache=True, nogil=True, _nrt=False)
def _look_up(
    tables: Tables, context: np.ndarray, histories: np.ndarray, matches: np.ndarray, log_probs: np.ndarray
) -> None:
    """Backing off from h' ends at the suffix of hw, so there is nothing to search for."""
    for index in range(len(matches)):
        state, log_probs[index] = tables.suffix[histories[index]], tables.log_prob[matches[index]]
        while state and state != context[matches[index]]:
            log_probs[index] += tables.backoff[state]
            state = tables.suffix[state]


def unlisted_mass(context: np.ndarray, probabilities: np.ndarray, size: int) -> np.ndarray:
    """For each of the first `size` nodes, what is left of one after the probabilities of its children."""
    return np.maximum(1 - np.bincount(context, probabilities, size), RESOLUTION)


def normalise(model: NgramModel) -> None:
    """Set b(h) = (1 - sum of p(w | h)) / (1 - sum of p(w | h')), both sums over the n-grams hw of the model."""
    for_histories(model, partial(_set_backoffs, model.tables))


@njit(cache=True, nogil=True, _nrt=False)
def _set_backoffs(tables: Tables, first: int, end: int) -> None:
    """Shorter histories come first, so the weights that p(w | h') needs are set by then."""
    for history in range(first, end):
        left = left_below = 1.0
        for node in range(tables.first_child[history], tables.first_child[history + 1]):
            left -= exp(LN10 * tables.log_prob[node])
            left_below -= exp(LN10 * back_off(tables, tables.suffix[history], tables.word[node])[0])
        tables.backoff[history] = log(max(left, RESOLUTION) / max(left_below, RESOLUTION)) / LN10
