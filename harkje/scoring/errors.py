"""Word errors: which words are compared, and how the differences are counted."""

import unicodedata
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from harkje.tags import untag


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
    return [word for token in text.split() for word in plain_words(untag(token, languages))]


@lru_cache(maxsize=1 << 17)
def plain_words(token: str) -> tuple[str, ...]:
    folded = unicodedata.normalize("NFC", token.lower()).replace("’", "'")
    return tuple("".join(c if c == "'" or unicodedata.category(c)[0] in "LMN" else " " for c in folded).split())


def count_errors(reference: Sequence[str], hypothesis: Sequence[str]) -> Errors:
    """The fewest edits that turn the reference into the hypothesis."""
    # rapidfuzz would compare words by their hashes; small integers are exact, and its fastest case.
    ids: dict[str, int] = {}
    numbered = ([ids.setdefault(word, len(ids)) for word in words] for words in (reference, hypothesis))
    edits = Counter(kind for kind, _, _ in Levenshtein.editops(*numbered).as_list())
    return Errors(len(reference), edits["replace"], edits["delete"], edits["insert"])
