"""What every kind of network has around its own layers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad


class SharedDropout(nn.Module):
    """Kaldi's dropout: a random scale for each channel, shared over time."""

    def __init__(self, strength: float) -> None:
        super().__init__()
        self.spread = 2 * strength

    def forward(self, frames: Tensor) -> Tensor:
        if not self.training:
            return frames
        return frames * torch.empty_like(frames[:, :1]).uniform_(1 - self.spread, 1 + self.spread)


class Classifier(nn.Module):
    """Normalises and stacks frames, passes them through `layers`, and gives log-posteriors."""

    mean: Tensor
    scale: Tensor

    def __init__(self, inputs: int, subsampling: int, width: int, layers: Sequence[nn.Module], outputs: int) -> None:
        super().__init__()
        self.subsampling = subsampling
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.first = nn.Linear(subsampling * inputs, width)
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.layers = nn.Sequential(*layers)
        self.last = nn.Linear(width, outputs)

    def forward(self, features: Tensor, keep: Tensor | None = None) -> Tensor:
        """Both are batch by time by channel. Features are masked where `keep` is 0."""
        features = torch.addcmul(-self.mean * self.scale, features, self.scale)
        if keep is not None:
            features = features * keep
        if self.subsampling > 1:  # the padding completes the last stack
            stacks = (features.shape[1] + self.subsampling - 1) // self.subsampling
            features = pad(features, (0, 0, 0, self.subsampling - 1))[:, : stacks * self.subsampling]
            features = features.reshape(features.shape[0], stacks, -1)
        return self.last(self.layers(self.norm(self.first(features)))).float().log_softmax(-1)
