"""How likely a language is to spell a word so: a letter n-gram model with Witten-Bell smoothing, over whole arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harkje.jit import njit

ORDER = 5
ALPHABET = 100  # the number of letters over which the empty context spreads its probability
# An n-gram is one integer, with its last letter in the lowest bits. Only in scripts beyond U+1000 do letters coincide.
_LETTER_BITS = 12
_SPACE = ord(" ")


class _Order(NamedTuple):
    ngrams: np.ndarray  # sorted
    counts: np.ndarray
    contexts: np.ndarray  # sorted
    totals: np.ndarray  # how many letters follow each context
    kinds: np.ndarray  # and how many different ones


class SpellingModel:
    def __init__(self, words: Sequence[str]) -> None:
        longest, frequencies = np.unique(_ngrams_of(words), return_counts=True)
        self._orders = []
        for order in range(1, ORDER + 1):
            ngrams, places = np.unique(_ending(longest, order), return_inverse=True)
            counts = np.bincount(places, frequencies)
            contexts, first, kinds = np.unique(ngrams >> _LETTER_BITS, return_index=True, return_counts=True)
            self._orders.append(_Order(ngrams, counts, contexts, np.add.reduceat(counts, first), kinds))

    def log_probabilities(self, words: Sequence[str]) -> np.ndarray:
        longest, places = np.unique(_ngrams_of(words), return_inverse=True)
        probabilities = np.full(len(longest), 1 / ALPHABET)
        for order, table in enumerate(self._orders, 1):
            ngrams = _ending(longest, order)
            ngram, ngram_seen = _find(ngrams, table.ngrams)
            context, context_seen = _find(ngrams >> _LETTER_BITS, table.contexts)
            mass = table.totals[context] + table.kinds[context]
            left_over = np.where(context_seen, table.kinds[context] / mass, 1)
            probabilities = table.counts[ngram] * ngram_seen / mass + left_over * probabilities
        ends = np.cumsum([len(word) + 1 for word in words], dtype=np.int64)
        return np.diff(np.cumsum(np.log(probabilities)[places])[ends - 1], prepend=0)


def _ngrams_of(words: Sequence[str]) -> np.ndarray:
    """The longest n-gram that ends in each letter. A word has spaces before it, and ends in one."""
    text = " ".join([*words, ""]).encode("utf-32-le", "replace")
    return _packed(np.frombuffer(text, np.uint32))


@njit(cache=True)
def _packed(letters: np.ndarray) -> np.ndarray:
    spaces = 0
    for _ in range(ORDER):
        spaces = spaces << _LETTER_BITS | _SPACE
    ngrams, context = np.empty(len(letters), np.int64), spaces
    for place, letter in enumerate(letters):
        ngrams[place] = (context << _LETTER_BITS | letter % (1 << _LETTER_BITS)) & ((1 << ORDER * _LETTER_BITS) - 1)
        context = spaces if letter == _SPACE else ngrams[place]
    return ngrams


def _ending(ngrams: np.ndarray, order: int) -> np.ndarray:
    return ngrams & ((1 << order * _LETTER_BITS) - 1)


def _find(keys: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return places, known[places] == keys
