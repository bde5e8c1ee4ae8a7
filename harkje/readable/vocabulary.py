"""The words of the training text: how each is written, and the numbers by which the network knows it."""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from harkje.settings import Settings

COMMON_WORDS = 12_000  # have a vector of their own; all words have one for their ending
ENDINGS = 4096
UNSEEN, RARE, RARE_NAME, FIRST_COMMON = range(4)


class Vocabulary(Settings):
    format: Literal[1] = 1
    common: tuple[str, ...] = ()
    cases: dict[str, tuple[NonNegativeInt, NonNegativeInt]] = Field(default_factory=dict)  # with capitals, and without
    names: dict[str, str] = Field(default_factory=dict)  # the commonest form with capitals, such as GroenLinks
    phrases: dict[str, str] = Field(default_factory=dict)  # said as several words, such as D66

    def encode(self, keys: Sequence[str]) -> np.ndarray:
        """For each word its number and that of its ending."""
        codes = {key: (self._number(key), zlib.crc32(key[-3:].encode(errors="replace")) % ENDINGS) for key in set(keys)}
        return np.array(list(map(codes.__getitem__, keys)), np.int32).reshape(-1, 2)

    def case_counts(self, keys: Sequence[str]) -> np.ndarray:
        return np.array([self.cases.get(key, (0, 0)) for key in keys], np.float32).reshape(-1, 2)

    def _number(self, key: str) -> int:
        upper, lower = self.cases.get(key, (0, 0))
        # Words that occur once stand in for those that will be new.
        return self._numbers.get(key) or (UNSEEN if upper + lower < 2 else RARE_NAME if upper > lower else RARE)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.common, FIRST_COMMON)}


def commonest(keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(key for key, count in Counter(keys).most_common(COMMON_WORDS) if count > 1)


def name_odds(counts: np.ndarray) -> np.ndarray:
    """The log odds of a capital, by the counts alone. The network adds what the context says."""
    return np.log((counts[:, 0] + 0.05) / (counts[:, 1] + 0.2))
