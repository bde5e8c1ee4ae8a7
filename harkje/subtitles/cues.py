"""Dividing words over subtitle cues."""

import math
import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from harkje.transcript import Transcript, Word

LINE = 42  # characters; a cue has one line or two
SHORTEST, LONGEST = 1.0, 7.0  # seconds on screen
READING_SPEED = 15  # characters a second
LONG_PAUSE = 1.0  # seconds
PAUSE_REWARD = 4  # per second of pause after a cue. A cue costs 1 or more, so half a second usually ends one.


@dataclass(frozen=True, slots=True)
class Cue:
    start_ms: int
    end_ms: int
    lines: tuple[str, ...]


def passages(words: Sequence[Word]) -> list[Sequence[Word]]:
    """The stretches between long pauses and changes of speaker."""
    cuts = [
        index
        for index, (before, after) in enumerate(pairwise(words), 1)
        if after.start - before.end >= LONG_PAUSE or after.speaker != before.speaker
    ]
    return [words[first:last] for first, last in pairwise([0, *cuts, len(words)]) if first < last]


def make_cues(transcript: Transcript) -> list[Cue]:
    """Cues that hold every word, in order, and never overlap."""
    words = [piece for word in transcript.words for piece in _fitted(word)]
    groups = [group for passage in passages(words) for group in _divide(passage)]
    cues: list[Cue] = []
    for index, group in enumerate(groups):
        lines = _balance([word.text for word in group])
        start, spoken_until = group[0].start, group[-1].end
        read_until = start + max(SHORTEST, sum(map(len, lines)) / READING_SPEED)
        room_until = groups[index + 1][0].start if index + 1 < len(groups) else max(transcript.duration, spoken_until)
        start_ms = max(round(1000 * start), cues[-1].end_ms if cues else 0)
        end_ms = round(1000 * min(max(spoken_until, read_until), room_until))
        cues.append(Cue(start_ms, min(max(end_ms, start_ms + 1), start_ms + round(1000 * LONGEST)), lines))
    return cues


def _fitted(word: Word) -> list[Word]:
    """The word on one line; or, if it is longer than a line, its pieces."""
    text = " ".join(word.text.split())
    if len(text) > LINE:
        return word_parts(word, textwrap.wrap(text, LINE))
    return [word if text == word.text else replace(word, text=text)] if text else []


def word_parts(word: Word, texts: Sequence[str]) -> list[Word]:
    """Share a word's time equally among its parts."""
    step = (word.end - word.start) / max(len(texts), 1)
    return [
        replace(word, text=text, start=word.start + index * step, end=word.start + (index + 1) * step)
        for index, text in enumerate(texts)
    ]


def _divide(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The cheapest division, found from the end: cues should be few, evenly filled, not fleeting, and end at pauses."""
    count = len(words)
    offsets = [0, *accumulate(len(word.text) + 1 for word in words)]
    line_end = [bisect_right(offsets, offset + LINE + 1) - 1 for offset in offsets]
    pauses = [*(max(after.start - before.end, 0) for before, after in pairwise(words)), 0]
    cost, cue_end = [math.inf] * count + [0.0], [count] * count
    for first in reversed(range(count)):
        for end in range(first + 1, line_end[line_end[first]] + 1):
            seconds = words[end - 1].end - words[first].start
            if seconds > LONGEST and end > first + 1:
                break
            unused = 1 - (offsets[end] - offsets[first]) / (2 * LINE + 2)
            total = 1 + unused**2 + (seconds < SHORTEST) - PAUSE_REWARD * pauses[end - 1] + cost[end]
            if total < cost[first]:
                cost[first], cue_end[first] = total, end
    first = 0
    while first < count:
        yield words[first : cue_end[first]]
        first = cue_end[first]


def _balance(texts: Sequence[str]) -> tuple[str, ...]:
    """One line if that fits, else the two that are closest in length."""
    if len(whole := " ".join(texts)) <= LINE:
        return (whole,)
    splits = ((" ".join(texts[:cut]), " ".join(texts[cut:])) for cut in range(1, len(texts)))
    return min(splits, key=lambda lines: max(map(len, lines)))
