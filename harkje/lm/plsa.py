"""Probabilistic latent semantic analysis: topics from a collection, so that a few words say which others to expect.

    p(w | d) = COMMON p(w) + (1 - COMMON) sum of p(w | topic) p(topic | d)

The fixed first term takes up the function words, so no language needs a stop list.
"""

from dataclasses import dataclass

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import SPECIAL_WORDS, UNKNOWN, NgramModel

COMMON = 0.6
PASSAGE_TOKENS = 400  # minutes are long and hold many subjects, so a collection is cut into passages
ITERATIONS = 30
PRIOR_WORDS = 1.0  # spread over all topics, so that a title does not rule any out
MAX_TOPICS = 1000


@dataclass(frozen=True, eq=False)
class Topics:
    ids: dict[str, int]
    common: np.ndarray  # [word]: p(w)
    kernels: np.ndarray  # [word, topic]: p(w | topic)
    sizes: np.ndarray  # [topic]: p(topic)

    @classmethod
    def fit(cls, collection: Corpus, count: int) -> "Topics":
        if not 1 <= count <= MAX_TOPICS:
            raise HarkjeError(f"{count} topics; choose from 1 to {MAX_TOPICS}")
        tokens, vocabulary = collection.tokens[collection.tokens >= len(SPECIAL_WORDS)], len(collection.words)
        if not len(tokens):
            raise HarkjeError("the collection has no words; give running text to learn the topics from")
        keys, counts = np.unique(np.arange(len(tokens)) // PASSAGE_TOKENS * vocabulary + tokens, return_counts=True)
        passages, words = np.divmod(keys, vocabulary)
        common = np.bincount(tokens, minlength=vocabulary) / len(tokens)
        kernels = np.random.default_rng(0).random((vocabulary, count), np.float32) + 0.5
        kernels *= common[:, None]
        shares = np.ones((passages[-1] + 1, count), np.float32)
        for _ in range(ITERATIONS):
            kernels, shares = _expect(passages, words, counts, common, _normalised(kernels, 0), _normalised(shares, 1))
        ids = {word: index for index, word in enumerate(collection.words)}
        return cls(ids, common, _normalised(kernels, 0), _normalised(shares.sum(axis=0), 0))

    def ratios(self, model: NgramModel, counts: np.ndarray) -> np.ndarray:
        """For each word of a model: how many times likelier than usual it is in a text with these word counts."""
        ids = np.array([self.ids.get(word, UNKNOWN) for word in model.words])
        known = self.common[ids] > 0
        seen = known & (counts > 0)
        shares = self.sizes[None]
        for _ in range(ITERATIONS):
            _, shares = _expect(
                np.zeros(seen.sum(), int),
                np.arange(seen.sum()),
                counts[seen].astype(int),
                self.common[ids[seen]],
                self.kernels[ids[seen]],
                shares,
            )
            shares = _normalised(shares + PRIOR_WORDS * self.sizes, 1)
        wanted, usual = (COMMON * self.common + (1 - COMMON) * (self.kernels @ mix) for mix in (shares[0], self.sizes))
        return np.divide(wanted[ids], usual[ids], out=np.ones(len(ids)), where=known)


def _normalised(values: np.ndarray, axis: int) -> np.ndarray:
    values += 1e-15  # products that underflow are slow
    values /= values.sum(axis, keepdims=True)
    return values


@njit(cache=True, nogil=True, fastmath=True)
def _expect(
    passages: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    common: np.ndarray,
    kernels: np.ndarray,
    shares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """How many tokens each topic explains: of each word, and in each passage."""
    by_word, by_passage = np.zeros_like(kernels), np.zeros_like(shares)
    for index in range(len(words)):
        word, passage, topical = words[index], passages[index], np.float32(0)
        for topic in range(kernels.shape[1]):
            topical += kernels[word, topic] * shares[passage, topic]
        weight = np.float32(counts[index] * (1 - COMMON) / (COMMON * common[word] + (1 - COMMON) * topical))
        for topic in range(kernels.shape[1]):
            explained = weight * kernels[word, topic] * shares[passage, topic]
            by_word[word, topic] += explained
            by_passage[passage, topic] += explained
    return by_word, by_passage
