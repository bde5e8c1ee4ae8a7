"""A conformer (Gulati et al., 2020) that hears a bounded stretch: its convolutions are causal, its attention local."""

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, pad, silu

from harkje.acoustic.layers import SharedDropout
from harkje.acoustic.settings import NetworkSettings

LOOK_BACK = 48  # frames, for each layer's attention
KERNEL = 15


class LocalAttention(nn.Module):
    """Works in blocks, so that its cost grows with the length and not its square. Scores fade with distance (ALiBi)."""

    bias: Tensor

    def __init__(self, width: int, heads: int, look_ahead: int) -> None:
        super().__init__()
        self.heads, self.look_ahead = heads, look_ahead
        self.project, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        distance = torch.arange(-LOOK_BACK, LOOK_BACK + look_ahead) - torch.arange(LOOK_BACK)[:, None]
        bias = -torch.logspace(-6, -1, heads, base=2)[:, None, None] * distance.abs()
        outside = (distance < -LOOK_BACK) | (distance > look_ahead)
        self.register_buffer("bias", bias.masked_fill(outside, -1e4)[:, None], persistent=False)

    def forward(self, frames: Tensor) -> Tensor:
        rows, length, width = frames.shape
        # Indices, not slices: the ONNX exporter takes minutes to reason about the lengths of those.
        times = torch.arange(length, device=frames.device)
        heard = times[::LOOK_BACK, None] + torch.arange(self.bias.shape[-1], device=frames.device)
        padded = pad(self.project(frames), (0, 0, LOOK_BACK, 2 * LOOK_BACK))
        blocks = padded.index_select(1, heard.flatten()).view(rows, *heard.shape, 3, self.heads, width // self.heads)
        queries, keys, values = blocks.permute(3, 0, 4, 1, 2, 5)
        scores = (queries[:, :, :, LOOK_BACK : 2 * LOOK_BACK] * (width // self.heads) ** -0.5) @ keys.mT
        heads = (scores + self.bias.to(scores.dtype)).softmax(-1) @ values
        return self.merge(heads.permute(0, 2, 3, 1, 4).reshape(rows, -1, width).index_select(1, times))


class Convolution(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.norm, self.merge = nn.Linear(width, 2 * width), nn.LayerNorm(width), nn.Linear(width, width)
        self.depthwise = nn.Conv2d(width, width, (KERNEL, 1), groups=width)  # only in two dimensions is it fast

    def forward(self, frames: Tensor) -> Tensor:
        gated = pad(glu(self.gate(frames)), (0, 0, KERNEL - 1, 0))
        filtered = self.depthwise(gated[:, :, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, :, 0]
        return self.merge(silu(self.norm(filtered)))


class ConformerLayer(nn.Module):
    def __init__(self, settings: NetworkSettings, look_ahead: int) -> None:
        super().__init__()
        width = settings.width
        before, after = (
            nn.Sequential(nn.Linear(width, 4 * width), nn.SiLU(), nn.Linear(4 * width, width)) for _ in range(2)
        )
        parts = (before, LocalAttention(width, settings.heads, look_ahead), Convolution(width), after)
        self.parts = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), part, SharedDropout(settings.dropout)) for part in parts
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, frames: Tensor) -> Tensor:
        for part, weight in zip(self.parts, (0.5, 1, 1, 0.5), strict=True):
            frames = torch.add(frames, part(frames), alpha=weight)
        return self.norm(frames)


def conformer_layers(settings: NetworkSettings, frame_shift: float) -> list[nn.Module]:
    """Layers that share the look-ahead among them."""
    frames = int(settings.look_ahead / frame_shift + 1e-6) - 1  # a frame holds a shift of the future itself
    shares = ((frames + settings.layers - 1 - layer) // settings.layers for layer in range(settings.layers))
    return [ConformerLayer(settings, min(share, LOOK_BACK)) for share in shares]
