"""A trained network with its units, and its folder."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field
from torch import Tensor

from harkje.acoustic.conformer import conformer_layers
from harkje.acoustic.layers import Classifier
from harkje.acoustic.settings import NetworkSettings, SpeakerInput
from harkje.acoustic.tdnnf import tdnnf_layers
from harkje.files import read_json, write_json
from harkje.lexicon.units import Units
from harkje.settings import Settings, check
from harkje.training.device import best_device
from harkje.training.weights import load_weights, write_tensors

LONGEST_SHIFT = 0.03  # Kaldi's rate for chain models; at a lower one fast speech has more letters than frames
LogProbs = NDArray[np.float32]


class Shape(Settings):
    network: NetworkSettings
    inputs: int = Field(gt=0, le=16384)
    input_shift: float = Field(ge=0.001, le=1)
    speaker_input: SpeakerInput = "none"


class Network:
    def __init__(self, shape: Shape, units: Units) -> None:
        self.shape = shape
        self.units = units
        subsampling = max(1, int(LONGEST_SHIFT / shape.input_shift + 1e-6))
        self.frame_shift = subsampling * shape.input_shift
        sizes = shape.network
        layers = tdnnf_layers(sizes) if sizes.kind == "tdnnf" else conformer_layers(sizes, self.frame_shift)
        self.module = Classifier(shape.inputs, subsampling, sizes.width, layers, len(units.symbols))

    @classmethod
    def load(cls, folder: Path) -> "Network":
        network = cls(check(Shape, read_json(folder / "network.json"), folder / "network.json"), Units.load(folder))
        load_weights(network.module, folder / "network.safetensors")
        network.module.to(best_device()).eval()
        return network

    def save(self, folder: Path) -> None:
        self.units.save(folder)
        write_json(folder / "network.json", self.shape.model_dump())
        write_tensors(folder / "network.safetensors", self.module.state_dict())

    @torch.inference_mode()
    def __call__(self, features: Tensor) -> LogProbs:
        return self.module(features[None].to(self.module.mean.device, torch.float32))[0].cpu().numpy()
