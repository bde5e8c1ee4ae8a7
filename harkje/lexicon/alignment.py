"""Pairing each letter of a word with its phones, by expectation maximisation (Jiampojamarn, Kondrak and Sherif, 2007).

The method is that of Phonetisaurus's aligner, with one letter on the left of each pair.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from harkje.jit import njit

Phones = tuple[str, ...]
Graphone = tuple[str, Phones]  # a letter and what is said for it: none, one or two phones

MAX_PHONES = 2
ROUNDS = 5
PAIR_PENALTY = 0.1  # or a letter would take two phones, and leave its neighbour none, where one each will do
TIE = 1e-9  # scores this close are equal, so that `aa` always gives its phone to the same letter


def align(entries: Sequence[tuple[str, Phones]]) -> list[list[Graphone]]:
    """The graphones of each word. No word may have more than `MAX_PHONES` phones a letter."""
    letter_ids: dict[str, int] = defaultdict(count().__next__)
    sound_ids: dict[Phones, int] = defaultdict(count().__next__)
    # A sound is what one letter may stand for: `sounds[start, size]` is the id of that many phones from `start`.
    words = []
    for word, phones in entries:
        starts, sizes = range(len(phones) + 1), range(MAX_PHONES + 1)
        sounds = [[sound_ids[phones[start : start + size]] for size in sizes] for start in starts]
        words.append((np.array([letter_ids[letter] for letter in word]), np.array(sounds)))

    penalties = np.array([PAIR_PENALTY if len(sound) > 1 else 1 for sound in sound_ids])
    chances = np.ones((len(letter_ids), 1)) * penalties  # of each sound, given each letter
    for _ in range(ROUNDS):
        counts = np.full_like(chances, 1e-3)
        for word_arrays in words:
            _add_expected_counts(*word_arrays, chances, counts)
        chances = counts / counts.sum(axis=1, keepdims=True) * penalties

    aligned = []
    for (word, phones), word_arrays in zip(entries, words, strict=True):
        cuts = _best_cuts(*word_arrays, chances).tolist()
        aligned.append([(letter, phones[cuts[place] : cuts[place + 1]]) for place, letter in enumerate(word)])
    return aligned


@njit(cache=True)
def _add_expected_counts(letters: np.ndarray, sounds: np.ndarray, chances: np.ndarray, counts: np.ndarray) -> None:
    """Forward-backward over the states (letters done, phones done)."""
    before, after = np.zeros((2, len(letters) + 1, len(sounds)))
    before[0, 0] = after[-1, -1] = 1
    for place, letter in enumerate(letters):
        for start in range(len(sounds)):
            for size in range(min(MAX_PHONES + 1, len(sounds) - start)):
                before[place + 1, start + size] += before[place, start] * chances[letter, sounds[start, size]]
    if before[-1, -1] == 0:  # a long word of unlikely pairs underflows, and teaches nothing
        return
    for place in range(len(letters) - 1, -1, -1):
        for start in range(len(sounds)):
            for size in range(min(MAX_PHONES + 1, len(sounds) - start)):
                pair = letters[place], sounds[start, size]
                onward = chances[pair] * after[place + 1, start + size]
                after[place, start] += onward
                counts[pair] += before[place, start] * onward / before[-1, -1]


@njit(cache=True)
def _best_cuts(letters: np.ndarray, sounds: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Viterbi search. Letter n gets the phones from cut n to cut n + 1."""
    best = np.full((len(letters) + 1, len(sounds)), -np.inf)
    came_from = np.zeros(best.shape, np.int64)
    best[0, 0] = 0
    for place, letter in enumerate(letters):
        for start in range(len(sounds)):
            for size in range(min(MAX_PHONES + 1, len(sounds) - start)):
                score = best[place, start] + np.log(chances[letter, sounds[start, size]])
                if score > best[place + 1, start + size] - TIE:
                    best[place + 1, start + size], came_from[place + 1, start + size] = score, start
    cuts = np.full(len(letters) + 1, len(sounds) - 1)
    for place in range(len(letters), 0, -1):
        cuts[place - 1] = came_from[place, cuts[place]]
    return cuts
