"""Timed text on a tier: what TextGrid, ELAN and subtitle files have in common."""

from pathlib import Path
from typing import NamedTuple

from harkje.corpora.utterance import Span, Utterance


class Annotation(NamedTuple):
    tier: str
    start: float
    end: float
    text: str
    line: int
    speaker: str = ""
    language: str = ""
    is_dependent: bool = False  # an ELAN tier about another: a translation, a gloss, single words

    def utterance(self, audio: Path, speaker: str, language: str, spans: tuple[Span, ...]) -> Utterance:
        return Utterance(
            id=segment_id(audio, self.start),
            audio=audio,
            start=self.start,
            duration=self.end - self.start,
            speaker=speaker,
            language=language,
            spans=spans,
            meeting=audio.stem,
        )


def segment_id(audio: Path, start: float) -> str:
    """An id that sorts in the order of time."""
    return f"{audio.stem}-{round(start * 1000):08d}"
