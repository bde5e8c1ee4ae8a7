"""Linear interpolation of models into one back-off model.

    p(w | h) = sum of weight(i) e(i, h) p(i, w | h) / sum of weight(i) e(i, h)

With e = 1 that is SRILM's `-mix-lm`. With `by_context`, e is the probability that model i gives to the words of h
(Allauzen and Riley 2011, "Bayesian language model interpolation"), so a model has little say after words that are
foreign to it. The sum is exact for each n-gram that some model lists; the others back off.

A word that a model lacks gets no probability from it, so the mixture sums to one whatever the vocabularies.
"""

from collections.abc import Sequence
from functools import partial
from math import exp
from typing import NamedTuple

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.backoff import LN10, log10, normalise
from harkje.lm.ngram import NEVER, START, UNKNOWN, NgramModel, Tables, advance
from harkje.lm.trie import for_histories, union

LEAST_EVIDENCE = -20.0  # log10, for one word of a history; six of them stay within a float


class _Part(NamedTuple):
    tables: Tables
    own_ids: np.ndarray  # for each word of the mixture
    weight: float
    states: np.ndarray  # its own state after each history of the mixture,
    evidence: np.ndarray  # and log10 e


class _Sums(NamedTuple):
    weighted: np.ndarray  # the numerator, for each n-gram of the mixture
    total: np.ndarray  # the denominator, for each history


def mix(models: Sequence[NgramModel], weights: Sequence[float], by_context: bool = False) -> NgramModel:
    """Only the ratios of the weights matter. A model with weight 0 adds nothing, not even its words."""
    if len(weights) != len(models) or not all(0 <= weight < np.inf for weight in weights) or not any(weights):
        raise HarkjeError(f"give {len(models)} weights, one for each model: none below 0, and not all 0")
    parts = [(model, weight / max(weights)) for model, weight in zip(models, weights, strict=True) if weight]
    mixed, ids = union([model for model, _ in parts])
    histories = mixed.nodes(mixed.order).start
    sums = _Sums(np.zeros(len(mixed.tables.word)), np.zeros(histories))
    for (model, weight), new_ids in zip(parts, ids, strict=True):
        own_ids = np.full(len(mixed.words), UNKNOWN, np.int32)
        own_ids[new_ids] = np.arange(len(new_ids))
        part = _Part(model.tables, own_ids, weight, np.zeros(histories, np.int32), np.zeros(histories))
        add = partial(_add, part, by_context, mixed.tables, sums)
        add(0, 1)  # the empty history
        for_histories(mixed, add)
    sums.weighted[1:] /= np.repeat(sums.total, np.diff(mixed.tables.first_child[: histories + 1]))
    mixed.tables.log_prob[1:] = log10(sums.weighted[1:])
    mixed.tables.log_prob[1 + START] = NEVER
    normalise(mixed)
    return mixed


@njit(cache=True, nogil=True, _nrt=False)
def predict(tables: Tables, state: int, word: int, own_id: int) -> tuple[float, float, int]:
    """A model's log10 probability of a word of the mixture, what that word adds to log10 e, and the next state."""
    if word == START:
        return NEVER, 0.0, 1 + START
    log_prob, state = advance(tables, state, own_id)
    if own_id == UNKNOWN and word != UNKNOWN:
        log_prob = NEVER
    return log_prob, max(log_prob, LEAST_EVIDENCE), state


@njit(cache=True, nogil=True, _nrt=False)
def _add(part: _Part, by_context: bool, mixed: Tables, sums: _Sums, first: int, end: int) -> None:
    """Add one model's terms for some histories of the mixture, and for the n-grams that continue them."""
    for history in range(first, end):
        say = part.weight * exp(LN10 * part.evidence[history]) if by_context else part.weight
        sums.total[history] += say
        for node in range(mixed.first_child[history], mixed.first_child[history + 1]):
            word = mixed.word[node]
            log_prob, added, state = predict(part.tables, part.states[history], word, part.own_ids[word])
            sums.weighted[node] += say * exp(LN10 * log_prob)
            if node < len(part.states):
                part.states[node], part.evidence[node] = state, part.evidence[history] + added
