"""Speaker adaptation: frames lose their speaker's mean, or gain their speaker's embedding, or both."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from harkje.acoustic.features import Features, StoredWindow
from harkje.acoustic.settings import SpeakerInput
from harkje.files import read_json, write_json
from harkje.training.weights import read_tensors, write_tensors


def voice_of(mean: Tensor, embeddings: Iterable[np.ndarray], kind: SpeakerInput) -> Tensor:
    """What is added to each of a speaker's frames, once those are filled up with zeros to the same size."""
    parts = [torch.zeros_like(mean) if kind == "embedding" else -mean]
    if kind != "mean":
        parts.append(torch.nn.functional.normalize(torch.from_numpy(np.mean(list(embeddings), 0)), dim=0))
    return torch.cat(parts).float()


def with_voices(frames: Tensor, size: int, turns: Iterable[tuple[Tensor, int, int]]) -> Tensor:
    """Apply each voice from its first frame up to its last."""
    adapted = torch.nn.functional.pad(frames.float(), (0, size - frames.shape[1]))
    for voice, first, last in turns:
        adapted[first:last] += voice.to(frames.device)
    return adapted


def write_voices(
    features: Features,
    speakers: Mapping[str, str],
    embeddings: Mapping[str, np.ndarray],
    kind: SpeakerInput,
    folder: Path,
) -> None:
    """Keep the voice of each speaker of a split. `speakers` and `embeddings` go by utterance id."""
    sums: defaultdict[str, Tensor] = defaultdict(lambda: torch.zeros(features.dimension, dtype=torch.float64))
    lengths: Counter[str] = Counter()
    said: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for window in features.windows:
        frames = features.read(window)
        for name, first, last in window.spans:
            sums[speakers[name]] += frames[first:last].float().sum(0)
            lengths[speakers[name]] += last - first
            said[speakers[name]][name] = None
    voices = [
        voice_of(sums[speaker] / max(lengths[speaker], 1), (embeddings[name] for name in names), kind)
        for speaker, names in said.items()
    ]
    write_tensors(folder / "voices.safetensors", {"voices": torch.stack(voices)})
    write_json(folder / "rows.json", {name: row for row, names in enumerate(said.values()) for name in names})


class AdaptedFeatures(Features):
    def __init__(self, folder: Path, voices: Path) -> None:
        super().__init__(folder)
        self._voices, self._rows = (
            read_tensors(voices / "voices.safetensors")["voices"],
            read_json(voices / "rows.json"),
        )
        self.dimension = self._voices.shape[1]

    def read(self, window: StoredWindow) -> Tensor:
        turns = [(self._voices[self._rows[name]], first, last) for name, first, last in window.spans]
        noise = [(self._voices[window.first % len(self._voices)], 0, window.frames)]  # gets just any voice
        return with_voices(super().read(window), self.dimension, turns or noise)
