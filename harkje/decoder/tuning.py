"""Choosing the weights on dev data, for the fewest expected word errors (Smith and Eisner, 2006).

Errors are counted softly, over n-best lists, and the weights are held to their starting values. Both keep a small dev
set from being learnt by heart. The lists grow over a few rounds of decoding, so a poor start does no harm.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from harkje.decoder.confidence import are_right, calibration_error
from harkje.decoder.decoder import Decoder
from harkje.decoder.settings import Weights
from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.scoring.errors import Errors, count_errors, scoring_words

ROUNDS = 4
LIST_LENGTH = 30
SHARPNESS = 1.0  # of the distribution over a list, for each unit of score
# For each of `Weights`, in order: the move that has to save one word error to be worth making, and the range.
STEPS = (0.2, 1.0, 1.0, 2.0, 0.2, 0.5)
BOUNDS = ((0.01, 10), (-20, 20), (-20, 0), (-30, 10), (0.01, 10), (-2, 2.5))


@dataclass(frozen=True, eq=False)
class Example:
    log_probs: np.ndarray
    reference: Sequence[str]  # scoring words
    corpus: str = ""
    group: str = ""  # such as the meeting; cross-validation never splits one


class Ranking(NamedTuple):
    """The hypotheses of one utterance. Each scores `fixed + features @ weights`."""

    fixed: np.ndarray
    features: np.ndarray
    errors: np.ndarray  # times the utterance's importance


def importance(corpora: Sequence[str], lengths: Sequence[int]) -> list[float]:
    """How much each utterance counts, so that a corpus weighs as the square root of its number of words."""
    words: Counter[str] = Counter()
    for corpus, length in zip(corpora, lengths, strict=True):
        words[corpus] += max(length, 1)
    scale = words.total() / max(sum(count**0.5 for count in words.values()), 1)
    return [scale / words[corpus] ** 0.5 for corpus in corpora]


def fit_weights(
    rankings: Sequence[Ranking], start: Sequence[float], steps: Sequence[float], bounds: Sequence[tuple[float, float]]
) -> list[float]:
    """The weights with the fewest expected errors, where a move of `steps` away from `start` counts as one error."""
    if not rankings:
        return list(start)
    fixed, features, errors = (np.concatenate(part) for part in zip(*rankings, strict=True))
    sizes = [len(ranking.fixed) for ranking in rankings]
    firsts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    fixed, features = SHARPNESS * (fixed + features @ start), SHARPNESS * features * steps

    def risk(move: np.ndarray) -> tuple[float, np.ndarray]:
        scores = fixed + features @ move
        chances = np.exp(scores - np.maximum.reduceat(scores, firsts)[owner])
        chances /= np.add.reduceat(chances, firsts)[owner]
        expected = np.add.reduceat(chances * errors, firsts)
        return expected.sum() + move @ move, (chances * (errors - expected[owner])) @ features + 2 * move

    limits = ((np.transpose(bounds) - start) / steps).T
    move = minimize(risk, np.zeros(len(start)), jac=True, method="L-BFGS-B", bounds=limits).x
    return (start + move * steps).round(2).tolist()


def tune(decoder: Decoder, examples: Sequence[Example]) -> Decoder:
    """The decoder with the weights that suit these examples."""
    if decoder.settings.method == "greedy":
        return decoder
    start = list(vars(decoder.settings.weights).values())
    counts = importance([example.corpus for example in examples], [len(example.reference) for example in examples])
    pools: list[dict[tuple[object, ...], tuple[float, ...]]] = [{} for _ in examples]
    for _ in progress(range(ROUNDS), "tuning"):
        for example, pool, count in zip(examples, pools, counts, strict=True):
            for each in decoder.nbest(example.log_probs, 1.0, count=LIST_LENGTH):
                words = scoring_words(" ".join(word.text for word in each.words), ())
                errors = count * count_errors(example.reference, words).errors
                pool[*words, each.unknown, each.switches] = (each.acoustic + each.terms, *each.features, errors)
        tables = (np.array(list(pool.values())) for pool in pools)
        fitted = fit_weights([Ranking(t[:, 0], t[:, 1:-1], t[:, -1]) for t in tables], start, STEPS, BOUNDS)
        decoder = decoder.with_settings(weights=dict(zip(Weights.model_fields, fitted, strict=True)))
    return decoder


def calibrate(decoder: Decoder, examples: Sequence[Example]) -> Decoder:
    """The decoder with confidences that match its accuracy on these examples."""
    evidence, right = [], []
    for example in examples:
        lattice = decoder.lattice(example.log_probs, 1.0)
        evidence.append(lattice.evidence(lattice.best))
        right += are_right(lattice.texts(lattice.best), example.reference)
    if not right:
        return decoder
    return decoder.with_calibration(decoder.calibration.fitted(np.concatenate(evidence), np.array(right)))


def confidence_error(decoder: Decoder, examples: Sequence[Example]) -> float:
    """The calibration error of the decoder's confidences on these examples."""
    confidences, right = [], []
    for example in examples:
        words = decoder.decode(example.log_probs, 1.0)
        confidences += [word.confidence for word in words]
        right += are_right([word.text for word in words], example.reference)
    return calibration_error(np.array(confidences), np.array(right))


def errors_of(decoder: Decoder, examples: Sequence[Example]) -> Errors:
    total = Errors()
    for example in examples:
        text = " ".join(word.text for word in decoder.decode(example.log_probs, 1.0))
        total += count_errors(example.reference, scoring_words(text, ()))
    return total


class Fold(NamedTuple):
    groups: list[str]
    weights: Weights  # tuned on the other groups
    errors: Errors  # on these


def check_groups(groups: Sequence[str]) -> None:
    if len(set(groups)) < 2:
        raise HarkjeError("cross-validation needs dev data of two meetings or speakers; add some, or ask for 0 folds")


def cross_validate(decoder: Decoder, examples: Sequence[Example], folds: int) -> list[Fold]:
    """What tuning achieves on groups that it has not seen."""
    groups = sorted({example.group for example in examples})
    check_groups(groups)
    results = []
    for held_out in (groups[fold::folds] for fold in range(min(folds, len(groups)))):
        tuned = tune(decoder, [example for example in examples if example.group not in held_out])
        errors = errors_of(tuned, [example for example in examples if example.group in held_out])
        results.append(Fold(held_out, tuned.settings.weights, errors))
    return results
