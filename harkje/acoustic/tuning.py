"""Lets the top layers of a pretrained encoder learn: in full, or through low-rank adapters (Hu et al., 2021)."""

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from harkje.acoustic.encoders import Encoder
from harkje.errors import HarkjeError
from harkje.training.optimizers import slow_down

ADAPTER_PACE = 10  # times the pace of whole layers


class _Adapter(nn.Module):
    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, weight.shape[1]) * weight.shape[1] ** -0.5)
        self.up = nn.Parameter(torch.zeros(len(weight), rank))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down)


def unfreeze(encoder: Encoder, layers: int, rank: int, pace: float) -> None:
    stacks = (part for name, part in encoder.named_modules() if name.endswith(".layers"))
    stack = max((list(part.children()) for part in stacks), key=len)
    if layers > len(stack):
        raise HarkjeError(f"features.tuned_layers is {layers}, and the encoder has {len(stack)} layers; lower it")
    encoder.cpu().requires_grad_(False)
    for layer in stack[-layers:]:
        layer.requires_grad_(not rank)
        for linear in [part for part in layer.modules() if rank and isinstance(part, nn.Linear)]:
            parametrize.register_parametrization(linear, "weight", _Adapter(linear.weight, rank))
    for parameter in encoder.parameters():
        slow_down(parameter, pace * ADAPTER_PACE if rank else pace)


def merge_adapters(encoder: Encoder) -> None:
    """Leave an ordinary encoder, which is as fast as it was."""
    encoder.requires_grad_(False)
    for linear in [part for part in encoder.modules() if parametrize.is_parametrized(part, "weight")]:
        if isinstance(linear, nn.Linear):
            parametrize.remove_parametrizations(linear, "weight")
