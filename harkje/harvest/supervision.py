"""What a loose transcript says about the words that were heard (Paulik and Waibel 2008, "light supervision").

Each passage is looked up by itself, so the text may lack passages, have others, and follow another order.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import expit, logit

from harkje.decoder.confidence import SUREST
from harkje.decoder.decoder import Decoder
from harkje.rescoring.contest import Sound
from harkje.rescoring.proposals import Words, agreements, crossings
from harkje.text.folding import fold
from harkje.transcript import Word

COMMON = 50  # a pair of words that the text has more often says nothing about the place
SLACK = 8  # words by which a passage may drift from its place
LEAST_AGREEMENT = 0.3  # of a passage's words; fewer agree by chance
CONTEXT = 2  # words on either side of a difference; a trigram looks no further
LONGEST_DIFFERENCE = 5  # words
# Fitted on dev data.
TEXT_BONUS = 4.0  # to the decoder's score, for each edit that brings the words closer to the text
SCORE_SCALE = 0.5  # from a difference in score to log-odds
AGREES, DIFFERS = 2.0, -0.7  # added to the log-odds that a word is right


class Minutes:
    """A meeting's text, as spoken-form words."""

    def __init__(self, words: Sequence[str]) -> None:
        self._words = tuple(words)
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, pair in enumerate(pairwise(self._words)):
            self._places[pair].append(place)

    def passage(self, heard: Words) -> Words:
        """The part of the text that resembles these words most, with some slack; nothing if none does."""
        votes: dict[int, float] = defaultdict(float)
        for index, pair in enumerate(pairwise(heard)):
            if len(places := self._places.get(pair, ())) <= COMMON:
                for place in places:
                    for shift in (place - index) // SLACK, (place - index) // SLACK + 1:
                        votes[shift] += 1 / len(places)
        if not votes:
            return ()
        first = SLACK * max(votes, key=votes.__getitem__)
        text = self._words[max(first - 2 * SLACK, 0) : first + len(heard) + 2 * SLACK]
        return text if len(agreements(heard, text)) >= LEAST_AGREEMENT * len(heard) else ()

    def confirmed(self, words: Sequence[Word]) -> list[Word]:
        """The same words, surer where the text has them too, and less sure elsewhere."""
        agreed = agreements(heard := _texts(words), self.passage(heard))
        odds = logit(np.clip([word.confidence for word in words], SUREST, 1 - SUREST))
        chances = expit(odds + [AGREES if place in agreed else DIFFERS for place in range(len(words))])
        return [replace(word, confidence=chance) for word, chance in zip(words, chances.tolist(), strict=True)]

    def corrected(self, words: Sequence[Word], sound: Sound, decoder: Decoder) -> list[Word]:
        """The words, with the text's version of each difference that the sound allows."""
        words, text = list(words), self.passage(_texts(words))
        for own, written in reversed(list(_differences(_texts(words), text))):
            while (better := _closer(words, own, written, sound, decoder)) is not None:
                words[own], own = better, slice(own.start, own.start + len(better))
        return words


def _texts(words: Sequence[Word]) -> Words:
    return tuple(fold(word.text) for word in words)  # a term keeps its capitals


def _differences(heard: Words, text: Words) -> Iterator[tuple[slice, Words]]:
    """The short stretches in which they differ. At the two ends, where the text goes on, it gets as many words."""
    if agreed := list(agreements(heard, text).items()):
        (first, first_there), (last, last_there) = agreed[0], agreed[-1]
        ends = (-1, max(first_there - first, 0) - 1), (len(heard), last_there + len(heard) - last)
        for (before, before_there), (after, after_there) in pairwise([ends[0], *agreed, ends[1]]):
            written = text[before_there + 1 : after_there]
            if 0 < max(after - before - 1, len(written)) <= LONGEST_DIFFERENCE:
                yield slice(before + 1, after), written


def _closer(words: list[Word], own: slice, written: Words, sound: Sound, decoder: Decoder) -> list[Word] | None:
    """What should replace `words[own]` to come a step closer to `written`, if anything."""
    heard = _texts(words[own])
    first, last = max(own.start - CONTEXT, 0), own.stop + CONTEXT
    before, after = _texts(words[first : own.start]), _texts(words[own.stop : last])
    start = round((words[first].start - sound.start) / sound.frame_shift) if first else 0
    end = round((words[last].start - sound.start) / sound.frame_shift) if last < len(words) else len(sound.log_probs)
    part, distance = sound.part(start, end), Levenshtein.distance(heard, written)
    best, base, most = None, None, 0.0
    for rival in dict.fromkeys([heard, *crossings(heard, written)]) if distance else ():
        found = decoder.align(part.log_probs, (*before, *rival, *after), part.frame_shift, part.start)
        if not (base := base or found):
            return None
        saved = distance - Levenshtein.distance(rival, written)
        if found and saved > 0 and (gain := found.score - base.score + TEXT_BONUS * saved) > most:
            chance = float(expit(SCORE_SCALE * (found.score - base.score)))
            known = {word.text: word.confidence for word in words[own]}
            new = found.words[len(before) : len(before) + len(rival)]
            best, most = [replace(word, confidence=known.get(word.text, chance)) for word in new], gain
    return best
