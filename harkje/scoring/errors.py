"""Word errors: which words are compared, and how the differences are counted."""

import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from operator import add
from typing import Any, NamedTuple

from rapidfuzz.distance import Editops, Levenshtein

from harkje.errors import HarkjeError
from harkje.tags import split_tag
from harkje.text.folding import fold

LONG = 1000  # units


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
    return [word for token in text.split() for word in token_words(token, languages)[0]]


def token_words(token: str, languages: Container[str]) -> tuple[list[str], str]:
    """The words of one token (`Súdwest-Fryslân-fy` has two), and their language."""
    if token.isascii() and token.isalpha():  # a short cut for most tokens
        return [token.lower()], ""
    word, language = split_tag(fold(token), languages)
    if word.isalnum():
        return [word], language
    kept = (mark if mark == "'" or unicodedata.category(mark)[0] in "LMN" else " " for mark in word)
    return "".join(kept).split(), language


class Codes(defaultdict[Hashable, str]):
    """One character for each distinct word, since strings are what Python joins and rapidfuzz aligns fastest."""

    def __init__(self) -> None:
        super().__init__(_characters().__next__)

    def of(self, units: Iterable[Hashable]) -> str:
        return "".join(map(self.__getitem__, units))


class TokenCodes(Codes):
    """For each token, the codes of the `units` that it is made of. So a distinct token is normalised only once."""

    def __init__(self, units: Callable[[str], Sequence[Hashable]]) -> None:
        self._units, self._code = units, Codes().__getitem__

    def __missing__(self, token: Any) -> str:
        units = self._units(token)
        code = self[token] = self._code(units[0]) if len(units) == 1 else "".join(map(self._code, units))
        return code


def _characters() -> Iterator[str]:
    yield from map(chr, range(sys.maxunicode))
    raise HarkjeError("there are over a million different words; score the files in parts")


def edits(reference: str, hypothesis: str) -> Editops:
    """The fewest edits that turn one string into the other."""
    # The hint makes it search a band that widens as needed, so a long utterance with few errors is quick.
    return Levenshtein.editops(reference, hypothesis, score_hint=64 if len(reference) > LONG else None)


def count_edits(reference: str, hypothesis: str) -> Errors:
    if reference == hypothesis:
        return Errors(len(reference))
    kinds = [edit[0] for edit in edits(reference, hypothesis).as_list()]
    return Errors(len(reference), kinds.count("replace"), kinds.count("delete"), kinds.count("insert"))


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Errors:
    codes = Codes()
    return count_edits(codes.of(reference), codes.of(hypothesis))
