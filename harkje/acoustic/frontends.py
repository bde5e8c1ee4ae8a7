"""Front ends turn a window of sound into frames: filterbanks, or the last layer of a pretrained encoder."""

from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import pad

from harkje.acoustic.encoders import frame_count, load_encoder
from harkje.acoustic.settings import Precision
from harkje.audio.media import SAMPLE_RATE


class FrontEnd(Protocol):
    dimension: int
    frame_shift: float
    window: float  # seconds that it takes at a time, in training and in decoding alike
    pads: bool  # whether a shorter window costs as much as a full one, unless `padded` is false

    def __call__(self, samples: Tensor, padded: bool = True) -> Tensor:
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

    def __call__(self, samples: Tensor, padded: bool = True) -> Tensor:
        enough = pad(samples, (0, max(0, SAMPLE_RATE // 10 - len(samples))))
        return self._filters(enough[None])[0, : frame_count(len(samples), self.frame_shift)]


class Waveform:
    """The samples themselves, a row for each frame of an encoder that is still to be fine-tuned."""

    def __init__(self, encoder: FrontEnd) -> None:
        self.dimension = round(encoder.frame_shift * SAMPLE_RATE)
        self.frame_shift, self.window, self.pads = encoder.frame_shift, encoder.window, encoder.pads

    def __call__(self, samples: Tensor, padded: bool = True) -> Tensor:
        return torch.cat([samples, samples.new_zeros(-len(samples) % self.dimension)]).view(-1, self.dimension)


def load_front_end(folder: Path, precision: Precision = "auto") -> FrontEnd:
    """The encoder that was kept in `folder`; filterbanks if there is none."""
    return load_encoder(folder / "encoder", precision) if (folder / "encoder").is_dir() else Filterbank()
