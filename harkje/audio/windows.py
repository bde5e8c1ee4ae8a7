"""Feeds recordings to an acoustic model in windows: long ones are cut at pauses, and short ones may share a window."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from harkje.audio.media import SAMPLE_RATE, Samples, stream_samples
from harkje.audio.pauses import PAUSE, cut_at_pauses
from harkje.errors import HarkjeError

_GAP = np.zeros(round(PAUSE * SAMPLE_RATE), np.float32)


@dataclass(frozen=True)
class Excerpt:
    start: float  # in its recording
    offset: int  # in its window, in samples
    samples: Samples


@dataclass(frozen=True)
class End:
    """Follows the last excerpt of a recording."""

    duration: float
    error: HarkjeError | OSError | None = None


@dataclass
class Window:
    parts: list[Excerpt | End] = field(default_factory=list)
    length: int = 0

    def add(self, start: float, samples: Samples) -> None:
        self.parts.append(Excerpt(start, self.length_with(samples) - len(samples), samples))
        self.length = self.length_with(samples)

    def length_with(self, samples: Samples) -> int:
        return self.length + (len(_GAP) if self.length else 0) + len(samples)

    def samples(self) -> Samples:
        return np.concatenate([x for part in self.parts if isinstance(part, Excerpt) for x in (_GAP, part.samples)][1:])


def windows_of(paths: Iterable[Path], seconds: float, shared: bool) -> Iterator[Window]:
    """Windows of at most `seconds`. A recording that cannot be read ends with its error, and the next one follows."""
    window = Window()
    for path in paths:
        end = End(0.0)
        try:
            for start, samples in cut_at_pauses(stream_samples(path), seconds):
                if window.length and not (
                    shared and start == 0 and window.length_with(samples) <= seconds * SAMPLE_RATE
                ):
                    yield window
                    window = Window()
                window.add(start, samples)
                end = End(start + len(samples) / SAMPLE_RATE)
        except (HarkjeError, OSError) as error:
            end = End(end.duration, error)
        window.parts.append(end)
    yield window
