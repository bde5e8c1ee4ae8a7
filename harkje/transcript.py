"""What the decoder yields, and what everything after it takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harkje.tags import tag


@dataclass(frozen=True, slots=True)
class Word:
    """A spoken word. Times are in seconds; an unknown language or speaker is the empty string.

    `text` is verbatim. `written` is what readable text shows in its place, with capitals, punctuation and digits: None
    if that is not known, and "" for a filler. Where several words are written as one, as in `3,5%`, the first has that
    form, and the others have "" and are `joined`.
    """

    text: str
    start: float
    end: float
    language: str = ""
    confidence: float = 1.0
    speaker: str = ""
    written: str | None = None
    joined: bool = False

    @property
    def tagged(self) -> str:
        return tag(self.text, self.language)

    def parts(self, texts: Sequence[str]) -> list["Word"]:
        """Words with these texts, which share this one's time equally."""
        step = (self.end - self.start) / max(len(texts), 1)
        return [
            replace(self, text=text, start=self.start + index * step, end=self.start + (index + 1) * step)
            for index, text in enumerate(texts)
        ]


@dataclass(frozen=True, slots=True)
class Transcript:
    """The words of one recording, in order of time."""

    words: tuple[Word, ...]
    duration: float

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def verbatim(self) -> "Transcript":
        """The spoken words without their written forms."""
        return replace(self, words=tuple(replace(word, written=None, joined=False) for word in self.words))

    def readable(self) -> "Transcript":
        """The written forms as the words. Each has the time, and the lowest confidence, of all that it stands for."""
        shown: list[Word] = []
        for word in self.words:
            if word.written is None:
                shown.append(word)
            elif word.written:
                shown.append(Word(word.written, word.start, word.end, word.language, word.confidence, word.speaker))
            elif word.joined and shown:
                last = shown[-1]
                shown[-1] = replace(last, end=max(last.end, word.end), confidence=min(last.confidence, word.confidence))
        return replace(self, words=tuple(shown))
