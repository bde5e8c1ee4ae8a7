"""Where cues and lines end: the cheapest choice over all the words together. A cue as such costs 1."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from harkje.readable.packs import languages_of, rules
from harkje.subtitles.profiles import Profile
from harkje.subtitles.words import ends_sentence
from harkje.transcript import Word

LONGEST = 7.0  # seconds of speech in a cue, whatever the profile allows
LONG_PAUSE = 1.5  # seconds; no cue spans one
# What a break costs, by the words around it.
AFTER_SENTENCE, AFTER_COMMA, BEFORE_OPENER, ANYWHERE, AFTER_OPENER, IN_PHRASE = -0.5, 0.3, 1.0, 2.0, 3.0, 6.0
LINE_BREAK = 0.5  # of that cost, for a break inside a cue
PAUSE = 4.5  # less, for each second of pause
SENTENCE_IN_CUE = 0.7  # for each one that ends before the cue does
UNEVEN_LINES = 2.0
UNUSED_ROOM = 1.0
HURRY = 3.0  # for each second that a cue lacks to be read


def choose_breaks(words: Sequence[Word], profile: Profile) -> list[tuple[int, int, int]]:
    """For each cue the places where it starts, where its first line ends, and where it ends."""
    costs, first_lines = _cue_costs(words, profile)
    count, most = costs.shape
    best, sizes = np.zeros(count + most), [0] * count
    for first in reversed(range(count)):
        totals = costs[first] + best[first + 1 : first + 1 + most]
        sizes[first] = (size := int(totals.argmin())) + 1
        best[first] = totals[size]
    cues, first = [], 0
    while first < count:
        cues.append((first, first + int(first_lines[first, sizes[first] - 1]), first + sizes[first]))
        first += sizes[first]
    return cues


def _cue_costs(words: Sequence[Word], profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """For each first word and each number of words: the cost of that cue, and the words on its first line."""
    count, line = len(words), profile.line
    starts, ends = np.array([(word.start, word.end) for word in words]).T
    # Running totals, so that a cue's characters, words and sentences are each one subtraction.
    offsets = np.cumsum([0, *(len(word.text) + 1 for word in words)])
    tokens = np.cumsum([0, *(word.text.count(" ") + 1 for word in words)])
    sentences = np.cumsum([0, *map(ends_sentence, words)])
    next_starts = np.append(starts[1:], ends[-1] + LONG_PAUSE)
    pauses = np.clip(next_starts - ends, 0, LONG_PAUSE)
    turns = [before.speaker != after.speaker for before, after in pairwise(words)]
    # A cue's words have the same number of walls before them.
    walls = np.cumsum(np.append(False, np.logical_or(turns, pauses[:-1] >= LONG_PAUSE)))
    breaks = _break_costs(words) - PAUSE * pauses
    line_breaks = LINE_BREAK * np.maximum(breaks - AFTER_SENTENCE, 0)

    # The most words that fit on two lines anywhere.
    most = int((np.searchsorted(offsets, offsets + 2 * line + 2, "right") - 1 - np.arange(count + 1)).max())
    costs, first_lines = np.full((count, most), np.inf, np.float32), np.zeros((count, most), np.uint8)
    for size in range(1, most + 1):
        first = np.arange(count - size + 1)
        first = first[offsets[first + size] - offsets[first] <= 2 * line + 2]
        if size > 1:
            in_time = ends[first + size - 1] - starts[first] <= min(LONGEST, profile.longest)
            first = first[in_time & (walls[first] == walls[first + size - 1])]
        end, last = first + size, first + size - 1
        length = offsets[end] - offsets[first] - 1

        # Each place for the line break, by each first word.
        cut = first + np.arange(1, size + 1)[:, None]
        upper, lower = offsets[cut] - offsets[first] - 1, offsets[end] - offsets[cut] - 1
        layouts = line_breaks[cut - 1] + UNEVEN_LINES * ((upper - lower) / line) ** 2
        layouts[-1] = -LINE_BREAK  # one line, where that fits
        layouts[np.maximum(upper, lower) > line] = np.inf
        first_lines[first, size - 1] = layouts.argmin(0) + 1

        needed = np.maximum(np.maximum(*profile.reading_times(length, tokens[end] - tokens[first])), profile.shortest)
        inner_ends = sentences[last] - sentences[first]  # these count double if the cue stops in mid-sentence
        costs[first, size - 1] = (
            1
            + layouts.min(0)
            + breaks[last]
            + SENTENCE_IN_CUE * inner_ends * (2 - (sentences[end] - sentences[last]))
            + UNUSED_ROOM * (1 - length / (2 * line + 1)) ** 2
            + HURRY * np.maximum(needed + profile.gap - (next_starts[last] - starts[first]), 0)
        )
    return costs, first_lines


def _break_costs(words: Sequence[Word]) -> np.ndarray:
    """The cost of a break after each word."""
    costs = []
    for (before, left), (after, right) in pairwise(zip(words, map(rules, languages_of(words)), strict=True)):
        is_name = after.text[0].isupper()
        if ends_sentence(before):
            costs.append(AFTER_SENTENCE)
        elif before.text[-1] in ",;:":
            costs.append(AFTER_COMMA)
        elif before.text.lower() in left.binders or (is_name and before.text[0].isupper()) or before.text[-1].isdigit():
            costs.append(IN_PHRASE)
        elif before.text.lower() in left.openers:
            costs.append(AFTER_OPENER)
        else:
            costs.append(BEFORE_OPENER if after.text in right.openers else ANYWHERE)
    return np.array([*costs, AFTER_SENTENCE])
