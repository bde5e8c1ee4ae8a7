"""Tensors on disk, as safetensors: reading them runs no code."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
from torch import Tensor, nn

from harkje.errors import HarkjeError
from harkje.files import atomic


def write_tensors(path: Path, tensors: Mapping[str, Tensor]) -> None:
    # Copies, since safetensors refuses tied weights.
    separate = {name: tensor.detach().to("cpu", copy=True).contiguous() for name, tensor in tensors.items()}
    with atomic(path) as draft:
        draft.write_bytes(safetensors.torch.save(separate))


def read_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return safetensors.torch.load_file(path)
    except safetensors.SafetensorError as error:
        raise HarkjeError(f"the weights are damaged ({error}); copy the file again", path) from None


def load_weights(model: nn.Module, path: Path) -> None:
    """A model that was built on the device `meta` takes the tensors as they are."""
    try:
        model.load_state_dict(read_tensors(path), assign=any(each.is_meta for each in model.parameters()))
    except RuntimeError:
        raise HarkjeError("these weights belong to another network; copy the whole folder again", path) from None
