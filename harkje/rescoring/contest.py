"""The texts that compete for one passage, and what decides between them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.special import logit, softmax
from torch import Tensor

from harkje.acoustic.network import LogProbs
from harkje.decoder.confidence import SUREST, Logistic
from harkje.decoder.nbest import Hypothesis
from harkje.rescoring.proposals import Change, Proposal, Words, agreements, change
from harkje.settings import Settings
from harkje.transcript import Word


@dataclass(frozen=True, eq=False)
class Sound:
    log_probs: LogProbs
    frame_shift: float
    start: float = 0.0
    frames: Tensor | None = None  # the encoder's, one for each posterior

    def part(self, first: int, last: int) -> "Sound":
        frames = None if self.frames is None else self.frames[first:last]
        return Sound(self.log_probs[first:last], self.frame_shift, self.start + first * self.frame_shift, frames)


class Weights(Settings):
    """What is added to the decoder's score."""

    whisper: float = 0.0
    neural: float = 0.0  # weight that moves from the n-gram model to the neural one
    lm: float = 0.0  # more weight for the n-gram model
    spelling: float = 0.0
    word: float = 0.0
    unknown: float = 0.0
    sound: float = 0.0
    acoustic: float = 0.0  # more weight for the CTC scores, or less
    departure: float = 0.0  # for each word that differs from Whisper's own text


class Trust(Logistic):
    """The log-odds that a chosen word is right, as a coefficient for each column of `Contest.evidence`."""

    bias: float = 0.0
    first_pass: float = 0.7
    posterior: float = 0.2
    new: float = -0.3
    confirmed: float = 1.0
    denied: float = -0.5


def words_of(hypothesis: Hypothesis) -> Words:
    return tuple([word.text for word in hypothesis.words])


@dataclass(eq=False)
class Contest:
    sound: Sound
    language: str
    first_pass: list[Hypothesis]
    proposal: Proposal | None = None  # Whisper's best, if it was asked
    aligned: dict[Words, Hypothesis | None] = field(default_factory=dict)
    gains: dict[Change, float] = field(default_factory=dict)  # in promise
    entrants: list[Hypothesis] = field(default_factory=list)
    features: list[tuple[float, ...]] = field(default_factory=list)  # what each of `Weights` is multiplied by

    def enter(self, each: Hypothesis, whisper: float, neural: float | None) -> None:
        self.entrants.append(each)
        self.features.append(self._features(each, whisper, neural))

    def promise(self, each: Hypothesis, weights: Weights) -> float:
        """The part of a text's score that costs nothing to know."""
        return each.score + float(np.dot(self._features(each, 0.0, None), list(vars(weights).values())))

    def note_gains(self, base: Hypothesis, others: Iterable[Hypothesis], weights: Weights) -> None:
        words, promise = words_of(base), self.promise(base, weights)
        self.gains |= {change(words, words_of(each)): self.promise(each, weights) - promise for each in others}

    def promise_needed(self, weights: Weights) -> float:
        """What a text needs to win, if Whisper likes it as much as its favourite so far."""
        return float(self.scores(weights).max()) - weights.whisper * max(whisper for whisper, *_ in self.features)

    def _features(self, each: Hypothesis, whisper: float, neural: float | None) -> tuple[float, ...]:
        ngram = each.lm + each.spelling  # the neural model spells unknown words too
        moved = 0.0 if neural is None else neural - ngram
        departures = Levenshtein.distance(words_of(each), self.proposal.words) if self.proposal else 0
        counts = (len(each.words), each.unknown, each.sounds)
        return (whisper, moved, each.lm, each.spelling, *counts, each.acoustic, departures)

    def scores(self, weights: Weights) -> np.ndarray:
        return np.array(self.features) @ list(vars(weights).values()) + [each.score for each in self.entrants]

    def winner(self, weights: Weights) -> Hypothesis:
        return self.entrants[int(self.scores(weights).argmax())]

    def words(self, weights: Weights, trust: Trust) -> list[Word]:
        confidences = trust.confidences(self.evidence(weights)).round(4).tolist()
        return [replace(w, confidence=c) for w, c in zip(self.winner(weights).words, confidences, strict=True)]

    def evidence(self, weights: Weights) -> np.ndarray:
        """A row for each word of the winner."""
        words, first = words_of(self.winner(weights)), self.first_pass[0]
        earlier, posteriors, confirmed = np.full(len(words), 0.5), np.zeros(len(words)), np.zeros(len(words))
        new = np.ones(len(words))
        for place, there in agreements(words, words_of(first)).items():
            earlier[place], new[place] = first.words[there].confidence, 0
        for each, chance in zip(self.entrants, softmax(self.scores(weights)), strict=True):
            posteriors[list(agreements(words, words_of(each)))] += chance
        if self.proposal:
            confirmed[list(agreements(words, self.proposal.words))] = 1
        odds = (logit(np.clip(chances, SUREST, 1 - SUREST)) for chances in (earlier, posteriors))
        return np.column_stack([np.ones(len(words)), *odds, new, confirmed, bool(self.proposal) * (1 - confirmed)])
