"""Learning from text which neighbours are really one word."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from harkje.lexicon import packs
from harkje.lexicon.compounds import Splitter
from harkje.lexicon.packs import MIN_PART
from harkje.lexicon.pairs import Pairs
from harkje.lexicon.writing import NewCompounds, Writer
from harkje.text.numbers import can_spell, cardinal

# A known word takes the place of its parts if the text has it this many times as often as those, counting also
# a few times as many as chance would bring together.
DOMINANCE = 10
CHANCE = 3
# Smoothing for new compounds: what is taken off a part's count of compounds, and added to its count of neighbours.
DOUBT = 0.5
PRIOR_PAIRS = 3


def compound_writer(text: Pairs, languages: Sequence[str]) -> Writer:
    """A writer that joins compounds, and does nothing else."""
    splitter = Splitter(text.words, languages)
    return Writer(joins=_known_compounds(text, splitter), compounds=_new_compounds(text, splitter, languages))


def known_abbreviations(text: Pairs, abbreviations: Iterable[str], languages: Sequence[str]) -> dict[str, str]:
    """The phrases that stand for an abbreviation: its letters, or their names in some language."""
    alphabets = [packs.letters(language).names for language in languages]
    readings = (
        (word, [names.get(letter, letter) for letter in word])
        for word in sorted(abbreviations)
        for names in ({}, *alphabets)
        if len(word) > 1
    )
    return _written_as_one(text, readings)


def _known_compounds(text: Pairs, splitter: Splitter) -> dict[str, str]:
    """The phrases that stand for a compound of the text: its two parts, with or without the linking element."""
    return _written_as_one(text, (pair for word in splitter.counts for pair in _halves(word, text, splitter)))


def _new_compounds(text: Pairs, splitter: Splitter, languages: Sequence[str]) -> NewCompounds:
    """Naive Bayes on whether two words that were never seen together are a new compound or a new pair of neighbours.

    A left part counts for a compound as far as it begins many compounds, and against as far as many words follow it.
    Right parts count likewise.
    """
    prior = math.log((1 + text.distinct) / (1 + len(splitter.guesses)))

    def odds(compounds: Counter[str], pairs: Counter[str]) -> dict[str, float]:
        return {
            word: round(prior / 2 + math.log((count - DOUBT) / (pairs[word] + PRIOR_PAIRS)), 2)
            for word, count in sorted(compounds.items())
            if word not in splitter.rules.particles
        }

    lefts, rights = odds(splitter.lefts, text.followers), odds(splitter.rights, text.leaders)
    candidates = ((left, right) for left, right in text if left in lefts and right in rights)
    apart = [f"{left} {right}" for left, right in candidates if lefts[left] + rights[right] > 0]
    return NewCompounds(
        languages=tuple(language for language in languages if packs.compound_rules([language]).links),
        lefts=lefts,
        rights=rights,
        apart=tuple(sorted(apart)),
        numbers=tuple(sorted(_number_words(languages) & {*lefts, *rights})),
        clashes=tuple(sorted(splitter.rules.clashes)),
    )


def _number_words(languages: Sequence[str]) -> set[str]:
    numbers = (*range(1000), *range(1100, 10_000, 100), *range(1000, 100_000, 1000))
    return {cardinal(number, language) for language in filter(can_spell, languages) for number in numbers}


def _halves(word: str, text: Pairs, splitter: Splitter) -> Iterator[tuple[str, list[str]]]:
    for cut in range(MIN_PART - 1, len(word) - MIN_PART + 1):
        left, right = word[:cut].removesuffix("-"), word[cut:]
        if right in text.words:
            if left in text.words or cut == splitter.guesses.get(word):
                yield word, [left, right]
            if cut == splitter.guesses.get(word):
                yield from ((word, [stem, right]) for stem in splitter.stems(left) if stem in text.words)


def _written_as_one(text: Pairs, candidates: Iterable[tuple[str, list[str]]]) -> dict[str, str]:
    """Each phrase that is far rarer than its word, with the most frequent such word."""
    chosen: dict[str, str] = {}
    for word, parts in candidates:
        phrase = " ".join(parts)
        apart = min(text.count(*pair) + CHANCE * text.by_chance(*pair) for pair in pairwise(parts))
        if text.words[word] > max(DOMINANCE * apart, text.words[chosen.get(phrase, "")]):
            chosen[phrase] = word
    return dict(sorted(chosen.items()))
