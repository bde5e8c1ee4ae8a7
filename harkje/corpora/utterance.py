"""What every corpus reader produces."""

from dataclasses import dataclass
from pathlib import Path

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True, slots=True)
class Span:
    """Raw text in one language, which is "" if the corpus does not say."""

    text: str
    language: str = ""


@dataclass(frozen=True, slots=True)
class Utterance:
    """A stretch of one recording, in seconds, and what one speaker says in it."""

    id: str
    audio: Path
    start: float
    duration: float
    channel: int | None = None  # None mixes all channels
    speaker: str = ""
    language: str = ""  # the main language; the spans tell where it switches
    spans: tuple[Span, ...] = ()
    corpus: str = ""
    meeting: str = ""

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)

    @property
    def end(self) -> float:
        return self.start + self.duration
