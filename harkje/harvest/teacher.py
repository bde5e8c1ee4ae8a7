"""The model that labels the speech, and how a meeting's texts steer it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import torch

from harkje.acoustic.workers import map_windows
from harkje.adaptation.papers import Paper
from harkje.audio.media import probe
from harkje.audio.windows import End, Window, windows_of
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


@dataclass(frozen=True)
class CtcTeacher:
    system: System
    speaker_pass: SpeakerPass | None = None

    @classmethod
    def open(cls, model: str, lm: Path | None = None, weights: Path | None = None) -> "CtcTeacher":
        system = System.open(model, lm, weights)
        return cls(system, SpeakerPass.needed_by(system.acoustic, embedder_of(model)))

    def expecting(self, papers: Sequence[Paper], weight: float = 0.0) -> "CtcTeacher":
        """With these papers in its language model, and without the second pass, whose models have not read them."""
        decoder = self.system.adapter.biased(self.system.adapter.spoken(papers), weight)
        return replace(self, system=replace(self.system, decoder=decoder, rescorer=None))

    def label(self, media: Path, papers: Sequence[Paper] = ()) -> list[Word]:
        return self.words(self.listen(media), papers)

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

    @torch.inference_mode()
    def words(self, sounds: Iterable[Sound], papers: Sequence[Paper] = ()) -> list[Word]:
        """What is said, checked against `papers`. For those to steer the search too, be `expecting` them."""
        if not papers:
            return [word for sound in sounds for word in self.system.decode([sound])[0]]
        decoder, spoken = self.system.decoder, self.system.adapter.spoken(papers)
        minutes, words = Minutes([untag(token, spoken.languages) for token in " ".join(spoken.lines).split()]), []
        for sound in sounds:
            (heard,) = self.system.decode([sound])
            words += minutes.confirmed(minutes.corrected(heard, sound, decoder))
        return words


@dataclass(frozen=True)
class WhisperTeacher:
    """It has no language model to steer, so a text only confirms its words."""

    recognizer: WhisperRecognizer

    def label(self, media: Path, papers: Sequence[Paper] = ()) -> list[Word]:
        words = list(self.recognizer.transcribe(media).verbatim().words)
        if not papers:
            return words
        said = (normalise(" ".join(paper.sentences), paper.likely_language()) for paper in papers)
        minutes = Minutes(list(chain.from_iterable(said)))
        passages = (words[first : first + PASSAGE] for first in range(0, len(words), PASSAGE))
        return list(chain.from_iterable(map(minutes.confirmed, passages)))


Teacher = CtcTeacher | WhisperTeacher


def open_teacher(model: str, language: str, lm: Path | None = None, weights: Path | None = None) -> Teacher:
    if not is_whisper(model):
        return CtcTeacher.open(model, lm, weights)
    if lm or weights:
        raise HarkjeError("a Whisper model takes no language model or weights; name a CTC model", model)
    return WhisperTeacher(WhisperRecognizer(model, language=language))
