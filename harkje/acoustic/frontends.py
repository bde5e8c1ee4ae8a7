"""Front ends turn a window of sound into frames: filterbanks, or the last layer of a frozen pretrained encoder."""

import math
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from harkje.acoustic.pretrained import from_pretrained, load_fast, load_network, save_pretrained
from harkje.acoustic.settings import Precision
from harkje.audio.media import SAMPLE_RATE, Samples
from harkje.errors import HarkjeError

_SHORTEST = SAMPLE_RATE // 10  # convolutions need some samples to work on


class FrontEnd(Protocol):
    dimension: int
    frame_shift: float
    window: float  # seconds that it takes at a time, in training and in decoding alike
    pads: bool  # whether a shorter window costs as much as a full one

    def __call__(self, samples: Samples) -> Tensor:
        """Frames by features; the frames cover the samples and no more."""


class Filterbank:
    """Kaldi's log-mel energies, as lhotse and sherpa-onnx compute them."""

    dimension = 80
    frame_shift = 0.01
    window = 15.0
    pads = False

    def __init__(self) -> None:
        from lhotse.features.kaldi.layers import Wav2LogFilterBank

        self._filters = Wav2LogFilterBank(SAMPLE_RATE, num_filters=self.dimension)

    def __call__(self, samples: Samples) -> Tensor:
        return self._filters(torch.from_numpy(_padded(samples))[None])[0, : frame_count(samples, self.frame_shift)]


class Encoder:
    """Whisper's encoder, or a model of the wav2vec 2.0 family, or a CTC model with its output layer."""

    def __init__(self, name: str, precision: Precision = "auto", kind: Any = None) -> None:
        from transformers import AutoFeatureExtractor

        self.extractor = from_pretrained(AutoFeatureExtractor, name)
        if getattr(self.extractor, "sampling_rate", None) != SAMPLE_RATE:
            raise HarkjeError("this model does not take speech at 16 kHz; name another", name)
        kind, options = (kind, {}) if kind else _encoder_kind(name)
        self.model = load_fast(kind, name, precision, **options)
        config = self.model.config
        self.dimension: int = getattr(config, "output_hidden_size", None) or config.hidden_size
        self.pads = config.model_type == "whisper"
        self.window = float(self.extractor.chunk_length) if self.pads else 15.0
        self.frame_shift = self._measure_shift()

    def __call__(self, samples: Samples) -> Tensor:
        size = round(self.window * SAMPLE_RATE) if self.pads else max(len(samples), 1)
        frames = [self._encode(samples[start : start + size]) for start in range(0, max(len(samples), 1), size)]
        return torch.cat(frames)[: frame_count(samples, self.frame_shift)]

    def _encode(self, samples: Samples) -> Tensor:
        inputs = self.extractor(_padded(samples), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        values = inputs[self.extractor.model_input_names[0]].to(self.model.device, self.model.dtype)
        return self.model(values)[0][0]

    def _measure_shift(self) -> float:
        if self.pads:
            return self.window / self.model.config.max_source_positions
        with torch.inference_mode():  # every architecture states its strides in another way
            short, long = (len(self._encode(np.zeros(round(s * SAMPLE_RATE), np.float32))) for s in (0.16, 0.8))
        return round(0.64 / (long - short), 4)


def frame_count(samples: Samples, frame_shift: float) -> int:
    return max(1, math.ceil(len(samples) / round(frame_shift * SAMPLE_RATE)))


def save_encoder(name: str, folder: Path) -> None:
    """Keep a copy of an encoder in half precision, so that a model needs no hub."""
    from transformers import AutoFeatureExtractor

    kind, options = _encoder_kind(name)
    save_pretrained(load_network(kind, name, torch.float16, **options), folder / "encoder")
    save_pretrained(from_pretrained(AutoFeatureExtractor, name), folder / "encoder")


def load_front_end(folder: Path, precision: Precision = "auto") -> FrontEnd:
    """The encoder that was saved in `folder`; filterbanks if there is none."""
    return Encoder(str(folder / "encoder"), precision) if (folder / "encoder").is_dir() else Filterbank()


def _encoder_kind(name: str) -> tuple[Any, dict[str, Any]]:
    from transformers import AutoConfig, AutoModel

    if from_pretrained(AutoConfig, name).model_type != "whisper":
        return AutoModel, {}
    from transformers.models.whisper.modeling_whisper import WhisperEncoder

    return WhisperEncoder, {"key_mapping": {r"^(model\.)?encoder\.": ""}}


def _padded(samples: Samples) -> Samples:
    return np.pad(samples, (0, _SHORTEST - len(samples))) if len(samples) < _SHORTEST else samples
