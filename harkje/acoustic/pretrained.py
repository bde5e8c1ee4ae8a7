"""Loads Hugging Face models, without running their code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from harkje.acoustic.kernels import attend
from harkje.errors import HarkjeError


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


def use_fast_attention(model: Any) -> None:
    from transformers import AttentionInterface, AttentionMaskInterface
    from transformers.masking_utils import sdpa_mask

    if model.config._attn_implementation == "sdpa":
        AttentionInterface.register("harkje", _attention)
        AttentionMaskInterface.register("harkje", sdpa_mask)
        with _quietly():
            model.set_attn_implementation("harkje")


def save_pretrained(part: Any, folder: Any) -> None:
    with _quietly():
        part.save_pretrained(folder, save_original_format=False)


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor | None, **options: Any
) -> tuple[Tensor, None]:
    from transformers.integrations.sdpa_attention import sdpa_attention_forward

    if attention_mask is not None or getattr(module, "is_causal", True) or query.shape != key.shape:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    return attend(query, key, value, options.get("scaling") or query.shape[-1] ** -0.5).transpose(1, 2), None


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
