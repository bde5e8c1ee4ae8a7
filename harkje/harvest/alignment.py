"""Word times for a known text and a recording of any length (after Moreno et al., 1998).

A search that expects the text finds anchors, and the words between two anchors are aligned by force.
"""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import IO

import numpy as np

from harkje.adaptation.papers import Paper
from harkje.decoder.decoder import Decoder
from harkje.harvest.teacher import CtcTeacher
from harkje.readable.spoken import with_spoken_forms
from harkje.rescoring.contest import Sound
from harkje.scoring.errors import Codes, edits
from harkje.text.folding import fold
from harkje.text.normalise import telling_words
from harkje.transcript import Word

TEXT_WEIGHT = 0.9
ANCHOR = 3  # words in a row; fewer agree by chance
MOST_FORCED = 100  # words between two anchors; a longer passage without one was not said
WORST_FIT = 0.01  # a forced word that fits worse was not said there
SECONDS_A_WORD = 0.3  # for a word that gets its time from its neighbours


def align(teacher: CtcTeacher, sounds: Iterable[Sound], paper: Paper, duration: float) -> list[Word]:
    """Every word of the paper, in order. One that was not found has confidence 0, and lies between its neighbours."""
    teacher, text = teacher.expecting([paper], TEXT_WEIGHT), _spoken(paper, teacher)
    system = teacher.system
    with tempfile.TemporaryFile() as scratch:  # hours of posteriors need not fit in memory
        shift, units = system.acoustic.frame_shift, system.acoustic.units
        frames = _timeline(scratch, round(duration / shift) + 1, len(units.symbols), units.blank)
        heard: list[Word] = []
        for sound in sounds:
            place = frames[round(sound.start / shift) :][: len(sound.log_probs)]
            place[:] = sound.log_probs[: len(place)]
            heard += system.decode([sound])[0]
        found = dict(_anchors(text, heard))
        for before, after in pairwise([-1, *found, len(text)]):
            start, end = found[before].end if before in found else 0, found[after].start if after in found else duration
            sound = Sound(frames, shift).part(round(start / shift), round(end / shift))
            found |= enumerate(_between(text[before + 1 : after], sound, system.decoder), before + 1)
    timed = zip(text, map(found.__getitem__, range(len(text))), strict=True)
    return [
        replace(word, start=at.start, end=at.end, language=at.language or word.language, confidence=at.confidence)
        for word, at in timed
    ]


def _spoken(paper: Paper, teacher: CtcTeacher) -> list[Word]:
    """Each figure is read in the language of its sentence."""
    languages = [paper.likely_language()] * len(paper.sentences)
    if tagger := teacher.system.adapter.spoken([paper]).tagger:
        languages = tagger.main_languages(list(map(telling_words, paper.sentences)), paper.language)
    words = []
    for sentence, language in zip(paper.sentences, languages, strict=True):
        words += with_spoken_forms(Word(written, 0, 0, language) for written in sentence.split())
    return words


def _timeline(file: IO[bytes], length: int, units: int, blank: int) -> np.ndarray:
    """Posteriors of silence."""
    frames = np.asarray(np.memmap(file, np.float16, "w+", shape=(length, units)))
    frames[:] = np.where(np.arange(units) == blank, 0, -np.inf)
    return frames


def _anchors(text: Sequence[Word], heard: Sequence[Word]) -> Iterator[tuple[int, Word]]:
    codes = Codes()
    for block in edits(*(codes.of(fold(word.text) for word in words) for words in (text, heard))).as_matching_blocks():
        if block.size >= ANCHOR:
            yield from enumerate(heard[block.b : block.b + block.size], block.a)


def _between(words: Sequence[Word], sound: Sound, decoder: Decoder) -> list[Word]:
    """Times for the words that lie between two anchors."""
    sayable = [place for place, word in enumerate(words) if decoder.pronouncer.pronounce(word.text, word.language)]
    forced = None
    if 0 < len(sayable) <= MOST_FORCED:
        forced = decoder.align(sound.log_probs, [words[at].text for at in sayable], sound.frame_shift, sound.start)
    placed = zip(sayable, forced.words, strict=True) if forced else ()
    found = {place: word for place, word in placed if word.confidence >= WORST_FIT}
    for before, after in pairwise([-1, *found, len(words)]):
        start = found[before].end if before in found else sound.start
        end = found[after].start if after in found else sound.start + len(sound.log_probs) * sound.frame_shift
        lost = words[before + 1 : after]
        span = Word("", start, min(end, start + SECONDS_A_WORD * len(lost)), confidence=0.0)
        found |= enumerate(span.parts([word.text for word in lost]), before + 1)
    return [found[place] for place in range(len(words))]
