"""Feeds the speech in recordings to an acoustic model, in windows. Long pauses are left out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harkje.audio.activity import Stretch, speech_in, widened
from harkje.audio.media import SAMPLE_RATE, Samples, stream_samples
from harkje.audio.pauses import PAUSE, cut_at_pauses
from harkje.errors import HarkjeError

SKIPPED_PAUSE = 1.5  # seconds, at least
MARGIN = 0.5  # seconds that are kept on either side of speech
_GAP = np.zeros(round(PAUSE * SAMPLE_RATE), np.float32)


@dataclass(frozen=True)
class Excerpt:
    path: Path
    start: float  # in its recording
    samples: Samples
    speech: list[Stretch]  # counted from its own start

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_RATE


@dataclass(frozen=True)
class End:
    """Follows the last excerpt of a recording."""

    path: Path
    duration: float
    error: HarkjeError | OSError | None = None


@dataclass
class Window:
    parts: list[Excerpt | End] = field(default_factory=list)
    excerpts: list[Excerpt] = field(default_factory=list)
    offsets: list[float] = field(default_factory=list)  # of each excerpt in the window

    @property
    def next_offset(self) -> float:
        return self.offsets[-1] + self.excerpts[-1].seconds + PAUSE if self.excerpts else 0.0

    def add(self, excerpt: Excerpt) -> None:
        self.offsets.append(self.next_offset)
        self.excerpts.append(excerpt)
        self.parts.append(excerpt)

    def samples(self) -> Samples:
        return np.concatenate([part for excerpt in self.excerpts for part in (_GAP, excerpt.samples)][1:])


def windows_of(paths: Iterable[Path], seconds: float, shared: bool) -> Iterator[Window]:
    """Windows of at most `seconds`; with several excerpts each, also of several recordings, if they are `shared`.

    A recording that cannot be read ends with its error, and the next one follows.
    """
    window = Window()
    for path in paths:
        end = End(path, 0.0)
        try:
            for start, samples in cut_at_pauses(stream_samples(path), seconds):
                for excerpt in _excerpts(path, start, samples):
                    if window.excerpts and not (shared and window.next_offset + excerpt.seconds <= seconds):
                        yield window
                        window = Window()
                    window.add(excerpt)
                end = End(path, start + len(samples) / SAMPLE_RATE)
        except (HarkjeError, OSError) as error:
            end = End(path, end.duration, error)
        window.parts.append(end)
    yield window


def _excerpts(path: Path, start: float, samples: Samples) -> Iterator[Excerpt]:
    speech = speech_in(samples)
    for first, last in widened(speech, MARGIN, SKIPPED_PAUSE, len(samples) / SAMPLE_RATE):
        own = [(begin - first, end - first) for begin, end in speech if first <= begin < last]
        yield Excerpt(path, start + first, samples[round(first * SAMPLE_RATE) : round(last * SAMPLE_RATE)], own)
