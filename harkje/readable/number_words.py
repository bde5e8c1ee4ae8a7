"""From number words to numbers. The words are those that the normaliser says, so no pack lists them twice."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from harkje.readable.packs import rules
from harkje.text.numbers import cardinal, ordinal

MILLION = 10**6
SCALES = (100, 1000, MILLION, 10**9)
MAX_WORDS = 20  # of one number


class Number(NamedTuple):
    value: int
    end: int  # the place of the first word after it


class NumberWords:
    def __init__(self, language: str) -> None:
        self._rules = rules(language)
        said = {cardinal(value, language): value for value in range(100)}
        for scale in SCALES:
            one = cardinal(scale, language).split()[-1]
            said[one] = scale
        self._atoms = {_bare(words): value for words, value in said.items() if " " not in words}
        self._atom = re.compile("|".join(map(re.escape, sorted(self._atoms, key=len, reverse=True))))
        self._units_follow_tens = " " in cardinal(21, language)
        self.ordinals = {ordinal(value, language): value for value in range(1, 100)}
        self.parts = lru_cache(1 << 16)(self._parts)

    def read(self, words: Sequence[str], start: int) -> Number | None:
        """The longest number that starts at this word."""
        found, parts = None, list[int]()
        for place in range(start, min(len(words), start + MAX_WORDS)):
            if words[place] in self._rules.links and parts and parts[-1] in SCALES:
                continue
            is_article = words[place] in self._rules.articles
            if (is_article and parts) or not (more := self.parts(words[place])):
                break
            parts += more
            value = self.value(parts)
            if value is not None and (value >= MILLION or words[start] not in self._rules.articles):
                found = Number(value, place + 1)
        return found

    def value(self, parts: Sequence[int]) -> int | None:
        """What parts such as 2, 100, 50, 1000 add up to, if they are one number."""
        scale = max(parts)
        if scale < 100:
            is_pair = len(parts) == 2 and parts[0] in range(20, 100, 10) and 0 < parts[1] < 10
            return sum(parts) if len(parts) == 1 or (is_pair and self._units_follow_tens) else None
        place = parts.index(scale)
        before, after = parts[:place], parts[place + 1 :]
        times, rest = self.value(before) if before else 1, self.value(after) if after else 0
        if not times or rest is None or times >= min(scale, 10_000) or (scale == 100 and times % 10 == 0):
            return None
        # Nobody counts five million and two: those are two numbers.
        return times * scale + rest if not after or scale / 1000 <= rest < scale else None

    def _parts(self, word: str) -> tuple[int, ...]:
        """The number words that a word consists of; none if it holds anything else."""
        bare = _bare(word).replace("-", "") if self._units_follow_tens else _bare(word)
        atoms = self._atom.findall(bare)
        return tuple(self._atoms[atom] for atom in atoms) if "".join(atoms) == bare else ()


@cache
def number_words(language: str) -> NumberWords:
    return NumberWords(language)


def _bare(word: str) -> str:
    """Without accents, which writers and recognisers often leave out."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
