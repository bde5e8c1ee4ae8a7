"""Word errors: which words are compared, and how the differences are counted."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from functools import cache
from itertools import count
from operator import add
from typing import NamedTuple

from rapidfuzz.distance import Editops, Levenshtein

from harkje.tags import split_tag
from harkje.text.folding import fold

Units = Sequence[Hashable]  # words or characters

LONG = 2000  # units
SAMPLE = 500  # units at each end of a long utterance, from which its errors are estimated
_NORMAL = re.compile("[a-z0-9' à-öø-ÿ]*")  # most text that is scored has been normalised already


class Errors(NamedTuple):
    """Counts over `words` reference words, or characters. They add up: `sum(parts, Errors())`."""

    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: "Errors") -> "Errors":  # type: ignore[override]
        return Errors(*map(add, self, other))

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float:
        """In percent. With no reference words, each insertion counts as 100, as in jiwer."""
        return 100 * self.errors / max(self.words, 1)


def scoring_words(text: str, languages: Container[str]) -> list[str]:
    """The words that are compared: no tags, lower case, NFC, and only letters, digits and apostrophes."""
    return _words(text, lambda token: token_words(token, languages)[0])


def word_reader(languages: Container[str]) -> Callable[[str], list[str]]:
    """`scoring_words` for many texts. It normalises each distinct token once."""
    read = cache(lambda token: token_words(token, languages)[0])
    return lambda text: _words(text, read)


def _words(text: str, read: Callable[[str], list[str]]) -> list[str]:
    tokens = text.split()
    return tokens if _NORMAL.fullmatch(text) else [word for words in map(read, tokens) for word in words]


def token_words(token: str, languages: Container[str]) -> tuple[list[str], str]:
    """The words of one token (`Súdwest-Fryslân-fy` has two), and their language."""
    word, language = split_tag(fold(token), languages)
    if word.isalnum():
        return [word], language
    kept = (mark if mark == "'" or unicodedata.category(mark)[0] in "LMN" else " " for mark in word)
    return "".join(kept).split(), language


class Codes(defaultdict[Hashable, str]):
    """One character for each distinct word, since rapidfuzz aligns long strings faster than long lists."""

    def __init__(self) -> None:
        super().__init__(map(chr, count()).__next__)

    def of(self, units: Iterable[Hashable]) -> str:
        return "".join(map(self.__getitem__, units))


def edits(reference: Units, hypothesis: Units) -> Editops:
    """The fewest edits that turn one sequence into the other."""
    if len(reference) < LONG:
        return Levenshtein.editops(reference, hypothesis)
    codes = Codes()
    said, heard = codes.of(reference), codes.of(hypothesis)
    # With a hint, rapidfuzz searches a band of that width, and doubles it until it holds. So aim a little high.
    sampled = sum(Levenshtein.distance(said[part], heard[part]) for part in (slice(SAMPLE), slice(-SAMPLE, None)))
    return Levenshtein.editops(said, heard, score_hint=round(1.2 * sampled * len(said) / (2 * SAMPLE)))


def count_errors(reference: Units, hypothesis: Units) -> Errors:
    if reference == hypothesis:
        return Errors(len(reference))
    kinds = [edit[0] for edit in edits(reference, hypothesis).as_list()]
    return Errors(len(reference), kinds.count("replace"), kinds.count("delete"), kinds.count("insert"))
