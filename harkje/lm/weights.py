"""Mixture weights that fit a text: by expectation maximisation, or by trying a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.backoff import linear
from harkje.lm.corpus import Corpus
from harkje.lm.mix import predict
from harkje.lm.ngram import END, START, UNKNOWN, NgramModel, Tables

MAX_ITERATIONS = 1000
TOLERANCE = 1e-6
MAX_GRID_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """What several models make of the tokens of a text. Tokens that no model knows are left out."""

    joint: np.ndarray  # [token, model]: e(i, h) p(i, w | h), in the terms of mix.py
    evidence: np.ndarray  # [token, model]: e(i, h)
    importance: np.ndarray  # [token]: how many times the token counts

    @classmethod
    def of(
        cls, models: Sequence[NgramModel], text: Corpus, by_context: bool = False, importance: np.ndarray | None = None
    ) -> "Predictions":
        first_ids = models[0].ids(text.words)
        own_ids = [first_ids if model.words == models[0].words else model.ids(text.words) for model in models]
        known = np.any(np.array(own_ids) != UNKNOWN, axis=0)[text.tokens]
        tokens = np.where(known, text.tokens, UNKNOWN)
        length = max(model.order for model in models) - 1
        columns = [_follow(model.tables, ids, tokens, length) for model, ids in zip(models, own_ids, strict=True)]
        probabilities, evidence = linear(np.transpose(columns, (1, 2, 0))[:, known])
        evidence = evidence if by_context else np.ones_like(evidence)
        return cls(evidence * probabilities, evidence, (known if importance is None else importance)[known] * 1.0)

    def perplexity(self, weights: np.ndarray) -> float:
        log_probs = np.log(self.joint @ weights) - np.log(self.evidence @ weights)
        return float(np.exp(-np.average(log_probs, weights=self.importance)))

    def fit(self, prior: float = 0.0) -> np.ndarray:
        """The most likely weights, as if each model had also explained `prior` tokens by itself.

        Each step multiplies a weight by the share that its model has after seeing the words over the share that it
        has before. With e = 1 that is EM; otherwise it is a minorise-maximise step, and neither can make things worse.
        """
        size = self.joint.shape[1]
        weights = np.full(size, 1 / size)
        for _ in range(MAX_ITERATIONS):
            after = (self.importance / (self.joint @ weights)) @ self.joint
            before = (self.importance / (self.evidence @ weights)) @ self.evidence
            previous, weights = weights, (weights * after + prior) / (before + prior * size)
            weights /= weights.sum()
            if np.abs(weights - previous).max() < TOLERANCE:
                break
        return weights

    def grid(self, steps: int) -> list[tuple[np.ndarray, float]]:
        """Each set of positive multiples of 1 / `steps` that sum to one, with its perplexity."""
        size = self.joint.shape[1]
        if steps < size or comb(steps - 1, size - 1) > MAX_GRID_POINTS:
            raise HarkjeError(
                f"a grid needs a step for each model and has at most {MAX_GRID_POINTS:,} points; change it, or use EM"
            )
        points = (np.diff([0, *cuts, steps]) / steps for cuts in combinations(range(1, steps), size - 1))
        return [(weights, self.perplexity(weights)) for weights in points]


@njit(cache=True, nogil=True)
def _follow(tables: Tables, own_ids: np.ndarray, tokens: np.ndarray, length: int) -> np.ndarray:
    """Two rows: log10 p(w | h) and log10 e(h) for each token, where h is the `length` words before it."""
    result, sentence = np.zeros((2, len(tokens))), 0
    for index, word in enumerate(tokens):
        state = 0
        for position in range(max(index - length, sentence - 1), index):
            earlier = tokens[position] if position >= sentence else START
            _, added, state = predict(tables, state, earlier, own_ids[earlier])
            result[1, index] += added
        result[0, index] = predict(tables, state, word, own_ids[word])[0]
        if word == END:
            sentence = index + 1
    return result
