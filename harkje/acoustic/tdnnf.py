"""A factorised time-delay network (Povey et al., 2018)."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from harkje.acoustic.settings import NetworkSettings

BYPASS = 0.66
DELAYS = (1, 1, 2, 3)  # frames to each side, layer by layer; the last goes for the rest


class TdnnfLayer(nn.Module):
    """Two frames go down into a bottleneck, and two of those come up again."""

    def __init__(self, settings: NetworkSettings, delay: int) -> None:
        super().__init__()
        self.delay = delay
        self.dropout = settings.dropout
        # Both frames' projections in one product, so that only the narrow results are shifted.
        self.down = nn.Linear(settings.width, 2 * settings.bottleneck, bias=False)
        self.up = nn.Linear(2 * settings.bottleneck, settings.width)
        self.norm = nn.LayerNorm(settings.width, elementwise_affine=False)

    def forward(self, frames: Tensor) -> Tensor:
        earlier, present = self.down(frames).chunk(2, -1)
        narrow = present + pad(earlier, (0, 0, self.delay, 0))[:, : -self.delay]
        later = pad(narrow, (0, 0, 0, self.delay))[:, self.delay :]
        wide = self.norm(self.up(torch.cat([narrow, later], -1)).relu_())
        if self.training:  # Kaldi's dropout: a random scale per channel, shared over time
            wide = wide * torch.empty_like(wide[:, :1]).uniform_(1 - 2 * self.dropout, 1 + 2 * self.dropout)
        return torch.add(wide, frames, alpha=BYPASS)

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


class Tdnnf(nn.Module):
    mean: Tensor
    scale: Tensor

    def __init__(self, settings: NetworkSettings, inputs: int, outputs: int, subsampling: int) -> None:
        super().__init__()
        self.subsampling = subsampling
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.first = nn.Linear(subsampling * inputs, settings.width)
        self.norm = nn.LayerNorm(settings.width, elementwise_affine=False)
        delays = (DELAYS[min(layer, len(DELAYS) - 1)] for layer in range(settings.layers))
        self.layers = nn.Sequential(*(TdnnfLayer(settings, delay) for delay in delays))
        self.last = nn.Linear(settings.width, outputs)

    def forward(self, features: Tensor, keep: Tensor | None = None) -> Tensor:
        """Log-posteriors from features, both as batch by time by channel. Features are masked where `keep` is 0."""
        features = (features - self.mean) * self.scale
        if keep is not None:
            features = features * keep
        if self.subsampling > 1:  # stack frames; the padding completes the last stack
            stacks = (features.shape[1] + self.subsampling - 1) // self.subsampling
            features = pad(features, (0, 0, 0, self.subsampling - 1))[:, : stacks * self.subsampling]
            features = features.reshape(features.shape[0], stacks, -1)
        return self.last(self.layers(self.norm(self.first(features)))).float().log_softmax(-1)

    def constrain(self) -> None:
        for layer in self.layers:
            assert isinstance(layer, TdnnfLayer)
            layer.constrain()
