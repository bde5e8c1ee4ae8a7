"""References or hypotheses as they come from a file, whatever its format."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from harkje.transcript import Word

PAUSE = 0.5  # seconds; timed words are cut into utterances here
LONGEST = 40  # words, or here


class Place(NamedTuple):
    """Where an utterance is, in seconds."""

    recording: str
    start: float = 0.0
    end: float = math.inf
    audio: Path | None = None
    channel: int | None = None


@dataclass
class Transcripts:
    path: Path
    texts: dict[str, str] = field(default_factory=dict)  # by id
    places: dict[str, Place] = field(default_factory=dict)  # a place with no text is one that is not to be scored
    columns: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    languages: set[str] = field(default_factory=set)  # the tags that the reader wrote
    words: dict[str, Sequence[Word]] = field(default_factory=dict)  # by recording, if every word has its time
    has_own_ids: bool = True  # or else they were made up, and only the recordings can be paired
    has_exact_times: bool = False  # as an STM file or a manifest has, and subtitles have not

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
            self.add(tagged_text(run), Place(recording, run[0].start, run[-1].end), run[0].speaker)
        if not runs:
            self.add("", Place(recording))

    def by_recording(self) -> dict[str, list[str]]:
        """The ids in each recording, in order of time."""
        ids = defaultdict(list)
        for key, place in sorted(self.places.items(), key=lambda entry: entry[1].start):
            ids[place.recording].append(key)
        return dict(ids)


def tagged_text(words: Iterable[Word]) -> str:
    return " ".join(with_tag(word.text, word.language) for word in words)


def with_tag(text: str, language: str) -> str:
    return " ".join(f"{token}-{language}" for token in text.split()) if language else text
