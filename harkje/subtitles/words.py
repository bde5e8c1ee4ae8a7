"""The words of a transcript as a reader gets them."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from harkje.transcript import Transcript, Word

PARAGRAPH_PAUSE = 1.0  # seconds
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")  # XML allows few of these
_SENTENCE_END = re.compile(r"""[.?!…。？！]["'”’»)]*$""")


def shown_words(transcript: Transcript, width: int | None = None) -> list[Word]:
    """The readable words, each on one line. A word of more than `width` characters comes in pieces."""
    shown = []
    for word in transcript.readable().words:
        text, speaker, language = map(_printable, (word.text, word.speaker, word.language))
        if (text, speaker, language) != (word.text, word.speaker, word.language):
            word = replace(word, text=text, speaker=speaker, language=language)
        if width and len(text) > width:
            shown += word.parts(textwrap.wrap(text, width))
        elif text:
            shown.append(word)
    return shown


def with_speakers_shown(transcript: Transcript) -> Transcript:
    """The readable words, with `Name: ` before each turn. It is part of the first word, so it is never shown alone."""
    words, speaker = shown_words(transcript), ""
    for place, word in enumerate(words):
        if word.speaker and word.speaker != speaker:
            words[place] = replace(word, text=f"{word.speaker}: {word.text}")
        speaker = word.speaker
    return replace(transcript, words=tuple(words))


def ends_sentence(word: Word) -> bool:
    return bool(_SENTENCE_END.search(word.text))


def paragraphs(words: Sequence[Word]) -> list[Sequence[Word]]:
    """The stretches between changes of speaker and long pauses. Where there are sentences, a pause splits none."""
    has_sentences = any(map(ends_sentence, words))
    cuts = [
        index
        for index, (before, after) in enumerate(pairwise(words), 1)
        if after.speaker != before.speaker
        or (after.start - before.end >= PARAGRAPH_PAUSE and (ends_sentence(before) or not has_sentences))
    ]
    return [words[first:last] for first, last in pairwise([0, *cuts, len(words)]) if first < last]


def text_of(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def language_runs(words: Sequence[Word]) -> list[tuple[str, str]]:
    """The language and the text of each run of words in one language."""
    return [(language, text_of(list(run))) for language, run in groupby(words, lambda word: word.language)]


def main_language(words: Sequence[Word]) -> str:
    languages = [word.language for word in words if word.language]
    return max(dict.fromkeys(languages), key=languages.count, default="")


def _printable(text: str) -> str:
    if text.isalpha() or not text:
        return text
    return " ".join(_UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text)).split())
