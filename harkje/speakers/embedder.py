"""Turns clips of speech into unit vectors that lie close together for one voice."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from harkje.audio.activity import speech_in
from harkje.audio.media import SAMPLE_RATE, Samples
from harkje.speakers.cnn import DESCRIPTION, WEIGHTS, VoiceCnn, load_cnn, save_cnn
from harkje.speakers.resemblyzer import pretrained_lstm
from harkje.speakers.settings import DEFAULT_EMBEDDER
from harkje.speakers.xvector import XVector
from harkje.training.device import best_device, has_bf16

Vectors = NDArray[np.float32]
CLIP = round(1.6 * SAMPLE_RATE)  # what the default embedder was trained on
HOP = CLIP // 4
LEVEL = 0.07
LSTM_SPREAD = 0.32
XVECTOR_SPREAD = 0.35  # a guess, which a recording with several speakers corrects
_BATCH = 64


class Embedder:
    """`network` maps clips by samples to clips by features. `spread` is the usual cosine distance of two speakers."""

    def __init__(self, network: nn.Module, spread: float) -> None:
        self.spread = spread
        self._device = best_device()
        self._network = network.to(self._device).eval()

    @torch.inference_mode()
    def __call__(self, clips: list[Samples]) -> Vectors:
        batches = (as_batch(clips[first : first + _BATCH]) for first in range(0, len(clips), _BATCH))
        vectors = torch.cat([self._network(batch.to(self._device)) for batch in batches])
        return nn.functional.normalize(vectors.float()).cpu().numpy()

    def voice(self, samples: Samples) -> Vectors:
        """One vector for the speech in an utterance."""
        stretches = [
            samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)] for start, end in speech_in(samples)
        ]
        speech = np.concatenate(stretches or [samples])
        return unit(self([speech[first : first + CLIP] for first in clip_starts(len(speech), CLIP // 2)]).mean(0))

    def save(self, folder: Path) -> None:
        """For `load_embedder`. The default one is always at hand, and writes nothing."""
        if isinstance(self._network, VoiceCnn):
            save_cnn(folder, self._network, self.spread)
        elif isinstance(self._network, XVector):
            self._network.save(folder)


def load_embedder(name: str = DEFAULT_EMBEDDER) -> Embedder:
    """The default one or its wheel, a folder that stage 2 trained, or a Hugging Face model's name or folder."""
    path = Path(name)
    if name == DEFAULT_EMBEDDER or path.suffix == ".whl":
        network = pretrained_lstm(None if name == DEFAULT_EMBEDDER else path)
        if has_bf16(best_device()):
            network.lstm.bfloat16()
        return Embedder(network, LSTM_SPREAD)
    if (path / DESCRIPTION).exists() or (path / WEIGHTS).exists():
        return Embedder(*load_cnn(path))
    return Embedder(XVector(name), XVECTOR_SPREAD)


def clip_starts(length: int, hop: int = HOP) -> NDArray[np.int64]:
    """Where clips start that cover `length` samples evenly."""
    spare = max(0, length - CLIP)
    return np.linspace(0, spare, round(spare / hop) + 1).astype(np.int64)


def as_batch(clips: list[Samples]) -> torch.Tensor:
    """Clips at one level and one length: a short one is repeated."""
    batch = torch.from_numpy(np.stack([np.resize(clip, CLIP) for clip in clips]))
    return batch * (LEVEL / batch.std(1, keepdim=True).clamp(min=1e-6))


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
