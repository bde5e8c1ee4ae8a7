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
        """Add up, for each sentence, an array that has a row for each token."""
        running = np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0, dtype=np.float64)])
        return np.diff(running[self.bounds], axis=0)

    def split(self, values: list[Item]) -> Iterator[list[Item]]:
        """Cut a list that has an item for each token into one for each sentence."""
        return (values[start:end] for start, end in pairwise(self.bounds.tolist()))
