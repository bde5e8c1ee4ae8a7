"""Tells who speaks when: embeds overlapping clips, clusters them, and traces the speakers through the recording."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harkje.acoustic.workers import map_windows
from harkje.audio.activity import Stretch, speech_in
from harkje.audio.media import SAMPLE_RATE, Samples, probe, stream_samples
from harkje.audio.pauses import cut_at_pauses
from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.speakers.clustering import speakers_of, totals
from harkje.speakers.embedder import CLIP, Vectors, clip_starts, load_embedder, unit
from harkje.speakers.settings import DEFAULT_EMBEDDER
from harkje.speakers.timeline import Turn
from harkje.speakers.tracing import Speech, trace, turns_of

MAX_SPEAKERS = 250
EXCERPT = 30.0  # seconds
PIECE = 6  # clips that are taken to be one speaker's while the speakers are sought
SHORTEST_PIECE = 0.8  # seconds; shorter sounds resemble each other more than their speakers


@dataclass(frozen=True)
class Heard:
    """What is kept of an excerpt: about 1 kB for a second of speech."""

    speech: list[Speech]
    end: float


class Diarizer:
    """`embedder` is a name or folder for `load_embedder`, and `count` the number of speakers, if that is known."""

    def __init__(self, embedder: str | Path = DEFAULT_EMBEDDER, count: int | None = None) -> None:
        if count is not None and not 1 <= count <= MAX_SPEAKERS:
            raise HarkjeError(f"the number of speakers is {count}; give one from 1 to {MAX_SPEAKERS}")
        self.embedder = load_embedder(str(embedder))
        self._count = count

    def diarize(self, path: str | Path) -> list[Turn]:
        heard = []
        with progress(None, "listening", total=round(probe(Path(path)).duration), unit="s") as bar:
            excerpts = cut_at_pauses(stream_samples(Path(path)), EXCERPT)
            for part in map_windows(lambda excerpt: self.hear(*excerpt, speech_in(excerpt[1])), excerpts):
                heard.append(part)
                bar.update(round(part.end) - bar.n)
        return self.turns(heard)

    def hear(self, start: float, samples: Samples, stretches: Iterable[Stretch]) -> Heard:
        """Embed the stretches of speech in an excerpt, timed from its `start`. Threads can call this at once."""
        clips: list[Samples] = []
        parts = []
        for first, last in stretches:
            if len(sound := samples[round(first * SAMPLE_RATE) : round(last * SAMPLE_RATE)]):
                starts = clip_starts(len(sound))
                # A clip stands for the time that is nearer to its middle than to any other's.
                between = first + (starts[:-1] + starts[1:] + CLIP) / 2 / SAMPLE_RATE
                parts.append((start + np.array([first, *between, last]), slice(len(clips), len(clips) + len(starts))))
                clips += [sound[at : at + CLIP] for at in starts]
        vectors = self.embedder(clips).astype(np.float16) if clips else np.zeros(0, np.float16)
        return Heard([Speech(times, vectors[rows]) for times, rows in parts], start + len(samples) / SAMPLE_RATE)

    def turns(self, heard: Iterable[Heard]) -> list[Turn]:
        """The turns of the recording that these are the excerpts of. S1 is the first to speak."""
        excerpts = sorted(heard, key=lambda excerpt: excerpt.end)
        speech = [stretch for excerpt in excerpts for stretch in excerpt.speech]
        return turns_of(speech, trace(speech, self._voices(speech)), excerpts[-1].end) if speech else []

    def _voices(self, speech: list[Speech]) -> Vectors:
        sums, seconds = _pieces(speech)
        long = seconds >= min(SHORTEST_PIECE, seconds.max())
        sums, seconds = sums[long], seconds[long]
        labels = speakers_of(sums, seconds, self.embedder.spread, self._count)
        return unit(totals(sums, labels)[np.argsort(-np.bincount(labels, seconds))[:MAX_SPEAKERS]])


def _pieces(speech: list[Speech]) -> tuple[Vectors, NDArray[np.float64]]:
    sums, seconds = [], []
    for times, vectors in speech:
        weights = np.diff(times).astype(np.float32)
        for rows in np.array_split(np.arange(len(vectors)), max(1, round(len(vectors) / PIECE))):
            sums.append(weights[rows] @ vectors[rows])
            seconds.append(float(weights[rows].sum()))
    return np.array(sums), np.array(seconds)
