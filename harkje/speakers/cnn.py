"""A small convolutional embedder, to train on a corpus of one's own: an x-vector network (Snyder et al., 2018)."""

from pathlib import Path

import torch
from pydantic import Field
from torch import Tensor, nn

from harkje.files import read_json, write_json
from harkje.settings import Settings, check
from harkje.speakers.mel import BANDS, MelPower
from harkje.training.weights import load_weights, write_tensors

DESCRIPTION = "embedder.json"
WEIGHTS = "embedder.safetensors"
_LAYERS = ((5, 2, 1), (3, 1, 2), (3, 2, 3), (3, 1, 2), (1, 1, 1))  # kernel, stride, dilation


class Description(Settings):
    width: int = Field(ge=8, le=2048)
    dimension: int = Field(ge=2, le=1024)
    spread: float = Field(ge=0, le=2)


class VoiceCnn(nn.Module):
    def __init__(self, width: int, dimension: int) -> None:
        super().__init__()
        self.width, self.dimension = width, dimension
        self.mel = MelPower()
        self.frames = nn.Sequential(nn.BatchNorm1d(BANDS))
        for number, (kernel, stride, dilation) in enumerate(_LAYERS):
            convolution = nn.Conv1d(width if number else BANDS, width, kernel, stride, dilation=dilation)
            self.frames.extend([convolution, nn.ReLU(), nn.BatchNorm1d(width)])
        self.output = nn.Sequential(nn.Linear(2 * width, dimension), nn.BatchNorm1d(dimension, affine=False))

    def forward(self, clips: Tensor) -> Tensor:
        frames = self.frames((self.mel(clips) + 1e-5).log().mT).float()
        return self.output(torch.cat([frames.mean(2), (frames.var(2) + 1e-5).sqrt()], 1))


def save_cnn(folder: Path, network: VoiceCnn, spread: float) -> None:
    write_tensors(folder / WEIGHTS, network.state_dict())
    description = Description(width=network.width, dimension=network.dimension, spread=spread)
    write_json(folder / DESCRIPTION, description.model_dump())


def load_cnn(folder: Path) -> tuple[VoiceCnn, float]:
    description = check(Description, read_json(folder / DESCRIPTION), folder / DESCRIPTION)
    load_weights(network := VoiceCnn(description.width, description.dimension), folder / WEIGHTS)
    return network, description.spread
