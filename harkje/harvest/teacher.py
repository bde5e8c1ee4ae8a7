"""The model that labels the speech, and how a meeting's texts steer it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import torch

from harkje.acoustic.workers import map_windows
from harkje.adaptation.adapter import Spoken
from harkje.adaptation.papers import Paper
from harkje.audio.media import probe
from harkje.audio.windows import End, Window, windows_of
from harkje.decoder.decoder import Decoder
from harkje.errors import HarkjeError
from harkje.harvest.supervision import Minutes
from harkje.progress import progress
from harkje.rescoring.contest import Sound
from harkje.speaker_pass import SpeakerPass, embedder_of
from harkje.system import System
from harkje.tags import untag
from harkje.text.normalise import normalise
from harkje.transcript import Word
from harkje.whisper_recognizer import WhisperRecognizer, is_whisper

PASSAGE = 40  # of Whisper's words, that are looked up in the text together
LEAST_WORD_BONUS = 2.0  # in a search that minutes steer; fitted on dev data


@dataclass(frozen=True)
class CtcTeacher:
    system: System
    speaker_pass: SpeakerPass | None = None

    @classmethod
    def open(cls, model: str, lm: Path | None = None, weights: Path | None = None, fast: bool = False) -> "CtcTeacher":
        system = System.open(model, lm, weights, fast=fast)
        return cls(system, SpeakerPass.needed_by(system.acoustic, embedder_of(model)))

    def read(self, papers: Sequence[Paper]) -> Spoken:
        return self.system.adapter.spoken(papers)

    def expecting(self, text: Spoken, weight: float = 0.0) -> "CtcTeacher":
        """With this text in its language model, and without the second pass, whose models have not read it."""
        decoder = self.system.adapter.biased(text, weight)
        return replace(self, system=replace(self.system, decoder=decoder, rescorer=None))

    def label(self, media: Path, papers: Sequence[Paper], weight: float) -> list[Word]:
        """What is said in a recording. `weight` is the share of the papers in the language model."""
        sounds = self.listen(media)
        return self.words_given(papers, weight, sounds) if papers else self.words(sounds)

    def listen(self, media: Path) -> Iterator[Sound]:
        """The speech of a recording, in order."""

        def hear(window: Window) -> list[Sound]:
            for part in window.parts:
                if isinstance(part, End) and part.error:
                    raise part.error
            voices = self.speaker_pass.voices_in(window) if self.speaker_pass else ()
            return self.system.hear(window, voices) if window.excerpts else []

        acoustic = self.system.acoustic
        with progress(None, "listening", total=round(probe(media).duration), unit="s") as bar:
            for sound in chain.from_iterable(map_windows(hear, windows_of([media], acoustic.window, acoustic.pads))):
                bar.update(round(sound.start) - bar.n)
                yield sound

    @torch.inference_mode()  # for the second pass
    def words(self, sounds: Iterable[Sound]) -> list[Word]:
        return [word for sound in sounds for word in self.system.decode([sound])[0]]

    def words_given(self, papers: Sequence[Paper], weight: float, sounds: Iterable[Sound]) -> list[Word]:
        """The papers steer the search, and then correct and confirm its words."""
        text = self.read(papers)
        system = self.expecting(text, weight).system
        system = system.with_decoder(_keeping_short_words(system.decoder))
        minutes = Minutes([untag(token, text.languages) for line in text.lines for token in line.split()])
        words = []
        for sound in sounds:
            (heard,) = system.decode([sound])
            words += minutes.confirmed(minutes.corrected(heard, sound, system.decoder))
        return words


def _keeping_short_words(decoder: Decoder) -> Decoder:
    """A word that the minutes lack breaks their n-grams, so the search would leave it out, and the minutes agree."""
    weights = decoder.settings.weights
    return decoder.with_settings(weights=weights.model_copy(update={"word": max(weights.word, LEAST_WORD_BONUS)}))


@dataclass(frozen=True)
class WhisperTeacher:
    """It has no language model to steer, so a text only confirms its words."""

    recognizer: WhisperRecognizer

    def label(self, media: Path, papers: Sequence[Paper], weight: float) -> list[Word]:
        words = list(self.recognizer.transcribe(media).verbatim().words)
        if not papers:
            return words
        said = (normalise(" ".join(paper.sentences), paper.likely_language()) for paper in papers)
        minutes = Minutes(list(chain.from_iterable(said)))
        passages = (words[first : first + PASSAGE] for first in range(0, len(words), PASSAGE))
        return list(chain.from_iterable(map(minutes.confirmed, passages)))


Teacher = CtcTeacher | WhisperTeacher


def open_teacher(
    model: str, language: str, lm: Path | None = None, weights: Path | None = None, has_text: bool = False
) -> Teacher:
    """If every recording `has_text`, the second pass is never used, and is not loaded."""
    if not is_whisper(model):
        return CtcTeacher.open(model, lm, weights, fast=has_text)
    if lm or weights:
        raise HarkjeError("a Whisper model takes no language model or weights; name a CTC model", model)
    return WhisperTeacher(WhisperRecognizer(model, language=language))
