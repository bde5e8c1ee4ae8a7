"""The state of a training run, in one file."""

from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.optim import Optimizer

from harkje.training.weights import read_tensors, write_tensors


def save_checkpoint(path: Path, model: nn.Module, optimizer: Optimizer, step: int) -> None:
    tensors = {"step": torch.tensor(step)} | {f"model/{name}": value for name, value in model.state_dict().items()}
    for parameter, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{parameter}/{name}": value for name, value in state.items()}
    write_tensors(path, tensors)


def restore_checkpoint(path: Path, model: nn.Module, optimizer: Optimizer) -> int:
    """Return the number of steps that were done."""
    tensors = read_tensors(path)
    step = int(tensors.pop("step"))
    groups: dict[str, dict[str, Any]] = {}
    for key, value in tensors.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = value
    model.load_state_dict(groups.pop("model"))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(key): state for key, state in groups.items()}})
    return step
