"""Pretrained encoders, as networks from samples to frames, and the copies that a recipe keeps of them."""

import shutil
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from harkje.acoustic.pretrained import from_pretrained, load_network, save_pretrained, use_fast_attention
from harkje.acoustic.settings import Precision
from harkje.acoustic.speed import number_type, speed_up
from harkje.acoustic.whisper import HOP, Sizes, WhisperEncoder
from harkje.audio.media import SAMPLE_RATE
from harkje.errors import HarkjeError
from harkje.files import read_json, write_json
from harkje.training.device import best_device
from harkje.training.weights import load_weights, write_tensors

WEIGHTS = "model.safetensors"
_SHORTEST = SAMPLE_RATE // 10  # convolutions need some samples to work on


class Encoder(nn.Module):
    """`precision` None leaves the network as it is, for fine-tuning."""

    network: Any
    dimension: int
    frame_shift: float
    window: float  # seconds that it takes at a time
    pads: bool  # whether it is at its best when a window is filled up with silence

    def forward(self, samples: Tensor, padded: bool = True) -> Tensor:
        """Frames by features; the frames cover the samples and no more."""
        size = round(self.window * SAMPLE_RATE)
        pieces = samples.split(size) if self.pads else [samples]
        least = size if self.pads and padded else _SHORTEST
        frames = [self.encode(nn.functional.pad(piece, (0, max(0, least - len(piece))))) for piece in pieces]
        return torch.cat(frames)[: frame_count(len(samples), self.frame_shift)]

    def encode(self, samples: Tensor) -> Tensor:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        raise NotImplementedError


class Whisper(Encoder):
    pads = True
    frame_shift = 2 * HOP / SAMPLE_RATE

    def __init__(self, folder: Path, precision: Precision | None) -> None:
        super().__init__()
        self._sizes = Sizes.read(folder)
        self.dimension, self.window = self._sizes.d_model, self._sizes.max_source_positions * self.frame_shift
        with torch.device("meta"):
            self.network = WhisperEncoder(self._sizes)
        load_weights(self.network, folder / WEIGHTS)
        if precision:
            speed_up(self.network, precision)
        else:
            self.network.float()

    def encode(self, samples: Tensor) -> Tensor:
        return self.network(samples.to(self.network.mel_filters.device))

    def save(self, folder: Path) -> None:
        _write_whisper(folder, self._sizes, self.network.state_dict())


class HubEncoder(Encoder):
    """A model of the wav2vec 2.0 family; or, with that `kind`, a CTC model with its output layer."""

    pads = False
    window = 15.0

    def __init__(self, name: str, precision: Precision | None, kind: Any = None) -> None:
        from transformers import AutoFeatureExtractor, AutoModel

        super().__init__()
        self._extractor = from_pretrained(AutoFeatureExtractor, name)
        if getattr(self._extractor, "sampling_rate", None) != SAMPLE_RATE:
            raise HarkjeError("this model does not take speech at 16 kHz; name another", name)
        self.network = load_network(kind or AutoModel, name, number_type(precision or "fp32"))
        config = self.network.config
        if precision:
            use_fast_attention(self.network)
            # A model with attention of its own, such as WavLM, reads those weights directly.
            speed_up(self.network, precision, spare="attention" if config._attn_implementation == "eager" else None)
        self.dimension = getattr(config, "output_hidden_size", None) or config.hidden_size
        with torch.no_grad():  # every architecture states its strides in another way
            short, long = (len(self.encode(torch.zeros(round(seconds * SAMPLE_RATE)))) for seconds in (0.16, 0.8))
        self.frame_shift = round(0.64 / (long - short), 4)

    def encode(self, samples: Tensor) -> Tensor:
        inputs = self._extractor(samples.cpu().numpy(), sampling_rate=SAMPLE_RATE, return_tensors="pt")
        values = inputs[self._extractor.model_input_names[0]]
        return self.network(values.to(self.network.device, self.network.dtype))[0][0]

    def save(self, folder: Path) -> None:
        save_pretrained(self.network.half(), folder)
        save_pretrained(self._extractor, folder)


def frame_count(samples: int, frame_shift: float) -> int:
    return max(1, -(-samples // round(frame_shift * SAMPLE_RATE)))


def holds_whisper(folder: Path) -> bool:
    return read_json(folder / "config.json").get("model_type") == "whisper"


def load_encoder(folder: Path, precision: Precision | None = "auto") -> Encoder:
    """The encoder that `keep_encoder` put in `folder`."""
    if holds_whisper(folder):
        return Whisper(folder, precision).to(best_device())
    return HubEncoder(str(folder), precision).to(best_device())


def keep_encoder(name: str, folder: Path) -> None:
    """Copy the encoder of a Hugging Face model in half precision, so that a model needs no hub."""
    from transformers import AutoConfig, AutoFeatureExtractor, WhisperModel

    if (Path(name).parent / "network.json").is_file():  # that of one of our own models
        shutil.copytree(name, folder)
        return
    if (config := from_pretrained(AutoConfig, name)).model_type != "whisper":
        HubEncoder(name, None).save(folder)
        return
    filters = torch.tensor(from_pretrained(AutoFeatureExtractor, name).mel_filters.T)
    weights = load_network(WhisperModel, name, torch.float16).encoder.state_dict()
    _write_whisper(folder, Sizes(**config.to_dict()), {**weights, "mel_filters": filters})


def _write_whisper(folder: Path, sizes: Sizes, weights: dict[str, Tensor]) -> None:
    write_json(folder / "config.json", {"model_type": "whisper", **sizes.model_dump()})
    write_tensors(folder / WEIGHTS, {name: value.half() for name, value in weights.items()})
