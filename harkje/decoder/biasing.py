"""Terms as one more part of the graph.

A term is as likely as the language model says, or as its share of the list if that is more; and each unit after the
first few earns a bonus. So a long name can overrule doubtful sounds, while a short one, which resembles many common
words, has to be heard. A phrase is a chain of small trees, and counts only if it is completed.
"""

import logging
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from harkje.decoder.graph import HOME, NONE, TERMS, Graph, label, prefix_trees
from harkje.decoder.settings import DecodeSettings
from harkje.decoder.terms import Term
from harkje.decoder.vocabulary import ModelWords
from harkje.errors import HarkjeError
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units
from harkje.lm.ngram import UNKNOWN
from harkje.text.normalise import normalise

LIST_SHARE = 0.01  # of all words spoken, the part that is taken to come from the list
LIKELIEST = 1e-4  # however short the list
PHRASE_GOES_ON = 0.1
FREE_UNITS = 3
MAX_BONUS_UNITS = 8
TIE = 1e-3  # a term that gains nothing loses to the same word in the lexicon

log = logging.getLogger("harkje")


class _Word(NamedTuple):
    text: str
    spoken: str
    spellings: tuple[tuple[int, ...], ...]


def term_graph(
    terms: Sequence[Term],
    pronouncer: Pronouncer,
    model: ModelWords,
    languages: Sequence[str],
    settings: DecodeSettings,
    first_word: int,
) -> tuple[Graph, list[str]]:
    """The trees of the terms, and their words, which are numbered from `first_word`."""
    terms = list(dict.fromkeys(terms))
    share = min(LIST_SHARE / max(len(terms), 1), LIKELIEST)
    texts: dict[str, int] = {}
    rows, roots = [], 1
    for term in terms:
        for words, tags in _readings(term, pronouncer, languages).items():
            root, units_before = 0, 0
            for place, word in enumerate(words, 1):
                following, roots = (HOME, roots) if place == len(words) else (roots, roots + 1)
                units = units_before + min(_length(spelling, pronouncer.units) for spelling in word.spellings)
                bonus = settings.term_bonus * math.log2(1 + term.weight) * (_paid(units) - _paid(units_before)) - TIE
                chance = (PHRASE_GOES_ON if root else share) * term.weight
                floor = math.log(min(chance, 1)) if chance else -math.inf
                number = first_word + texts.setdefault(word.text, len(texts))
                for language, lm_word in _senses(word.spoken, tags, model):
                    language_number = languages.index(language) if language else NONE
                    rows += [
                        (s, root, lm_word, number, language_number, following, floor, bonus) for s in word.spellings
                    ]
                root, units_before = following, units
    spellings, starts, lm_words, *fields = zip(*rows, strict=True) if rows else [()] * 8
    entries, unigrams = model.entries(lm_words)
    for name, values in zip(("word", "language", "next", "floor", "bonus"), fields, strict=True):
        entries[name] = values
    entries["label"] = np.fromiter(map(label, texts), np.int32)[entries["word"] - first_word]
    ahead = settings.search_weights.lm * np.maximum(unigrams, entries["floor"]) + entries["bonus"]
    return prefix_trees(TERMS, spellings, entries, ahead, np.array(starts, int)), list(texts)


def _length(spelling: tuple[int, ...], units: Units) -> int:
    """In letters or phones."""
    return len(units.text(spelling) if units.kind == "pieces" else spelling)


def _paid(units: int) -> int:
    return min(max(units - FREE_UNITS, 0), MAX_BONUS_UNITS)


def _senses(word: str, languages: Sequence[str], model: ModelWords) -> list[tuple[str, int]]:
    """The languages in which the model knows the word, or else all of them."""
    senses = [(language, model.find(word, language)) for language in languages]
    return [sense for sense in senses if sense[1] != UNKNOWN] or senses


def _readings(term: Term, pronouncer: Pronouncer, languages: Sequence[str]) -> dict[tuple[_Word, ...], list[str]]:
    """The ways to say a term, each with the languages that say it so."""
    if languages and term.language not in ("", *languages):
        raise HarkjeError(
            f"the term '{term.text}' is marked as '{term.language}', and this model has {', '.join(languages)}; "
            "name one of those, or leave the language empty"
        )
    readings: dict[tuple[_Word, ...], list[str]] = {}
    for language in [term.language] if term.language and languages else languages or [""]:
        words = _words(term, pronouncer, language)
        if words and all(word.spellings for word in words):
            readings.setdefault(words, []).append(language)
    if not readings:
        log.warning("the term '%s' is left out: the model cannot pronounce it; give it a pronunciation", term.text)
    return readings


def _words(term: Term, pronouncer: Pronouncer, language: str) -> tuple[_Word, ...]:
    """The words of a term, written as in the list wherever one written word is one spoken word."""
    units = pronouncer.units
    if term.pronunciation:
        return (_Word(term.text, term.text.lower(), _given(term.pronunciation, pronouncer, language)),)
    words = []
    for typed in term.text.split():
        spoken = normalise(typed, language)
        written = typed.strip('.,;:!?"“”„()[]')
        as_typed = len(spoken) == 1 and not any(map(str.isdigit, typed))
        for text, word in zip([written] if as_typed else spoken, spoken, strict=True):
            said = pronouncer.pronounce(text, language) or pronouncer.pronounce(word, language)
            spellings = [tuple(map(units.ids.__getitem__, each)) for each in said]
            if "-" in word:  # the model may hear its parts as words
                spellings += _in_words(word.split("-"), pronouncer, language)
            words.append(_Word(text, word, tuple(dict.fromkeys(spellings))))
    return tuple(words)


def _given(pronunciation: str, pronouncer: Pronouncer, language: str) -> tuple[tuple[int, ...], ...]:
    units, parts = pronouncer.units, pronunciation.split()
    for symbols in (parts, [f"{part}-{language}" for part in parts]):
        if all(units.ids.get(symbol, units.blank) != units.blank for symbol in symbols):
            return (tuple(map(units.ids.__getitem__, symbols)),)
    return _in_words(normalise(pronunciation, language), pronouncer, language)


def _in_words(parts: Sequence[str], pronouncer: Pronouncer, language: str) -> tuple[tuple[int, ...], ...]:
    """The units of words in a row, with and without boundaries between them."""
    units, said = pronouncer.units, [pronouncer.pronounce(part, language) for part in parts]
    if not said or not all(said):
        return ()
    words = [[units.ids[symbol] for symbol in options[0]] for options in said]
    gaps = [[]] if units.boundary is None else [[], [units.boundary]]
    return tuple(dict.fromkeys(tuple(unit for word in words for unit in gap + word)[len(gap) :] for gap in gaps))
