"""Latent Dirichlet allocation by variational Bayes (Blei, Ng and Jordan 2003), and the coherence of its topics."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import digamma

from harkje.jit import njit

PASSAGE_PRIOR = 0.1
WORD_PRIOR = 0.05
ROUNDS = 80
SEED_PASSAGES = 5  # each topic starts as the words of a few
LANES = 8  # tables are padded to a multiple of this many topics, for the processor's vectors


@dataclass(frozen=True, eq=False)
class Lda:
    """The parameters of the posterior Dirichlet distributions."""

    passages: np.ndarray  # [passage, topic]
    words: np.ndarray  # [word, topic]

    @classmethod
    def fit(cls, counts: csr_array, topics: int, seed: int = 0) -> "Lda":
        """`counts` has a row for each passage and a column for each word. The largest topic comes first."""
        random = np.random.default_rng(seed)
        seeds = (counts[random.choice(counts.shape[0], SEED_PASSAGES)].sum(axis=0) for _ in range(topics))
        words = np.column_stack(list(seeds)) + random.uniform(0.9, 1.1, (counts.shape[1], topics))
        passages, sparse = np.ones((counts.shape[0], topics)), (counts.indptr, counts.indices, counts.data)
        for _ in range(ROUNDS):
            in_passages, of_words = _expect(*sparse, _geometric_mean(passages, 1), _geometric_mean(words, 0))
            passages, words = in_passages[:, :topics] + PASSAGE_PRIOR, of_words[:, :topics] + WORD_PRIOR
        order = np.argsort(-words.sum(axis=0))
        return cls(passages[:, order], words[:, order])

    def top_words(self, count: int) -> np.ndarray:
        """[topic, rank]: the likeliest words."""
        return np.argsort(-self.words, axis=0, kind="stable")[:count].T


def coherence(counts: csr_array, words: np.ndarray) -> float:
    """The mean normalised pointwise mutual information of pairs of these words, over passages (Lau et al. 2014).

    It is 1 if they always come together, 0 if by chance, and -1 if never.
    """
    present = (counts[:, words] > 0).astype(np.float64)
    joint = (present.T @ present).toarray() / counts.shape[0]
    first, second = np.triu_indices(len(words), 1)
    both, apart = joint[first, second], joint[first, first] * joint[second, second]
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.select([both == 0, both == 1], [-1, 0], np.log(both / apart) / -np.log(both)).mean())


def _geometric_mean(dirichlet: np.ndarray, axis: int) -> np.ndarray:
    means = np.exp(digamma(dirichlet) - digamma(dirichlet.sum(axis, keepdims=True))).astype(np.float32)
    return np.pad(means, ((0, 0), (0, -means.shape[1] % LANES)))


@njit(cache=True, nogil=True, fastmath=True)
def _expect(
    bounds: np.ndarray, columns: np.ndarray, counts: np.ndarray, passages: np.ndarray, words: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How many tokens each topic is expected to have in each passage, and of each word."""
    in_passages, of_words = np.zeros_like(passages), np.zeros_like(words)
    for passage in range(len(passages)):
        own, gains = passages[passage], in_passages[passage]
        for place in range(bounds[passage], bounds[passage + 1]):
            word, word_gains, total = words[columns[place]], of_words[columns[place]], np.float32(1e-30)
            for topic in range(len(own)):
                total += own[topic] * word[topic]
            scale = np.float32(counts[place]) / total
            for topic in range(len(own)):
                gains[topic] += scale * word[topic]
                word_gains[topic] += scale * own[topic]
    return in_passages * passages, of_words * words
