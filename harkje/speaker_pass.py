"""For a network that takes speaker input, a pass over the recording finds the speakers and measures their voices."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from torch import Tensor

from harkje.acoustic.model import AcousticModel, TrainedModel, Voices
from harkje.acoustic.voices import voice_of
from harkje.audio.media import SAMPLE_RATE, Samples, read
from harkje.audio.windows import Window
from harkje.errors import HarkjeError
from harkje.speakers.diarizer import Diarizer
from harkje.speakers.settings import DEFAULT_EMBEDDER

ENOUGH = 30.0  # seconds of each speaker


def embedder_of(model: str | Path) -> str | Path:
    """The model folder's own, or else the default one."""
    return own if (own := Path(model, "speakers")).is_dir() else DEFAULT_EMBEDDER


class SpeakerPass:
    def __init__(self, model: TrainedModel, diarizer: Diarizer) -> None:
        self._of = lru_cache(maxsize=256)(lambda path, _: _RecordedVoices(path, model, diarizer))
        self._lock = Lock()  # the threads that share a recording wait for one pass

    @classmethod
    def needed_by(cls, model: AcousticModel, embedder: str | Path) -> "SpeakerPass | None":
        if isinstance(model, TrainedModel) and model.shape.speaker_input != "none":
            return cls(model, Diarizer(embedder))
        return None

    def voices_in(self, window: Window) -> Voices:
        spans = []
        with self._lock:
            for excerpt, offset in zip(window.excerpts, window.offsets, strict=True):
                heard = self._voices(excerpt.path).between(excerpt.start, excerpt.start + excerpt.seconds)
                spans += [(voice, offset + start, offset + end) for voice, start, end in heard]
        return spans

    def _voices(self, path: Path) -> "_RecordedVoices":
        return self._of(path, path.stat().st_mtime_ns)


class _RecordedVoices:
    @torch.inference_mode()
    def __init__(self, path: Path, model: TrainedModel, diarizer: Diarizer) -> None:
        turns = []
        with suppress(HarkjeError):  # recognition comes to the same fault, and reports it
            turns = diarizer.diarize(path)
        sounds: defaultdict[str, list[Samples]] = defaultdict(list)
        for turn in sorted(turns, key=lambda turn: turn.start - turn.end):
            if (wanted := ENOUGH - sum(map(len, sounds[turn.speaker])) / SAMPLE_RATE) > 0.5:
                sounds[turn.speaker].append(read(path, turn.start, min(wanted, turn.end - turn.start)))
        voices = {}
        for speaker, parts in sounds.items():
            mean = model.front_end(torch.from_numpy(np.concatenate(parts))).float().mean(0).cpu()
            voices[speaker] = voice_of(mean, map(diarizer.embedder.voice, parts), model.shape.speaker_input)
        self._voices = [voices[turn.speaker] for turn in turns]
        self._starts = [0.0, *(turn.start for turn in turns[1:]), np.inf]  # a pause goes with the turn before it

    def between(self, start: float, end: float) -> Iterator[tuple[Tensor, float, float]]:
        """Each voice, with its start and end counted from `start`."""
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)
        for place in range(first, min(last, len(self._voices))):
            yield self._voices[place], max(self._starts[place] - start, 0), min(self._starts[place + 1], end) - start
