"""Translated subtitles: sentences are translated whole, and their words share the time of the original."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from harkje.readable.packs import languages_of
from harkje.subtitles.sentences import sentences
from harkje.subtitles.words import main_language, shown_words, text_of
from harkje.transcript import Transcript, Word

MAX_WORDS = 80  # of a sentence; translation models drop parts of longer ones
Translate = Callable[[Sequence[str], str], list[str]]  # takes sentences, and the language that they are in


def translated(transcript: Transcript, translate: Translate, target: str) -> Transcript:
    """The transcript in the target language. A sentence that is mostly in that language stays as it is."""
    words = shown_words(transcript)
    words = [replace(word, language=language) for word, language in zip(words, languages_of(words), strict=True)]
    parts = [whole[at : at + MAX_WORDS] for whole in sentences(words) for at in range(0, len(whole), MAX_WORDS)]
    sources = list(map(main_language, parts))
    for source in sorted(set(sources) - {target}):
        places = [place for place, language in enumerate(sources) if language == source]
        for place, text in zip(places, translate([text_of(parts[place]) for place in places], source), strict=True):
            if text.strip():
                parts[place] = _timed(text.split(), parts[place], target)
    # With written forms, so that nothing punctuates these words again.
    return replace(transcript, words=tuple(replace(word, written=word.text) for part in parts for word in part))


def _timed(texts: Sequence[str], original: Sequence[Word], language: str) -> list[Word]:
    """A word a third of the way through the translation is said a third of the way through the original's letters."""
    spoken = np.cumsum([0, *(len(word.text) + 1 for word in original)])
    shares = np.cumsum([0, *(len(text) + 1 for text in texts)])
    shares = shares * spoken[-1] / shares[-1]
    # Pauses take no letters.
    letters = np.stack([spoken[:-1], spoken[1:] - 1e-6], 1).ravel()
    times = np.maximum.accumulate([time for word in original for time in (word.start, word.end)])
    starts, ends = np.interp(shares[:-1], letters, times), np.interp(shares[1:] - 1e-6, letters, times)
    confidence = min(word.confidence for word in original)
    return [
        Word(text, start, end, language, confidence, original[0].speaker)
        for text, start, end in zip(texts, starts.tolist(), ends.tolist(), strict=True)
    ]
