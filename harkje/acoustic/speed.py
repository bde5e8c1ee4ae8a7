"""Makes a pretrained network as fast as this machine allows."""

import os

import torch
from torch import nn

from harkje.acoustic.kernels import Int8Linear
from harkje.acoustic.settings import Precision
from harkje.acoustic.time_major import make_time_major
from harkje.training.device import best_device, has_bf16


def number_type(precision: Precision) -> torch.dtype:
    """Of the activations, and of the weights that are not made int8."""
    wanted = precision == "bf16" or (precision != "fp32" and has_bf16(best_device()))
    return torch.bfloat16 if wanted else torch.float32


def has_int8() -> bool:
    return best_device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx2"))


def speed_up(model: nn.Module, precision: Precision, spare: str | None = None) -> None:
    """Ready a model for inference. No layer with `spare` in its name is made int8."""
    # oneDNN keeps a kernel for each of the last 1024 shapes, which comes to half a gigabyte on a long recording.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "192")
    model.to(best_device(), number_type(precision)).eval().requires_grad_(False)
    make_time_major(model)
    if has_int8() and (precision == "int8" or (precision == "auto" and not has_bf16(best_device()))):
        for name, part in list(model.named_modules()):
            # The transformer layers only: the layers around them are small, and more sensitive.
            if type(part) is nn.Linear and "layers" in name.split(".") and not (spare and spare in name):
                model.set_submodule(name, Int8Linear(part))
