"""Choosing the units from the words of the training transcripts."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from harkje.lexicon.units import Units, without_accents

# An accented letter is a unit of its own when it has this share of some language's letters, and this many examples.
ACCENT_SHARE = 0.001
ACCENT_COUNT = 3


def letter_units(words: Mapping[tuple[str, str], int]) -> Units:
    """The letters of these counted (word, language) pairs. Rare accents are folded; `'` and `-` are silent."""
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, language), count in words.items():
        for letter in filter(str.isalpha, word):
            by_language[language][letter] += count
    letters: set[str] = set()
    for counts in by_language.values():
        enough = max(ACCENT_COUNT, ACCENT_SHARE * counts.total())
        for letter, count in counts.items():
            letters.update(letter if count >= enough else without_accents(letter))
    return Units.of(letters, "letters")
