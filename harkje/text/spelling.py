"""How likely a language is to spell a word so: a letter n-gram model with Witten-Bell smoothing, over whole arrays."""

from collections.abc import Iterator, Sequence

import numpy as np

ORDER = 5
ALPHABET = 100  # the number of letters over which the empty context spreads its probability
_LETTER_BITS = np.uint64(21)  # enough for any code point
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


class SpellingModel:
    def __init__(self, words: Sequence[str]) -> None:
        self._orders = []
        for keys in _ngram_keys(words):
            ngrams, counts = np.unique(keys, return_counts=True)
            contexts, first, kinds = np.unique(ngrams >> _LETTER_BITS, return_index=True, return_counts=True)
            self._orders.append((ngrams, counts, contexts, np.add.reduceat(counts, first), kinds))

    def log_probabilities(self, words: Sequence[str]) -> np.ndarray:
        ends = np.cumsum([len(word) + 1 for word in words], dtype=np.int64)
        probabilities = np.array(1 / ALPHABET)
        for keys, (ngrams, counts, contexts, totals, kinds) in zip(_ngram_keys(words), self._orders, strict=True):
            keys, places = np.unique(keys, return_inverse=True)  # a search in sorted order stays in the cache
            ngram, ngram_seen = _find(keys, ngrams)
            context, context_seen = _find(keys >> _LETTER_BITS, contexts)
            mass = totals[context] + kinds[context]
            own, left_over = counts[ngram] * ngram_seen / mass, np.where(context_seen, kinds[context] / mass, 1)
            probabilities = own[places] + left_over[places] * probabilities
        return np.diff(np.cumsum(np.log(probabilities))[ends - 1], prepend=0)


def _ngram_keys(words: Sequence[str]) -> Iterator[np.ndarray]:
    """For each order, a key for each letter: a hash of its context, then the letter. A word ends in a space."""
    text = "".join(f"{word} " for word in words).encode("utf-32-le", "replace")
    letters = np.frombuffer(text, np.uint32).astype(np.uint64)
    keys = letters
    for _ in range(ORDER):
        yield keys
        contexts = np.where(letters == ord(" "), letters, (keys * _SCRAMBLE) >> _LETTER_BITS)
        keys = np.roll(contexts, 1) << _LETTER_BITS | letters


def _find(keys: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return places, known[places] == keys
