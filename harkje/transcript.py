"""What the decoder yields, and what everything after it takes."""

from dataclasses import dataclass

from harkje.tags import tag


@dataclass(frozen=True, slots=True)
class Word:
    """A spoken word. Times are in seconds; an unknown language or speaker is the empty string."""

    text: str
    start: float
    end: float
    language: str = ""
    confidence: float = 1.0
    speaker: str = ""

    @property
    def tagged(self) -> str:
        return tag(self.text, self.language)


@dataclass(frozen=True, slots=True)
class Transcript:
    """The words of one recording, in order of time."""

    words: tuple[Word, ...]
    duration: float

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)
