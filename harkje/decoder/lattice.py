"""The word lattice: the best words, their rivals, and how sure the decoder is of each."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from harkje.decoder.confidence import Calibration, evidence
from harkje.decoder.paths import best_path, paths_within, through
from harkje.transcript import Word

POSTERIOR_SCALE = 0.6  # neighbouring frames are not independent, so raw scores overstate what is known
CONFIDENCE_BEAM = 10.0  # only the paths this close to the best have a say in posteriors

# The words that compete for one place in the text, likeliest first. Each has its posterior as its confidence, and what
# is missing from one is the chance that no word was said.
Slot = tuple[Word, ...]


@dataclass(frozen=True, eq=False)
class Lattice:
    arcs: np.ndarray  # of `history.WORD_ARC`
    texts: list[str]  # for each arc; empty for the end of the audio
    languages: list[str]
    frame_shift: float
    offset: float
    calibration: Calibration

    @cached_property
    def best(self) -> list[int]:
        """The arcs of the best path that carry a word."""
        path = best_path(self.arcs, int(self.arcs["target"].max(initial=0)))
        return [arc for arc in path.tolist() if self.texts[arc]]

    def words(self, arcs: Sequence[int] | None = None) -> list[Word]:
        """The words of these arcs, or of the best path, with calibrated confidences."""
        arcs = self.best if arcs is None else arcs
        return self._words(arcs, self.calibration.confidences(self.evidence(arcs)).round(4).tolist())

    def evidence(self, arcs: Sequence[int]) -> np.ndarray:
        """What speaks for each of these words, as `Calibration` takes it."""
        return evidence(self.arcs.take(arcs), np.array([self._chances[self._choices[arc]] for arc in arcs]))

    def confusion_network(self) -> list[Slot]:
        """The lattice as a row of choices, in order of time."""
        rising = np.argsort(self._posteriors).tolist()
        likeliest = {self._choices[arc]: arc for arc in rising if self.texts[arc] and self._posteriors[arc]}
        slots: dict[int, list[Word]] = defaultdict(list)
        words = self._words(list(likeliest.values()), [self._chances[choice] for choice in likeliest])
        for (slot, _), word in zip(likeliest, words, strict=True):
            slots[slot].append(word)
        return [_normalised(slots[slot]) for slot in sorted(slots)]

    def _words(self, arcs: Sequence[int], confidences: list[float]) -> list[Word]:
        chosen = self.arcs.take(arcs)
        starts, ends = ((self.offset + self.frame_shift * chosen[edge]).round(3).tolist() for edge in ("start", "end"))
        return [
            Word(self.texts[arc], start, end, self.languages[arc], confidence)
            for arc, start, end, confidence in zip(arcs, starts, ends, confidences, strict=True)
        ]

    @cached_property
    def _posteriors(self) -> np.ndarray:
        close, posteriors = paths_within(self.arcs, CONFIDENCE_BEAM), np.zeros(len(self.arcs))
        posteriors[close] = np.exp(through(self.arcs.take(close), POSTERIOR_SCALE, True))
        return posteriors

    @cached_property
    def _choices(self) -> list[tuple[int, str]]:
        """The slot and the word of each arc, with the best path as the pivot (Hakkani-Tür and Riccardi, 2003).

        Slot 2n + 1 is for the arcs that span the middle of best word n, and slot 2n for the short ones before it.
        """
        starts, ends = self.arcs["start"].tolist(), self.arcs["end"].tolist()
        middles = [(starts[arc] + ends[arc] - 1) / 2 for arc in self.best]
        choices = []
        for text, start, end in zip(self.texts, starts, ends, strict=True):
            first, last = bisect_left(middles, start - 0.5), bisect_left(middles, end - 0.25)
            if last - first > 1:
                first = min(range(first, last), key=lambda word: abs(2 * middles[word] - start - end))
            choices.append((2 * first + (last > first), text.lower()))
        return choices

    @cached_property
    def _chances(self) -> dict[tuple[int, str], float]:
        chances: dict[tuple[int, str], float] = defaultdict(float)
        for choice, posterior in zip(self._choices, self._posteriors.tolist(), strict=True):
            chances[choice] += posterior
        return chances


def _normalised(words: list[Word]) -> Slot:
    """Two short words of one path can share a slot, which would then add up to more than one."""
    total = max(1.0, sum(word.confidence for word in words))
    ranked = sorted(words, key=lambda word: -word.confidence)
    return tuple(replace(word, confidence=word.confidence / total) for word in ranked)
