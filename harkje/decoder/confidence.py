"""Word confidences that mean what they say: a logistic model over the lattice's evidence, fitted on dev data."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from rapidfuzz.distance import Levenshtein

from harkje.decoder.graph import NONE
from harkje.scoring.errors import scoring_words
from harkje.settings import Settings

SUREST = 1e-3  # the lattice is pruned, so it cannot tell posteriors apart that are closer than this to 0 or 1
PRIOR_WEIGHT = 2.0  # how hard a fit is held to the defaults, in words


class Logistic(Settings):
    """A logistic model whose fields are its coefficients."""

    def confidences(self, evidence: np.ndarray) -> np.ndarray:
        return _logistic(evidence @ np.array(list(vars(self).values())))

    def fitted(self, evidence: np.ndarray, right: np.ndarray) -> Self:
        """Logistic regression by iteratively reweighted least squares, with these coefficients as the prior."""
        prior = np.array(list(vars(self).values()))
        penalty, coefficients = PRIOR_WEIGHT * np.eye(len(prior)), np.zeros(len(prior))
        for _ in range(30):
            chances = _logistic(evidence @ coefficients)
            slope = evidence.T @ (right - chances) - penalty @ (coefficients - prior)
            coefficients += np.linalg.solve((evidence.T * chances * (1 - chances)) @ evidence + penalty, slope)
        return type(self)(**dict(zip(vars(self), coefficients.round(3).tolist(), strict=True)))


class Calibration(Logistic):
    """The log-odds that a word is right, as a coefficient for each column of `evidence`."""

    bias: float = 0.0
    posterior: float = 0.7
    acoustic: float = -0.5
    spelled: float = -1.5
    duration: float = 0.0
    lm: float = 0.0


def _logistic(odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def evidence(arcs: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
    """A row for each word, and a column for each field of `Calibration`."""
    posteriors = np.clip(posteriors, SUREST, 1 - SUREST)
    columns = (
        np.ones(len(arcs)),
        np.log(posteriors / (1 - posteriors)),
        np.log(0.05 + np.abs(arcs["acoustic"])),
        arcs["trail"] != NONE,
        np.log(arcs["end"] - arcs["start"]),
        np.clip(arcs["lm"], -20, 0) / 10,
    )
    return np.array(columns).T


def are_right(texts: Sequence[str], reference: Sequence[str]) -> list[bool]:
    """Whether each word is matched when they are aligned with the scoring words of a reference."""
    owners = [index for index, text in enumerate(texts) for _ in scoring_words(text, ())]
    edits = Levenshtein.editops([part for text in texts for part in scoring_words(text, ())], list(reference))
    wrong = {owners[edit.src_pos] for edit in edits if edit.tag != "insert"}
    return [index not in wrong for index in range(len(texts))]


def calibration_error(confidences: np.ndarray, right: np.ndarray, bins: int = 10) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, over bins of equal width."""
    which = np.minimum(confidences * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(which, confidences - right)).sum() / max(len(right), 1))
