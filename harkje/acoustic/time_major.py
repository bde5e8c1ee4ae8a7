"""Keeps a pretrained model's activations in memory as time by channel.

The transformer wants them that way, and so a convolution is one matrix product. `Conv1d` and `GroupNorm` would copy
everything to channel by time, and back. The results are the same.
"""

from torch import Tensor, nn
from torch.nn.functional import batch_norm, pad


class _Conv(nn.Module):
    def __init__(self, conv: nn.Conv1d) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding = conv.kernel_size, conv.stride, int(conv.padding[0])
        self.product = nn.Linear(conv.in_channels * conv.kernel_size[0], conv.out_channels, device="meta")
        self.product.weight = nn.Parameter(conv.weight.detach().transpose(1, 2).flatten(1), requires_grad=False)
        self.product.bias = conv.bias  # type: ignore[assignment]

    def forward(self, frames: Tensor) -> Tensor:
        frames = frames.transpose(1, 2)
        if self.padding:
            frames = pad(frames, (0, 0, self.padding, self.padding))
        channels = frames.shape[2]
        patches = frames.flatten(1).unfold(1, self.kernel_size[0] * channels, self.stride[0] * channels)
        return self.product(patches.contiguous()).transpose(1, 2)


class _ChannelNorm(nn.Module):
    """A `GroupNorm` with a group for each channel, for one recording at a time."""

    def __init__(self, norm: nn.GroupNorm) -> None:
        super().__init__()
        self.weight, self.bias, self.eps = norm.weight, norm.bias, norm.eps

    def forward(self, frames: Tensor) -> Tensor:
        (recording,) = frames
        return batch_norm(recording.T, None, None, self.weight, self.bias, training=True, eps=self.eps).T[None]


def make_time_major(model: nn.Module) -> None:
    for name, part in list(model.named_modules()):
        if type(part) is nn.Conv1d and _is_plain(part):
            model.set_submodule(name, _Conv(part))
        elif type(part) is nn.GroupNorm and part.num_groups == part.num_channels:
            model.set_submodule(name, _ChannelNorm(part))


def _is_plain(conv: nn.Conv1d) -> bool:
    return (conv.groups, conv.dilation, conv.padding_mode) == (1, (1,), "zeros") and not isinstance(conv.padding, str)
