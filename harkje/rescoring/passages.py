"""Cuts a sentence into the passages that Whisper can judge: short, and mostly in one language."""

from collections.abc import Sequence
from itertools import groupby

from harkje.transcript import Word

SWITCH_COST = 2.5  # in words; so three words at an end, or six in the middle, make a passage of their own
MAX_SECONDS = 12.0


def passages(words: Sequence[Word]) -> list[tuple[str, Sequence[Word]]]:
    """The language and the words of each passage."""
    runs = groupby(zip(_smoothed([word.language for word in words]), words, strict=True), lambda pair: pair[0])
    return [(language, part) for language, run in runs for part in _short([word for _, word in run])]


def _smoothed(languages: Sequence[str]) -> list[str]:
    """The labels with the fewest changes and switches, by Viterbi's algorithm."""
    best: dict[str, tuple[float, list[str]]] = {language: (0.0, []) for language in languages}
    for language in languages:
        cost, labels = min(best.values())
        before = {own: min(stayed, (cost + SWITCH_COST, labels)) for own, stayed in best.items()}
        best = {own: (cost + (own != language), [*labels, own]) for own, (cost, labels) in before.items()}
    return min(best.values(), default=(0, []))[1]


def _short(words: Sequence[Word]) -> list[Sequence[Word]]:
    """Cut at the longest pause near the middle."""
    if len(words) < 4 or words[-1].end - words[0].start <= MAX_SECONDS:
        return [words]
    middle = range(len(words) // 4, 3 * len(words) // 4 + 1)
    cut = max(middle, key=lambda place: words[place].start - words[place - 1].end)
    return _short(words[:cut]) + _short(words[cut:])
