"""Choosing the mark after each word, by what the words say and by the pause after it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from harkje.readable.examples import Mark
from harkje.transcript import Word

# Written text has no pauses to learn from, so these are set by hand: what a pause adds to the log odds of a mark.
PAUSES = (0.15, 0.3, 0.6, 1.0, 2.0)  # seconds
FOR_COMMA = (0.0, 1.0, 1.5, 1.5, 1.5)
FOR_END = (0.0, 1.0, 3.0, 5.0, 10.0)
NO_PAUSE = -1.0  # for an end, in speech that does have pauses
END, COMMA = 0.45, 0.4  # the probabilities from which a mark is set


def choose_marks(words: Sequence[Word], log_probabilities: np.ndarray) -> list[Mark]:
    """A speaker's last word always ends a sentence."""
    pauses = np.array([*(after.start - before.end for before, after in pairwise(words)), 0])
    is_last = np.array([*(before.speaker != after.speaker for before, after in pairwise(words)), True])
    for_end = (NO_PAUSE if pauses.max() > PAUSES[1] else 0.0, *FOR_END[1:])
    odds = np.exp(log_probabilities.astype(np.float64))
    odds[:, Mark.COMMA] *= np.exp(np.interp(pauses, PAUSES, FOR_COMMA))
    odds[:, Mark.STOP :] *= np.exp(np.interp(pauses, PAUSES, for_end))[:, None]
    _, comma, stop, question = (odds / odds.sum(1, keepdims=True)).T
    inside = np.where(comma > COMMA, Mark.COMMA, Mark.NONE)
    ending = np.where(question > stop, Mark.QUESTION, Mark.STOP)
    return list(map(Mark, np.where(is_last | (stop + question > END), ending, inside).tolist()))
