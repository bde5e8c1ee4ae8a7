"""The word lattice: the best words, their rivals, and how sure the decoder is of each."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from harkje.decoder.confidence import Calibration, evidence
from harkje.decoder.graph import LABELS, NONE
from harkje.decoder.paths import best_path, paths_within, through
from harkje.transcript import Word

POSTERIOR_SCALE = 0.6  # neighbouring frames are not independent, so raw scores overstate what is known
CONFIDENCE_BEAM = 10.0  # only the paths this close to the best have a say in posteriors

# The words that compete for one place in the text, likeliest first. Each has its posterior as its confidence, and what
# is missing from one is the chance that no word was said.
Slot = tuple[Word, ...]


class Names(NamedTuple):
    """What the numbers in a lattice stand for."""

    words: list[str]
    languages: tuple[str, ...]  # with "" last, for NONE
    units: list[str]


@dataclass(frozen=True, eq=False)
class Lattice:
    arcs: np.ndarray  # of `history.WORD_ARC`
    letters: np.ndarray  # of `history.LETTER`
    names: Names
    frame_shift: float
    offset: float
    calibration: Calibration

    @cached_property
    def best(self) -> np.ndarray:
        """The arcs of the best path that carry a word."""
        path = best_path(self.arcs, int(self.arcs["target"].max(initial=0)))
        return path[self.arcs["label"][path] != 0]

    def texts(self, arcs: np.ndarray) -> list[str]:
        pairs = zip(self.arcs["word"][arcs].tolist(), self.arcs["trail"][arcs].tolist(), strict=True)
        return [self._spelled(trail) if word == NONE else self.names.words[word] for word, trail in pairs]

    def words(self, arcs: np.ndarray | None = None) -> list[Word]:
        """The words of these arcs, or of the best path, with calibrated confidences."""
        arcs = self.best if arcs is None else arcs
        return self._words(arcs, self.calibration.confidences(self.evidence(arcs)).round(4)) if len(arcs) else []

    def evidence(self, arcs: np.ndarray) -> np.ndarray:
        """What speaks for each of these words, as `Calibration` takes it."""
        return evidence(self.arcs.take(arcs), self._chances[arcs])

    def confusion_network(self) -> list[Slot]:
        """The lattice as a row of choices, in order of time."""
        falling = np.argsort(-self._posteriors)
        falling = falling[(self._posteriors[falling] > 0) & (self.arcs["label"][falling] != 0)]
        likeliest = falling[np.unique(self._choices[falling], return_index=True)[1]]
        placed = zip(self._choices[likeliest] // LABELS, self._words(likeliest, self._chances[likeliest]), strict=True)
        return [_normalised([word for _, word in slot]) for _, slot in groupby(placed, itemgetter(0))]

    def _spelled(self, trail: int) -> str:
        letters = []
        while trail != NONE:
            trail, unit, _ = self.letters.item(trail)
            letters.append(self.names.units[unit])
        return "".join(reversed(letters))

    def _words(self, arcs: np.ndarray, confidences: np.ndarray) -> list[Word]:
        times = self.offset + self.frame_shift * np.array((self.arcs["start"][arcs], self.arcs["end"][arcs]))
        starts, ends = times.round(3).tolist()
        languages = map(self.names.languages.__getitem__, self.arcs["language"][arcs].tolist())
        return list(map(Word, self.texts(arcs), starts, ends, languages, confidences.tolist()))

    @cached_property
    def _posteriors(self) -> np.ndarray:
        close, posteriors = paths_within(self.arcs, CONFIDENCE_BEAM), np.zeros(len(self.arcs))
        posteriors[close] = np.exp(through(self.arcs.take(close), POSTERIOR_SCALE, True))
        return posteriors

    @cached_property
    def _choices(self) -> np.ndarray:
        """Each arc's slot and label, in one number. The best path is the pivot (Hakkani-Tür and Riccardi, 2003).

        Slot 2n + 1 is for the arcs that span the middle of best word n, and slot 2n for the short ones before it.
        """
        starts, ends = self.arcs["start"], self.arcs["end"]
        centres = (starts + ends) / 2
        middles = centres[self.best]
        first, end = middles.searchsorted(starts), middles.searchsorted(ends)
        nearest = ((middles[:-1] + middles[1:]) / 2).searchsorted(centres)
        slots = np.where(first < end, 2 * np.minimum(np.maximum(nearest, first), end - 1) + 1, 2 * first)
        return slots * LABELS + self.arcs["label"]

    @cached_property
    def _chances(self) -> np.ndarray:
        """For each arc, the posterior of its word in its slot, whatever the exact times and the language."""
        choice = np.unique(self._choices, return_inverse=True)[1]
        return np.bincount(choice, self._posteriors)[choice]


def _normalised(words: list[Word]) -> Slot:
    """Two short words of one path can share a slot, which would then add up to more than one."""
    total = max(1.0, sum(word.confidence for word in words))
    ranked = sorted(words, key=lambda word: -word.confidence)
    return tuple(replace(word, confidence=word.confidence / total) for word in ranked)
