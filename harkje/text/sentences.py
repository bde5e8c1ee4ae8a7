"""Many sentences as flat arrays, so that work on a word is done once however often it occurs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


@dataclass(frozen=True)
class Sentences:
    words: list[str]  # each word once
    tokens: np.ndarray  # the running text, as places in `words`
    bounds: np.ndarray  # sentence n is tokens[bounds[n] : bounds[n + 1]]

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "Sentences":
        sentences = list(sentences)
        places: dict[str, int] = defaultdict(count().__next__)
        tokens = np.fromiter(map(places.__getitem__, chain.from_iterable(sentences)), np.int32)
        return cls(list(places), tokens, np.cumsum([0, *map(len, sentences)]))

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.tokens, minlength=len(self.words))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up, for each sentence, a table that has a row for each of `words`."""
        running = (np.concatenate([[0], np.cumsum(column[self.tokens], dtype=np.float64)]) for column in values.T)
        return np.stack([np.diff(column[self.bounds]) for column in running], axis=1)

    def split(self, values: list[Item]) -> Iterator[list[Item]]:
        """Cut a list that has an item for each token into one for each sentence."""
        return (values[start:end] for start, end in pairwise(self.bounds.tolist()))
