"""Linear interpolation of models into one back-off model.

    p(w | h) = sum of weight(i) e(i, h) p(i, w | h) / sum of weight(i) e(i, h)

With e = 1 that is SRILM's `-mix-lm`. With `by_context`, e is the probability that model i gives to the words of h
(Allauzen and Riley 2011, "Bayesian language model interpolation"), so a model has little say after words that are
foreign to it. The sum is exact for each n-gram that some model lists; the others back off.

A word that a model lacks gets no probability from it, so the mixture sums to one whatever the vocabularies.
"""

from collections.abc import Sequence

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.backoff import linear, log10, normalise
from harkje.lm.blocks import Vocabulary
from harkje.lm.ngram import NEVER, START, UNKNOWN, NgramModel, Tables, advance
from harkje.lm.trie import build, ngram_lists

LEAST_EVIDENCE = -20.0  # log10, for one word of a history; six of them stay within a float


def mix(models: Sequence[NgramModel], weights: Sequence[float], by_context: bool = False) -> NgramModel:
    """Only the ratios of the weights matter. A model with weight 0 adds nothing, not even its words."""
    if len(weights) != len(models) or not all(0 <= weight < np.inf for weight in weights) or not any(weights):
        raise HarkjeError(f"give {len(models)} weights, one for each model: none below 0, and not all 0")
    parts = [(model, weight / max(weights)) for model, weight in zip(models, weights, strict=True) if weight]
    mixed = _union([model for model, _ in parts])
    context, histories = mixed.contexts(), mixed.nodes(mixed.order).start
    weighted, total = np.zeros(len(context)), np.zeros(histories)
    for model, weight in parts:
        log_probs, evidence = _follow(model.tables, model.ids(mixed.words), mixed.tables.word, context, histories)
        say = weight * (linear(evidence) if by_context else np.ones(histories))
        weighted += say[context] * linear(log_probs)
        total += say
    mixed.tables.log_prob[1:] = log10(weighted / total[context])[1:]
    mixed.tables.log_prob[1 + START] = NEVER
    normalise(mixed)
    return mixed


def _union(models: Sequence[NgramModel]) -> NgramModel:
    vocabulary = Vocabulary()
    lists = []
    for model in models:
        ids = np.array([vocabulary[word] for word in model.words], np.int32)
        lists += [ids[ngrams] for ngrams in ngram_lists(model)]
    return build(list(vocabulary), max(model.order for model in models), lists)[0]


@njit(cache=True, nogil=True, _nrt=False)
def predict(tables: Tables, state: int, word: int, own_id: int) -> tuple[float, float, int]:
    """A model's log10 probability of a word of the mixture, what that word adds to log10 e, and the next state."""
    if word == START:
        return NEVER, 0.0, 1 + START
    log_prob, state = advance(tables, state, own_id)
    if own_id == UNKNOWN and word != UNKNOWN:
        log_prob = NEVER
    return log_prob, max(log_prob, LEAST_EVIDENCE), state


@njit(cache=True, nogil=True)
def _follow(
    tables: Tables, own_ids: np.ndarray, word: np.ndarray, context: np.ndarray, histories: int
) -> tuple[np.ndarray, np.ndarray]:
    """One model's log10 p(w | h) for each node of the mixture, and its log10 e for those that can be a history."""
    log_probs, evidence, states = np.zeros(len(word)), np.zeros(histories), np.zeros(histories, np.int64)
    for node in range(1, len(word)):
        log_probs[node], added, state = predict(tables, states[context[node]], word[node], own_ids[word[node]])
        if node < histories:
            evidence[node], states[node] = evidence[context[node]] + added, state
    return log_probs, evidence
