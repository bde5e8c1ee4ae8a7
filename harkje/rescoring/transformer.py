"""A small causal transformer that reads trees as well as lines.

All it knows of order is each symbol's distance to those before it: attention fades with distance (ALiBi; Press et al.,
2022), and each layer sees the previous symbol directly. So a sentence may be longer than any that it was trained on.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from harkje.rescoring.settings import HEAD_WIDTH


class Transformer(nn.Module):
    def __init__(self, symbols: int, layers: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.width, self.dropout = width, dropout
        self.blocks = nn.ModuleList(_Block(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, symbols)  # its weights embed the symbols too
        nn.init.normal_(self.output.weight, std=0.5 * width**-0.5)

    def forward(self, symbols: Tensor, distances: Tensor) -> Tensor:
        """Logits of the next symbol. `distances[row, i, j]` is how far j lies before i, or negative if it does not."""
        device = symbols.device
        dtype = torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float32
        slopes = torch.logspace(-5, -0.5, self.width // HEAD_WIDTH, base=2, dtype=dtype, device=device)
        reach = distances.to(dtype).masked_fill(distances < 0, torch.inf)
        bias = (reach[:, None] * -slopes[:, None, None]).flatten(0, 1)
        previous = (distances == 1).to(dtype)
        hidden = self._thinned((functional.embedding(symbols, self.output.weight) * self.width**0.5).to(dtype))
        block: Any
        for block in self.blocks:
            hidden = hidden + self._thinned(block.attend(hidden, bias, previous))
            hidden = hidden + self._thinned(block.feed_forward(hidden))
        return self.output(self._thinned(self.norm(hidden)))

    def _thinned(self, values: Tensor) -> Tensor:
        """Dropout. A CPU draws random numbers slowly, so each draw decides on eight values."""
        if not (self.training and self.dropout):
            return values
        draws = torch.empty(values.numel() // 8, dtype=torch.int64, device=values.device).random_(-(2**63), None)
        threshold = round(256 * self.dropout)
        kept = draws.view(torch.uint8).view(values.shape).to(values.dtype).ge_(threshold)
        return values * kept.mul_(256 / (256 - threshold))


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.carry = nn.Parameter(torch.linspace(0, 1, HEAD_WIDTH).repeat(width // HEAD_WIDTH))
        self.project = nn.Linear(width, 3 * width, bias=False)
        self.merge = nn.Linear(width, width, bias=False)
        widen, narrow = nn.Linear(width, 4 * width, bias=False), nn.Linear(4 * width, width, bias=False)
        self.feed_forward = nn.Sequential(nn.LayerNorm(width), widen, nn.ReLU(inplace=True), narrow)

    def attend(self, hidden: Tensor, bias: Tensor, previous: Tensor) -> Tensor:
        hidden = self.norm(hidden)
        hidden = torch.addcmul(hidden, previous @ hidden, self.carry.to(hidden.dtype))
        query, key, value = self.project(hidden).unflatten(2, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4).flatten(1, 2)
        # On a CPU, and for rows this short, plain products learn several times faster than torch's fused attention.
        heads = torch.baddbmm(bias, query, key.mT, alpha=HEAD_WIDTH**-0.5).softmax(2) @ value
        return self.merge(heads.unflatten(0, (len(hidden), -1)).transpose(1, 2).flatten(2))
