"""Loads Hugging Face models, without running their code, in the precision that is fastest here."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

from harkje.acoustic.settings import Precision
from harkje.acoustic.time_major import make_time_major
from harkje.errors import HarkjeError
from harkje.training.device import best_device, has_bf16


def from_pretrained(kind: Any, name: str, **options: Any) -> Any:
    """Load a model, a configuration or a processor by hub name or folder."""
    with _quietly():
        try:
            return kind.from_pretrained(name, trust_remote_code=False, **options)
        except Exception as error:  # the hub, JSON, safetensors and transformers each have their own
            cause = str(error).strip().split("\n")[0]
            raise HarkjeError(f"cannot load this model; check its name or folder ({cause})", name) from None


def load_network(kind: Any, name: str, dtype: torch.dtype, **options: Any) -> Any:
    """Load weights, and refuse a checkpoint that leaves some of them random."""
    model, report = from_pretrained(kind, name, dtype=dtype, output_loading_info=True, **options)
    if missing := sorted(key for key in report["missing_keys"] if not key.endswith("masked_spec_embed")):
        raise HarkjeError(f"this is no trained {type(model).__name__}: it lacks {missing[0]}; name another model", name)
    return model.eval()


def load_fast(kind: Any, name: str, precision: Precision, **options: Any) -> Any:
    """Load a speech model for inference on the best device."""
    device = best_device()
    if precision == "auto":
        precision = "bf16" if has_bf16(device) else "int8"
    model = load_network(kind, name, torch.bfloat16 if precision == "bf16" else torch.float32, **options).to(device)
    make_time_major(model)
    if precision == "int8" and device.type == "cpu":
        _quantise(model)
    return model


def save_pretrained(part: Any, folder: Any) -> None:
    with _quietly():
        part.save_pretrained(folder, save_original_format=False)


def _quantise(model: nn.Module) -> None:
    """The transformer layers only: the layers around them are small, and more sensitive."""
    with warnings.catch_warnings(action="ignore"):  # deprecated, but its successor needs a compiler to be fast
        linear = (
            name for name, part in model.named_modules() if type(part) is nn.Linear and "layers" in name.split(".")
        )
        settings = dict.fromkeys(linear, torch.ao.quantization.per_channel_dynamic_qconfig)
        torch.ao.quantization.quantize_dynamic(model, settings, inplace=True)


@contextmanager
def _quietly() -> Iterator[None]:
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
