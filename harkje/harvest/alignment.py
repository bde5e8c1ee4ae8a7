"""Word times for a known text and a recording of any length (after Moreno et al., 1998).

A search that expects the text finds anchors, and the words between two anchors are aligned by force.
"""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise
from typing import IO, NamedTuple

import numpy as np

from harkje.acoustic.model import AcousticModel
from harkje.adaptation.adapter import Spoken
from harkje.adaptation.papers import Paper
from harkje.decoder.decoder import Decoder
from harkje.harvest.anchors import find_anchors
from harkje.harvest.teacher import CtcTeacher
from harkje.readable.spoken import with_spoken_forms
from harkje.rescoring.contest import Sound
from harkje.tags import split_tag
from harkje.text.folding import fold
from harkje.transcript import Word

TEXT_WEIGHT = 0.9
MOST_FORCED = 100  # words between two anchors; a longer passage without one was not said
WORST_FIT = 0.01  # a forced word that fits worse was not said there
SECONDS_A_WORD = 0.3  # for a word that gets its time from its neighbours
REACH, REACH_A_WORD = 3.0, 1.0  # seconds from an anchor, within which the words beside it are looked for


class Gap(NamedTuple):
    """Words that are no anchors, and the time in which they must have been said."""

    places: range
    start: float
    end: float
    leads_in: bool = False  # they belong with the anchor after them


def align(teacher: CtcTeacher, sounds: Iterable[Sound], paper: Paper, duration: float) -> list[Word]:
    """Every word of the paper, in order. One that was not found has confidence 0, and lies beside a neighbour."""
    spoken = teacher.read([paper])
    system, sentences = teacher.expecting(spoken, TEXT_WEIGHT).system, list(_sentences(paper, spoken))
    text, shift = list(chain.from_iterable(sentences)), system.acoustic.frame_shift
    with tempfile.TemporaryFile() as scratch:  # hours of posteriors need not fit in memory
        frames = _silence(scratch, system.acoustic, duration)
        heard: list[Word] = []
        for sound in sounds:
            own_frames = frames[round(sound.start / shift) :][: len(sound.log_probs)]
            own_frames[:] = sound.log_probs[: len(own_frames)]
            heard += system.decode([sound])[0]
        anchors = find_anchors([fold(word.text) for word in text], [fold(word.text) for word in heard])
        found = {place: heard[said] for place, said in anchors.items()}
        for gap in list(_gaps(found, list(accumulate(map(len, sentences), initial=0)), duration)):
            sound = Sound(frames, shift).part(round(gap.start / shift), round(gap.end / shift))
            words = [text[place] for place in gap.places]
            found.update(zip(gap.places, _timed(words, sound, system.decoder, gap.leads_in), strict=True))
    return [_as_heard(word, found[place]) for place, word in enumerate(text)]


def _sentences(paper: Paper, spoken: Spoken) -> Iterator[list[Word]]:
    """Each figure is read in the language that most words of its sentence are tagged with."""
    usual = paper.likely_language()
    for sentence, line in zip(paper.sentences, spoken.lines, strict=True):
        tags = Counter(split_tag(token, spoken.languages)[1] for token in line.split())
        language = max(tags, key=tags.__getitem__, default="") or usual
        yield with_spoken_forms(Word(written, 0, 0, language) for written in sentence.split())


def _silence(file: IO[bytes], model: AcousticModel, seconds: float) -> np.ndarray:
    """Log-posteriors in which every frame is a blank."""
    shape = round(seconds / model.frame_shift) + 1, len(model.units.symbols)
    frames = np.asarray(np.memmap(file, np.float16, "w+", shape=shape))
    frames[:] = np.where(np.arange(shape[1]) == model.units.blank, 0, -np.inf)
    return frames


def _gaps(anchors: dict[int, Word], sentence_bounds: Sequence[int], duration: float) -> Iterator[Gap]:
    """A gap that is too long for its words holds other speech, so each word stays near the anchor of its sentence."""
    length = sentence_bounds[-1]
    for before, after in pairwise([-1, *anchors, length]):
        if not (places := range(before + 1, after)):
            continue
        start = anchors[before].end if before in anchors else 0
        end = anchors[after].start if after in anchors else duration
        if not anchors or end - start <= 2 * REACH + REACH_A_WORD * len(places):
            yield Gap(places, start, end, leads_in=before not in anchors)
            continue
        openings = (bound for bound in sentence_bounds if before < bound <= after)
        cut = max(openings, default=after) if before in anchors else 0
        yield Gap(range(before + 1, cut), start, start + REACH + REACH_A_WORD * (cut - before - 1))
        yield Gap(range(cut, after), end - REACH - REACH_A_WORD * (after - cut), end, leads_in=True)


def _timed(words: Sequence[Word], sound: Sound, decoder: Decoder, leads_in: bool) -> list[Word]:
    """The words that are not heard follow the one before them; or, if they open a gap that `leads_in`, the reverse."""
    found = _forced(words, sound, decoder)
    for before, after in pairwise([-1, *found, len(words)]):
        start = found[before].end if before in found else sound.start
        end = found[after].start if after in found else sound.start + len(sound.log_probs) * sound.frame_shift
        lost = [word.text for word in words[before + 1 : after]]
        seconds = min(max(end - start, 0), SECONDS_A_WORD * len(lost))
        if leads_in and before < 0:
            start = max(start, end - seconds)
        found.update(enumerate(Word("", start, start + seconds, confidence=0.0).parts(lost), before + 1))
    return [found[place] for place in range(len(words))]


def _forced(words: Sequence[Word], sound: Sound, decoder: Decoder) -> dict[int, Word]:
    """The words that fit the sound, by their places."""
    sayable = [place for place, word in enumerate(words) if decoder.pronouncer.pronounce(word.text, word.language)]
    if not 0 < len(sayable) <= MOST_FORCED:
        return {}
    best = decoder.align(sound.log_probs, [words[place].text for place in sayable], sound.frame_shift, sound.start)
    placed = zip(sayable, best.words, strict=True) if best else ()
    return {place: word for place, word in placed if word.confidence >= WORST_FIT}


def _as_heard(word: Word, heard: Word) -> Word:
    language = heard.language or word.language
    return replace(word, start=heard.start, end=heard.end, language=language, confidence=heard.confidence)
