"""Choosing from an n-best list with a neural language model, interpolated with the decoder's n-gram score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harkje.decoder.nbest import Hypothesis
from harkje.decoder.tuning import Ranking, fit_weights
from harkje.files import read_json, write_json
from harkje.rescoring.language_model import LanguageModel, load_language_model
from harkje.settings import Settings, check

STEPS = (0.3, 0.2, 1.0)  # as in the decoder's tuning
BOUNDS = ((0, 10), (-10, 10), (-20, 20))


class RescoreWeights(Settings):
    """What is added to the decoder's score."""

    neural: float = 0.0  # weight that moves from the n-gram model to the neural one
    lm: float = 0.0  # more weight for the n-gram model
    word: float = 0.0


def features(model: LanguageModel, hypotheses: Sequence[Hypothesis]) -> np.ndarray:
    """A row for each hypothesis: what each of `RescoreWeights` is multiplied by."""
    ngram = np.array([each.lm + each.spelling for each in hypotheses])  # the neural model spells unknown words too
    neural = model.scores([each.words for each in hypotheses])
    return np.column_stack([neural - ngram, ngram, [len(each.words) for each in hypotheses]])


@dataclass(frozen=True)
class Rescorer:
    model: LanguageModel
    weights: RescoreWeights

    @classmethod
    def fitted(cls, model: LanguageModel, rankings: Sequence[Ranking]) -> "Rescorer":
        values = fit_weights(rankings, [0.0] * len(STEPS), STEPS, BOUNDS)
        return cls(model, RescoreWeights(**dict(zip(RescoreWeights.model_fields, values, strict=True))))

    @classmethod
    def load(cls, folder: Path) -> "Rescorer":
        weights = check(RescoreWeights, read_json(folder / "weights.json"), folder / "weights.json")
        return cls(load_language_model(folder / "lm"), weights)

    def save(self, folder: Path) -> None:
        self.model.save(folder / "lm")
        write_json(folder / "weights.json", self.weights.model_dump())

    def best(self, hypotheses: Sequence[Hypothesis]) -> Hypothesis:
        added = features(self.model, hypotheses) @ list(vars(self.weights).values())
        return hypotheses[int(np.argmax(added + [each.score for each in hypotheses]))]
