"""The mel spectrogram that librosa computes, which is what the default embedder was trained on."""

import numpy as np
import torch
from torch import Tensor, nn

from harkje.audio.media import SAMPLE_RATE

BANDS = 40
_FRAME, _SHIFT = 400, 160
_LOG_STEP = np.log(6.4) / 27  # Slaney's scale is linear up to 15 mel, which is 1 kHz, and logarithmic from there


class MelPower(nn.Module):
    filters: Tensor
    window: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("filters", torch.from_numpy(_filters()).float(), persistent=False)
        self.register_buffer("window", torch.hann_window(_FRAME), persistent=False)

    def forward(self, samples: Tensor) -> Tensor:
        """From clips by samples to clips by frames by bands."""
        spectrum = torch.stft(samples, _FRAME, _SHIFT, window=self.window, pad_mode="constant", return_complex=True).mT
        return (spectrum.real.square() + spectrum.imag.square()) @ self.filters


def _filters() -> np.ndarray:
    """Triangles of equal area, as frequencies by bands."""
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / _LOG_STEP, BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * _LOG_STEP))
    frequencies = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.stack([np.interp(frequencies, hertz, [0, 2 / np.ptp(hertz), 0]) for hertz in corners], 1)
