"""Finding abbreviations such as BZK, KING and PvdA by how they are written."""

from collections import Counter

import regex

from harkje.text.folding import fold

_LETTERS = regex.compile(r"(?<![\p{L}\p{M}]['’]?)[\p{L}\p{M}]{2,}")
CODE = regex.compile(r"\p{Lu}{1,4}-?\d{1,3}")  # D66, CO2, A7


def is_abbreviation(form: str) -> bool:
    return sum(map(str.isupper, form)) >= max(2, len(form) / 2)


class Capitals:
    def __init__(self) -> None:
        self._pieces: Counter[str] = Counter()

    def count(self, sentence: str) -> str:
        """Count a sentence's words, and pass it on. Headings and transcripts that are all in capitals show nothing."""
        if not sentence.isupper():
            self._pieces.update(sentence.split())
        return sentence

    def abbreviations(self) -> dict[str, int]:
        """The words that are mostly written in capitals, and how often they are."""
        upper: Counter[str] = Counter()
        other: Counter[str] = Counter()
        for piece, count in self._pieces.items():
            for word in _LETTERS.findall(piece):
                (upper if is_abbreviation(word) else other)[fold(word)] += count
        return {word: upper[word] for word in sorted(upper) if upper[word] > other[word]}
