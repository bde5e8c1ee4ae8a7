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
    tensors = read_tensors(path)
    for name, own in model.state_dict().items():
        if name in tensors and _is_damaged(tensors[name], own):
            raise HarkjeError(f"the weights '{name}' are not numbers of the right kind; copy the file again", path)
    try:
        model.load_state_dict(tensors, assign=any(each.is_meta for each in model.parameters()))
    except RuntimeError:
        raise HarkjeError("these weights belong to another network; copy the whole folder again", path) from None


def _is_damaged(stored: Tensor, own: Tensor) -> bool:
    return stored.is_floating_point() != own.is_floating_point() or bool(stored.numel() and stored.max().isnan())
