"""Word errors: which words are compared, and how the differences are counted."""

import sys
import unicodedata
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Editops, Levenshtein

from harkje.errors import HarkjeError
from harkje.tags import split_tag
from harkje.text.folding import fold

LONG = 1000  # units


@dataclass(frozen=True, slots=True)
class Errors:
    """Counts over `words` reference words, or characters. They add up: `sum(parts, Errors())`."""

    words: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: "Errors") -> "Errors":
        return Errors(
            self.words + other.words,
            self.substitutions + other.substitutions,
            self.deletions + other.deletions,
            self.insertions + other.insertions,
        )

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def wer(self) -> float:
        """In percent. With no reference words, each insertion counts as 100, as in jiwer."""
        return 100 * self.errors / max(self.words, 1)


Counts = tuple[int, int, int, int]  # the fields of Errors, where there are too many to make objects of


def scoring_words(text: str, languages: Container[str]) -> list[str]:
    """The words that are compared: no tags, lower case, NFC, and only letters, digits and apostrophes."""
    return [word for token in text.split() for word in token_words(token, languages)[0]]


def token_words(token: str, languages: Container[str]) -> tuple[list[str], str]:
    """The words of one token (`Súdwest-Fryslân-fy` has two), and their language."""
    word, language = split_tag(fold(token), languages)
    if word.isalnum():
        return [word], language
    kept = (mark if mark == "'" or unicodedata.category(mark)[0] in "LMN" else " " for mark in word)
    return "".join(kept).split(), language


class Codes(dict[str, str]):
    """Writes each unit of a token as one character, since strings are what Python joins and rapidfuzz aligns fastest.

    `units` is called once for each distinct token.
    """

    def __init__(self, units: Callable[[str], Iterable[Hashable]] = lambda token: (token,)) -> None:
        self._units = units
        self._numbers: dict[Hashable, int] = {}

    def __missing__(self, token: str) -> str:
        numbers = self._numbers
        if len(numbers) > sys.maxunicode - len(token):
            raise HarkjeError("there are over a million different words; score the files in parts")
        code = self[token] = "".join([chr(numbers.setdefault(unit, len(numbers))) for unit in self._units(token)])
        return code

    def of(self, tokens: Iterable[str]) -> str:
        return "".join(map(self.__getitem__, tokens))


def edits(reference: str, hypothesis: str) -> Editops:
    """The fewest edits that turn one string into the other."""
    # The hint makes it search a band that widens as needed, so a long utterance with few errors is quick.
    return Levenshtein.editops(reference, hypothesis, score_hint=64 if len(reference) > LONG else None)


def count_edits(reference: str, hypothesis: str) -> Counts:
    if reference == hypothesis:
        return len(reference), 0, 0, 0
    kinds = [edit[0] for edit in edits(reference, hypothesis).as_list()]
    return len(reference), kinds.count("replace"), kinds.count("delete"), kinds.count("insert")


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Errors:
    codes = Codes()
    return Errors(*count_edits(codes.of(reference), codes.of(hypothesis)))
