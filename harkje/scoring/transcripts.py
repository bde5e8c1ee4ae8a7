"""References or hypotheses as they come from a file, whatever its format."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from harkje.transcript import Word

TABLE_SUFFIXES = (".tsv", ".csv", ".xlsx")
PAUSE = 0.5  # seconds; timed words are cut into utterances here
LONGEST = 40  # words, or here


class Place(NamedTuple):
    """Where an utterance is, in seconds."""

    recording: str
    start: float = 0.0
    end: float = math.inf
    audio: Path | None = None
    channel: int | None = None


class Transcripts:
    def __init__(self, path: Path, texts: Mapping[str, str] | None = None, has_own_ids: bool = True) -> None:
        self.path = path
        self.texts = dict(texts or {})  # by id
        self.places: dict[str, Place] = {}  # a place with no text is one that is not to be scored
        self.columns: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.languages: set[str] = set()  # the tags that the reader wrote
        self.words: dict[str, Sequence[Word]] = {}  # by recording, if every word has its time
        self.has_own_ids = has_own_ids  # or else they were made up, and only the recordings can be paired
        self.has_both_sides = False  # as a table may have
        self.has_exact_times = False  # as an STM file or a manifest has, and subtitles have not

    def add(self, text: str, place: Place, speaker: str = "") -> str:
        """Add the next utterance of a recording, and return the id that it was given."""
        key = f"{place.recording}-{len(self.places) + 1:04}"
        self.texts[key], self.places[key] = text, place
        self.columns["recording"][key] = place.recording
        if speaker:
            self.columns["speaker"][key] = speaker
        return key

    def add_words(self, recording: str, words: Sequence[Word]) -> None:
        self.words[recording] = words
        self.languages |= {word.language for word in words} - {""}
        runs: list[list[Word]] = []
        for word in words:
            last = runs[-1][-1] if runs and len(runs[-1]) < LONGEST else None
            if last is None or word.start - last.end >= PAUSE or word.speaker != last.speaker:
                runs.append([])
            runs[-1].append(word)
        for run in runs:
            self.add(_tagged_text(run), Place(recording, run[0].start, run[-1].end), run[0].speaker)
        if not runs:
            self.add("", Place(recording))

    def cut_at(self, recording: str, ends: Sequence[float]) -> list[str]:
        """As in sclite, a word goes to the first segment that ends after the word's middle, or else to the last."""
        latest = list(accumulate(ends[:-1], max))
        segments: list[list[Word]] = [[] for _ in ends]
        for word in self.words[recording]:
            segments[bisect_right(latest, (word.start + word.end) / 2)].append(word)
        return [_tagged_text(segment) for segment in segments]

    def by_recording(self) -> dict[str, list[str]]:
        """The ids in each recording, in order of time."""
        ids = defaultdict(list)
        for key, place in sorted(self.places.items(), key=lambda entry: entry[1].start):
            ids[place.recording].append(key)
        return dict(ids)


def _tagged_text(words: Iterable[Word]) -> str:
    return " ".join(with_tag(word.text, word.language) for word in words)


def with_tag(text: str, language: str) -> str:
    return " ".join(f"{token}-{language}" for token in text.split()) if language else text
