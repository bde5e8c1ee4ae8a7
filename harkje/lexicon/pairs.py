"""How often a text has each word, and each pair of neighbours, whatever their language."""

from collections import Counter
from collections.abc import Container, Iterator

import numpy as np

from harkje.lm.corpus import Corpus
from harkje.lm.ngram import SPECIAL_WORDS
from harkje.tags import untag


class Pairs:
    def __init__(self, text: Corpus, languages: Container[str]) -> None:
        self._ids: dict[str, int] = {}
        ids = np.array([self._ids.setdefault(untag(token, languages), len(self._ids)) for token in text.words])
        self._words = list(self._ids)
        tokens = ids[text.tokens]
        inside = np.minimum(tokens[:-1], tokens[1:]) >= len(SPECIAL_WORDS)
        self._keys, self._counts = np.unique((tokens[:-1] * len(self._words) + tokens[1:])[inside], return_counts=True)
        self.words = self._counted(tokens)
        self.size = self.words.total()
        self.distinct = len(self._keys)
        # How many different words follow each word, and how many go before it.
        self.followers, self.leaders = map(self._counted, np.divmod(self._keys, len(self._words)))

    def count(self, left: str, right: str) -> int:
        if left not in self.words or right not in self.words:
            return 0
        key = self._ids[left] * len(self._words) + self._ids[right]
        place = self._keys.searchsorted(key)
        return int(self._counts[place]) if place < len(self._keys) and self._keys[place] == key else 0

    def by_chance(self, left: str, right: str) -> float:
        """The count to expect if words came in random order."""
        return self.words[left] * self.words[right] / self.size

    def __iter__(self) -> Iterator[tuple[str, str]]:
        lefts, rights = (map(self._words.__getitem__, ids.tolist()) for ids in np.divmod(self._keys, len(self._words)))
        return zip(lefts, rights, strict=True)

    def _counted(self, ids: np.ndarray) -> Counter[str]:
        counts = zip(self._words, np.bincount(ids).tolist(), strict=False)
        return Counter({word: count for word, count in counts if count and word not in SPECIAL_WORDS})
