"""The network that training starts from: a new one, or that of an existing model."""

import filecmp
from pathlib import Path

import torch

from harkje.acoustic.encoders import WEIGHTS
from harkje.acoustic.network import Network, Shape
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units
from harkje.model_folder import verify


def continued(model: Path, encoder: Path | None, shape: Shape, units: Units) -> Network:
    """The network of a model folder, with its own sizes. A unit that it lacks starts out unlikely."""
    verify(model)
    old, own = Network.load(model / "acoustic"), model / "acoustic/encoder"
    if own.is_dir() and not (encoder and filecmp.cmp(own / WEIGHTS, encoder / WEIGHTS, shallow=False)):
        raise HarkjeError(f"this model was trained on another front end; set features.encoder to {own}", model)
    shape = shape.model_copy(update={"network": old.shape.network})
    if old.shape != shape:
        raise HarkjeError("this model takes other input; use its settings for the encoder and speaker_input", model)
    network, weights = Network(shape, units), old.module.cpu().state_dict()
    rows = torch.tensor([old.units.ids.get(symbol, -1) for symbol in units.symbols])
    weights["last.weight"] = weights["last.weight"][rows] * (rows >= 0)[:, None]
    weights["last.bias"] = torch.where(rows >= 0, weights["last.bias"][rows], weights["last.bias"].min())
    network.module.load_state_dict(weights)
    return network


@torch.no_grad()
def standardise(network: Network, sample: torch.Tensor) -> None:
    """Give the input channels of a new network a mean of 0 and a deviation of 1, going by these frames."""
    sample = sample.float().cpu()
    network.module.mean, network.module.scale = sample.mean(0), 1 / sample.std(0).clamp(min=1e-2)
