"""Fits the second pass to dev data, as `harkje.decoder.tuning` fits the first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from harkje.decoder.confidence import are_right
from harkje.decoder.tuning import Ranking, fit_weights
from harkje.rescoring.contest import Contest, Weights
from harkje.rescoring.rescorer import Tuning
from harkje.scoring.errors import count_errors
from harkje.transcript import Word

# For each of `Weights`, in order: the move that has to save one word error to be worth making, and the range.
STEPS = (0.5, 0.3, 0.3, 0.3, 1.5, 3.0, 0.4, 0.2, 1.5)
BOUNDS = ((0, 10), (0, 10), (-2, 10), (-2, 10), (-20, 20), (-20, 20), (-3, 3), (-0.6, 2), (-20, 0))


@dataclass(frozen=True, eq=False)
class Example:
    contests: list[Contest]
    reference: Sequence[str]  # scoring words
    importance: float


def fitted(tuning: Tuning, examples: Sequence[Example], scored: Callable[[Sequence[Word]], list[str]]) -> Tuning:
    """`scored` gives the scoring words of decoded words."""
    rankings: dict[str, list[Ranking]] = {"alone": [], "judged": []}
    for example in examples:
        chosen = [scored(contest.winner(tuning.weights_for(contest)).words) for contest in example.contests]
        for place, contest in enumerate(example.contests):
            before, after = (
                [word for words in part for word in words] for part in (chosen[:place], chosen[place + 1 :])
            )
            texts = (before + scored(each.words) + after for each in contest.entrants)
            errors = [example.importance * count_errors(example.reference, text).errors for text in texts]
            ranking = Ranking(*map(np.array, ([each.score for each in contest.entrants], contest.features, errors)))
            rankings["judged" if contest.proposal else "alone"].append(ranking)
    for name, own in rankings.items():
        values = fit_weights(own, list(vars(getattr(tuning, name)).values()), STEPS, BOUNDS)
        tuning = tuning.model_copy(update={name: Weights(**dict(zip(Weights.model_fields, values, strict=True)))})
    return _calibrated(tuning, examples)


def _calibrated(tuning: Tuning, examples: Sequence[Example]) -> Tuning:
    evidence = [contest.evidence(tuning.weights_for(contest)) for example in examples for contest in example.contests]
    right = [
        is_right
        for example in examples
        for is_right in are_right([word.text for word in tuning.words(example.contests)], example.reference)
    ]
    if not right:
        return tuning
    return tuning.model_copy(update={"trust": tuning.trust.fitted(np.concatenate(evidence), np.array(right))})
