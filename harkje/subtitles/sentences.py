"""A transcript cut into sentences, for tables and replies that have a row for each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harkje.subtitles.words import PARAGRAPH_PAUSE, ends_sentence
from harkje.transcript import Word

MAX_SECONDS = 30.0


def sentences(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Each has one speaker and lasts `MAX_SECONDS` at most. In text without full stops, a long pause ends one.

    The words may be spoken or shown ones. Those that are written as one, such as the three of `3,5%`, stay together.
    """
    shown = [replace(word, text=word.written) if word.written else word for word in words]
    has_full_stops = any(map(ends_sentence, shown))
    sentence: list[Word] = []
    is_finished = False
    for word, as_shown in zip(words, shown, strict=True):
        if sentence and not word.joined:
            is_full = word.speaker != sentence[0].speaker or word.end - sentence[0].start > MAX_SECONDS
            has_paused = not has_full_stops and word.start - sentence[-1].end >= PARAGRAPH_PAUSE
            if is_finished or is_full or has_paused:
                yield sentence
                sentence, is_finished = [], False
        sentence.append(word)
        is_finished = is_finished or ends_sentence(as_shown)
    if sentence:
        yield sentence
