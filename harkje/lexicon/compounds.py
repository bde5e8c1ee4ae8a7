"""Splitting compounds, with nothing to learn from but counted words.

A word is split where its two parts together are likelier than the word as one new string of letters. A part is likely
if other compounds use it, if it is a word itself, or at least if it looks like one.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from harkje.jit import njit
from harkje.lexicon.packs import MIN_PART, compound_rules
from harkje.lexicon.units import MAX_WORD
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import END, START, UNKNOWN, NgramModel, Tables, advance
from harkje.text.folding import fold

LETTER_ORDER = 5
USUAL_TEXT = 1_000_000  # words; counts from a larger text are scaled down to this
COMMON = 30  # a word that is more frequent than this is no likelier as a part
RELATIVE = 0.1  # the share of its count that a word lends to its form with or without a linking element
PARTICLE = 0.01  # how much less likely a particle is as a part
# The log odds that a split needs. They grow with the word's log count, since frequent words tend to be simple ones.
MARGIN = -3.0
MARGIN_PER_COUNT = 2.0
INNER_MARGIN = 5.0


class Splitter:
    def __init__(self, counts: Mapping[str, int], languages: Iterable[str]) -> None:
        """`counts` has folded words with no tags, from one language or several."""
        self.rules = compound_rules(languages)
        self._links = sorted(self.rules.links)
        self.counts = Counter({word: count for word, count in counts.items() if len(word) <= MAX_WORD})
        self._scale = USUAL_TEXT / max(USUAL_TEXT, self.counts.total())
        self._word_mass = sum(map(math.sqrt, self.counts.values()))
        # A first, rough guess at the compounds among these words shows which parts are productive.
        self.guesses = {word: cut for word in self.counts if (cut := self._guess(word))}
        self.lefts = Counter(word[:cut] for word, cut in self.guesses.items())
        self.rights = Counter(word[cut:] for word, cut in self.guesses.items())

    def split(self, word: str) -> list[str]:
        """The parts of a folded word. A linking element or a hyphen stays on the part before it."""
        if len(word) > MAX_WORD or not self.counts:
            return [word]
        if 0 < (hyphen := word.find("-", 1)) < len(word) - 1:
            *first, last = self.split(word[:hyphen])
            return [*first, f"{last}-", *self.split(word[hyphen + 1 :])]
        cut = self.cut(word)
        return [*self._split_part(word[:cut]), *self._split_part(word[cut:])] if cut else [word]

    def split_written(self, word: str) -> list[str]:
        """As `split`, for a word with capitals, which its parts keep."""
        word = unicodedata.normalize("NFC", word)
        ends = accumulate(map(len, self.split(fold(word))), initial=0)
        return [word[start:end] for start, end in pairwise(ends)]

    def cut(self, word: str, margin: float = MARGIN) -> int:
        """Where the two main parts meet, or 0 in a simple word."""
        cuts = [cut for cut in self._cuts(word, MIN_PART - 1) if self._count(word[:cut]) or self._count(word[cut:])]
        if not cuts:
            return 0
        ids = self._letters.word_ids
        starts, ends = _as_words(self._letters.tables, np.array([ids.get(letter, UNKNOWN) for letter in word]))
        own = self.guesses.get(word)  # a word is no evidence for its own split
        likelihood, cut = max(
            (
                self._likelihood(word[:cut], self.lefts[word[:cut]] - (cut == own), starts[cut])
                * self._likelihood(word[cut:], self.rights[word[cut:]] - (cut == own), ends[cut]),
                cut,
            )
            for cut in cuts
        )
        needed = math.exp(margin) * (1 + self._scale * self._family_count(word)) ** MARGIN_PER_COUNT
        return cut if likelihood > needed * ends[0] else 0

    def stems(self, part: str) -> list[str]:
        """What is left of a part without each linking element that it may end in."""
        stems = (part.removesuffix(link) for link in self._links if part.endswith(link))
        return [stem for stem in stems if len(stem) >= MIN_PART]

    def _split_part(self, part: str) -> list[str]:
        """A part that is a word itself stays whole: `landbouw+bedrijf`."""
        cut = 0 if self._count(part) > 2 else self.cut(part, INNER_MARGIN)
        return [*self._split_part(part[:cut]), *self._split_part(part[cut:])] if cut else [part]

    def _cuts(self, word: str, shortest_left: int) -> list[int]:
        cuts = range(shortest_left, len(word) - MIN_PART + 1)
        return [cut for cut in cuts if word[:cut] not in self.rules.prefixes and word[cut:] not in self.rules.suffixes]

    def _guess(self, word: str) -> int:
        """The cut into two known words with the highest product of counts (Koehn and Knight, 2003), or 0."""
        cuts = (cut for cut in self._cuts(word, MIN_PART) if word[cut:] in self.counts)
        product, cut = max(((self._count(word[:cut]) * self.counts[word[cut:]], cut) for cut in cuts), default=(0, 0))
        return cut if product else 0

    def _count(self, part: str) -> float:
        """How often a part occurs as a word, or failing that, with a linking element less or more."""
        relatives = (*self.stems(part), *(part + link for link in self._links if len(part) > MIN_PART))
        return max([self.counts.get(part, 0), *(RELATIVE * self.counts.get(word, 0) for word in relatives)])

    def _family_count(self, word: str) -> int:
        """The count of the word, or of a more frequent one that differs from it by an ending."""
        endings = (cut for cut in range(MIN_PART, len(word)) if word[cut:] in self.rules.suffixes)
        family = (word, *self.stems(word), *(word[:cut] for cut in endings), *(word + link for link in self._links))
        return max(self.counts[member] for member in family)

    def _likelihood(self, part: str, compounds: int, looks: float) -> float:
        as_part = compounds / (1 + len(self.guesses))
        as_word = math.sqrt(min(COMMON, self._count(part))) / self._word_mass
        return (as_part + as_word + looks) * (PARTICLE if part in self.rules.particles else 1)

    @cached_property
    def _letters(self) -> NgramModel:
        """What simple words look like: an n-gram model of their letters."""
        compounds = {word for word, cut in self.guesses.items() if word[:cut] not in self.rules.particles}
        return estimate(Corpus.of(sorted(self.counts.keys() - compounds)), LETTER_ORDER)


@njit(cache=True)
def _as_words(tables: Tables, letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cut, the probability that a word is just the letters before it, and just those after it."""
    starts, ends = np.zeros(len(letters) + 1), np.zeros(len(letters) + 1)
    for first in range(len(letters)):
        state, total = 1 + START, 0.0
        for position in range(first, len(letters)):
            log_prob, state = advance(tables, state, letters[position])
            total += log_prob
            if first == 0:
                starts[position + 1] = 10 ** (total + advance(tables, state, END)[0])
        ends[first] = 10 ** (total + advance(tables, state, END)[0])
    return starts, ends
