"""The default tagger. A sentence has a main language, and leaves it for a word or a short phrase at a time.

That is a hidden Markov model. What it sees of a word is its frequency in each language, its spelling, and whether each
language's word lists have it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from harkje.jit import njit
from harkje.text.material import Material
from harkje.text.sentences import Sentences
from harkje.text.spelling import SpellingModel

SWITCH = 0.1  # the chance that the next word leaves the main language
STATED_SWITCH = 0.01  # the same, in a text whose language was stated
RETURN = 0.7  # the chance that the next word goes back to it
STATED_BONUS = 3.0  # log odds for the stated language as a sentence's main one; less than a switch costs
NEIGHBOUR_BONUS = 0.5  # and for that of the sentence before it, and after it
SHARED_WEIGHT = 0.4  # the counts of a word that two languages share say more about their texts than about them
UNSEEN_WEIGHT = 0.5  # a word that no language has is often a name
DISCOUNT = 0.7
STRAY_MARGIN = 3.0  # a training sentence that fits another language better by this much is not learnt from


@dataclass
class ContextModel:
    words: list[str]
    counts: np.ndarray  # [word, language], in running text
    listed: np.ndarray  # [word, language]

    @classmethod
    def train(cls, materials: Sequence[Material]) -> "ContextModel":
        text = Sentences.of(sentence for material in materials for sentence in material.sentences)
        labels = np.repeat(np.arange(len(materials)), [len(material.sentences) for material in materials])
        words = text.words + sorted(set().union(*(material.listed for material in materials)).difference(text.words))
        listed = np.array([[word in material.listed for word in words] for material in materials]).T

        def count(kept: np.ndarray) -> np.ndarray:
            picks = (np.repeat(kept & (labels == label), text.lengths) for label in range(len(materials)))
            return np.stack([np.bincount(text.tokens[pick], minlength=len(words)) for pick in picks], axis=1)

        counts = count(np.ones(len(labels), bool))
        fit = text.sums(np.log(counts / np.maximum(counts.sum(axis=0), 1) + 1e-7))
        cleaned = count(fit.max(axis=1) - fit[np.arange(len(labels)), labels] < STRAY_MARGIN)
        return cls(words, np.where(cleaned.any(axis=0), cleaned, counts).astype(np.int64), listed)

    def __post_init__(self) -> None:
        if not (self.counts.shape == self.listed.shape == (len(self.words), self.size) and self.listed.dtype == bool):
            raise ValueError("its tables differ in size")
        if self.counts.min(initial=0) < 0 or not ((self.counts > 0) | self.listed).any(axis=0).all():
            raise ValueError("a language has no words")
        self._evidence: dict[str, np.ndarray] = {}

    @property
    def size(self) -> int:
        return self.counts.shape[-1]

    def label_sentences(self, text: Sentences, stated: int | None = None) -> np.ndarray:
        return self._main(text, self._likelihoods(text.words), stated)

    def label(self, text: Sentences, stated: int | None = None) -> np.ndarray:
        likelihoods = self._likelihoods(text.words)
        main = self._main(text, likelihoods, stated)
        return _best_languages(text.tokens, text.bounds, likelihoods, self._transitions(stated), main)

    def _main(self, text: Sentences, likelihoods: np.ndarray, stated: int | None) -> np.ndarray:
        scores = _sentence_scores(text.tokens, text.bounds, likelihoods, self._transitions(stated))
        if stated is not None:
            scores[:, stated] += STATED_BONUS
        belief = np.exp(scores - scores.max(axis=1, keepdims=True))
        belief = np.pad(belief / belief.sum(axis=1, keepdims=True), ((1, 1), (0, 0)))
        return (scores + NEIGHBOUR_BONUS * (belief[:-2] + belief[2:])).argmax(axis=1)

    def _transitions(self, stated: int | None) -> np.ndarray:
        """[main language, this word's, the next word's]"""
        switch = SWITCH if stated is None else STATED_SWITCH
        table = np.tile(np.eye(self.size) * (1 - RETURN), (self.size, 1, 1))
        for main in range(self.size):
            table[main, :, main] = RETURN
            table[main, main] = switch / max(self.size - 1, 1)
            table[main, main, main] = 1 - switch
        return table

    def _likelihoods(self, words: list[str]) -> np.ndarray:
        if new := [word for word in words if word not in self._evidence]:
            self._evidence.update(zip(new, self._weigh(new), strict=True))
        return np.array([self._evidence[word] for word in words]).reshape(len(words), self.size)

    def _weigh(self, words: list[str]) -> np.ndarray:
        """How well each language fits each word, from 0 to 1 for the best."""
        rows = np.array([self._rows.get(word, -1) for word in words])
        counts, listed = (table[rows] * (rows >= 0)[:, None] for table in (self.counts, self.listed))
        totals, novelty, coverage = self._statistics
        spelled = np.stack([model.log_probabilities(words) for model in self._spelling], axis=1) + np.log(novelty)
        with np.errstate(divide="ignore"):
            scores = np.logaddexp(np.log(np.maximum(counts - DISCOUNT, 0) / totals), spelled)
        known = (counts > 1) | listed
        best_known = np.where(known, scores, scores.min(axis=1, keepdims=True)).max(axis=1, keepdims=True)
        # Among the languages that know a word, differences count for less.
        scores = np.where(known, best_known + SHARED_WEIGHT * (scores - best_known), scores)
        scores[~((counts > 0) | listed).any(axis=1)] *= UNSEEN_WEIGHT
        is_shared = known.sum(axis=1, keepdims=True) > 1
        scores += (~listed & ~is_shared) * np.log(1 - coverage)  # absence from a list says as much as it is complete
        scores[[not any(map(str.isalpha, word)) for word in words]] = 0
        return np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))

    @cached_property
    def _statistics(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each language: its number of words, the chance of a new word, and the share that its lists have."""
        totals, common = self.counts.sum(axis=0), self.counts > 1
        novelty = (DISCOUNT * (self.counts > 0).sum(axis=0) + 1) / (totals + 1)
        coverage = (common & self.listed).sum(axis=0) / (common.sum(axis=0) + 1)
        return np.maximum(totals, 1), novelty, np.minimum(coverage, 0.9)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _spelling(self) -> list[SpellingModel]:
        return [SpellingModel(list(compress(self.words, has))) for has in ((self.counts > 0) | self.listed).T.tolist()]


@njit(cache=True)
def _forward(tokens: np.ndarray, likelihoods: np.ndarray, moves: np.ndarray, main: int, alphas: np.ndarray) -> float:
    """Fill `alphas[1:]` with each word's belief given the words up to it, and return the sentence's log likelihood."""
    size = len(moves)
    alphas[0] = 0
    alphas[0, main] = 1
    score = 0.0
    for t, token in enumerate(tokens):
        total = 0.0
        for to in range(size):
            mass = 0.0
            for source in range(size):
                mass += alphas[t, source] * moves[source, to]
            alphas[t + 1, to] = mass * likelihoods[token, to]
            total += alphas[t + 1, to]
        for to in range(size):
            alphas[t + 1, to] /= total
        score += np.log(total)
    ending = 0.0
    for source in range(size):
        ending += alphas[len(tokens), source] * moves[source, main]
    return score + np.log(ending)


@njit(cache=True)
def _sentence_scores(tokens: np.ndarray, bounds: np.ndarray, likelihoods: np.ndarray, moves: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(bounds) - 1, len(moves)))
    for n in range(len(scores)):
        sentence = tokens[bounds[n] : bounds[n + 1]]
        alphas = np.empty((len(sentence) + 1, len(moves)))
        for main in range(len(moves)):
            scores[n, main] = _forward(sentence, likelihoods, moves[main], main, alphas)
    return scores


@njit(cache=True)
def _best_languages(
    tokens: np.ndarray, bounds: np.ndarray, likelihoods: np.ndarray, moves: np.ndarray, mains: np.ndarray
) -> np.ndarray:
    """The most probable language of each word, given all words of its sentence."""
    size = len(moves)
    labels = np.zeros(len(tokens), np.int64)
    ahead, beta = np.empty(size), np.empty(size)
    for n, main in enumerate(mains):
        sentence = tokens[bounds[n] : bounds[n + 1]]
        alphas = np.empty((len(sentence) + 1, size))
        _forward(sentence, likelihoods, moves[main], main, alphas)
        for to in range(size):
            ahead[to] = to == main
        for t in range(len(sentence) - 1, -1, -1):
            best, total = 0.0, 0.0
            for source in range(size):
                beta[source] = 0
                for to in range(size):
                    beta[source] += moves[main, source, to] * ahead[to]
                total += beta[source]
                if alphas[t + 1, source] * beta[source] > best:
                    best, labels[bounds[n] + t] = alphas[t + 1, source] * beta[source], source
            for to in range(size):
                ahead[to] = beta[to] * likelihoods[sentence[t], to] / total
    return labels
