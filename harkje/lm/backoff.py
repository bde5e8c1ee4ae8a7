"""What backing off gives, and the back-off weights that make a model sum to one."""

import numpy as np

from harkje.jit import njit
from harkje.lm.ngram import NEVER, NgramModel, Tables, back_off

RESOLUTION = 1e-7  # less mass than this is rounding error in 32-bit log-probabilities


def linear(log_values: np.ndarray) -> np.ndarray:
    return np.exp(log_values * np.float64(np.log(10)))


def log10(values: np.ndarray) -> np.ndarray:
    return np.log10(np.maximum(values, 10**NEVER))


def lower_order(model: NgramModel, context: np.ndarray, nodes: slice | np.ndarray) -> np.ndarray:
    """p(w | h') for each n-gram hw, where h' is h without its first word."""
    words = model.tables.word[nodes]
    log_probs = np.empty(len(words))
    _look_up(model.tables, model.tables.suffix[context[nodes]], words, log_probs)
    return linear(log_probs)


@njit(cache=True, nogil=True, _nrt=False)
def _look_up(tables: Tables, states: np.ndarray, words: np.ndarray, log_probs: np.ndarray) -> None:
    for index in range(len(words)):
        log_probs[index] = back_off(tables, states[index], words[index])[0]


def unlisted_mass(context: np.ndarray, probabilities: np.ndarray, size: int) -> np.ndarray:
    """For each of the first `size` nodes, what is left of one after the probabilities of its children."""
    return np.maximum(1 - np.bincount(context, probabilities, size), RESOLUTION)


def normalise(model: NgramModel) -> None:
    """Set b(h) = (1 - sum of p(w | h)) / (1 - sum of p(w | h')), both sums over the n-grams hw of the model."""
    context = model.contexts()
    for order in range(2, model.order + 1):
        nodes, histories = model.nodes(order), model.nodes(order - 1)
        left = unlisted_mass(context[nodes], linear(model.tables.log_prob[nodes]), histories.stop)
        left_below = unlisted_mass(context[nodes], lower_order(model, context, nodes), histories.stop)
        model.tables.backoff[histories] = np.log10(left / left_below)[histories]
