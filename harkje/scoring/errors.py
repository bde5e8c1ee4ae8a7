"""Word errors: which words are compared, and how the differences are counted."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Levenshtein

from harkje.tags import split_tag
from harkje.text.folding import fold

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}']+")


@dataclass(frozen=True, slots=True)
class Errors:
    """Counts over `words` reference words. They add up: `sum(parts, Errors())`."""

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


def scoring_words(text: str, languages: Container[str]) -> list[str]:
    """The words that are compared: no tags, lower case, NFC, and only letters, digits and apostrophes."""
    return [word for token in text.split() for word in token_words(token, languages)[0]]


def token_words(token: str, languages: Container[str]) -> tuple[list[str], str]:
    """The words of one token (`Súdwest-Fryslân-fy` has two), and their language."""
    word, language = split_tag(fold(token), languages)
    return _WORD.findall(word), language


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Errors:
    """The fewest edits that turn the reference into the hypothesis."""
    # rapidfuzz would compare words by their hashes; numbers are exact.
    ids: dict[str, int] = {}
    return count_id_errors(*([ids.setdefault(word, len(ids)) for word in words] for words in (reference, hypothesis)))


def count_id_errors(reference: list[int], hypothesis: list[int]) -> Errors:
    if reference == hypothesis:
        return Errors(len(reference))
    # The hint makes it search a band that widens as needed, so a long utterance with few errors is quick.
    edits = [edit[0] for edit in Levenshtein.editops(reference, hypothesis, score_hint=64).as_list()]
    return Errors(len(reference), edits.count("replace"), edits.count("delete"), edits.count("insert"))
