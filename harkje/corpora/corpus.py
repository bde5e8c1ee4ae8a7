"""A corpus while it is being read: its utterances with their places, the files used, and what is wrong."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from harkje.audio.media import AudioInfo
from harkje.corpora.brackets import UNDETERMINED, Markup, parse_brackets
from harkje.corpora.settings import CorpusSettings
from harkje.corpora.utterance import Span, Utterance
from harkje.errors import HarkjeError
from harkje.share import pack_languages

TO_THE_END = math.inf  # the duration of an utterance that ends with its recording, until that is measured


class Place(NamedTuple):
    path: Path
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else str(self.path)


class Entry(NamedTuple):
    utterance: Utterance
    split: str  # "" if the corpus comes undivided
    place: Place


@dataclass
class Corpus:
    settings: CorpusSettings
    languages: tuple[str, ...] = ()  # of the recipe; without one, every language is kept
    scratch: Path | None = None  # for audio that has to be made
    entries: list[Entry] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # the tables and transcripts that were read
    audio: dict[Path, AudioInfo] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # each of these cost an utterance or a file
    warnings: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # on purpose, by reason

    @cached_property
    def markup(self) -> Markup:
        """The brackets of a user's own transcripts, whose labels are language codes."""
        codes = {*self.languages, *pack_languages(), *self.settings.only_languages, self.settings.language} - {""}
        return Markup({code: code for code in codes} | {UNDETERMINED: ""}, descriptions=True)

    def split(self, name: str) -> list[Utterance]:
        return [entry.utterance for entry in self.entries if entry.split == name]

    def add(self, utterance: Utterance, split: str, place: Place) -> None:
        self.entries.append(Entry(utterance, split, place))

    def use(self, path: Path) -> Path:
        self.files.append(path)
        return path

    def spans(self, text: str, language: str, place: Place, markup: Markup | None = None) -> tuple[Span, ...]:
        spans, faults = parse_brackets(text, language, markup or self.markup)
        for fault in faults:
            self.warn(fault, place)
        if not text.strip():
            self.warn("the transcript is empty, so the utterance is left out; write what is said", place)
        return spans

    def warn(self, message: str, place: Place) -> None:
        self.warnings.append(f"{place}: {message}")

    def reject(self, message: str, place: Place) -> None:
        self.errors.append(f"{place}: {message}")

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """Let one bad row or file end only its own block, so that a single run finds every problem."""
        try:
            yield
        except HarkjeError as error:
            self.errors.append(str(error))
