"""What every corpus reader produces."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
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


def join_spans(words: Iterable[tuple[str, str]]) -> tuple[Span, ...]:
    """Spans of words with their languages: one for each run in the same language."""
    return tuple(Span(" ".join(word for word, _ in run), code) for code, run in groupby(words, key=itemgetter(1)))


def identifier(name: str, uses: Counter[str]) -> str:
    """`name` without spaces or marks that a shell minds, and with a number if `uses` has had it before."""
    stem = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", name))
    uses[stem.casefold()] += 1
    return stem if (count := uses[stem.casefold()]) == 1 else f"{stem}@{count}"
