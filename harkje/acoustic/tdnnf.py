"""A factorised time-delay network (Povey et al., 2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from harkje.acoustic.layers import SharedDropout
from harkje.acoustic.settings import NetworkSettings

BYPASS = 0.66
DELAYS = (1, 1, 2, 3)  # frames to each side, layer by layer; the last goes for the rest


class TdnnfLayer(nn.Module):
    """Two frames go down into a bottleneck, and two of those come up again."""

    def __init__(self, settings: NetworkSettings, delay: int) -> None:
        super().__init__()
        self.delay = delay
        self.dropout = SharedDropout(settings.dropout)
        # Both frames' projections in one product, so that only the narrow results are shifted.
        self.down = nn.Linear(settings.width, 2 * settings.bottleneck, bias=False)
        self.up = nn.Linear(2 * settings.bottleneck, settings.width)
        self.norm = nn.LayerNorm(settings.width, elementwise_affine=False)

    def forward(self, frames: Tensor) -> Tensor:
        earlier, present = self.down(frames).chunk(2, -1)
        narrow = present + pad(earlier, (0, 0, self.delay, 0))[:, : -self.delay]
        later = pad(narrow, (0, 0, 0, self.delay))[:, self.delay :]
        wide = self.norm(self.up(torch.cat([narrow, later], -1)).relu_())
        return torch.add(self.dropout(wide), frames, alpha=BYPASS)

    def factor(self) -> Tensor:
        """The matrix from both frames to the bottleneck."""
        return torch.cat(self.down.weight.chunk(2), 1)

    @torch.no_grad()
    def constrain(self) -> None:
        """Step towards a semi-orthogonal factor M of any scale a: M -= (MM' - a²I) M / 2a² (their section 2.3)."""
        factor = self.factor()
        product = factor @ factor.T
        scale = product.square().sum() / product.trace()
        factor = factor - (product @ factor / scale - factor) / 2
        self.down.weight.copy_(torch.cat(factor.chunk(2, 1)))


def tdnnf_layers(settings: NetworkSettings) -> list[nn.Module]:
    return [TdnnfLayer(settings, DELAYS[min(layer, len(DELAYS) - 1)]) for layer in range(settings.layers)]
