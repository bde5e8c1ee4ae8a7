"""Muon (Jordan et al., 2024): momentum whose steps are made orthogonal. torch's own needs bf16 to be fast."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from harkje.training.device import has_bf16

MOMENTUM = 0.95
_QUINTIC = (3.4445, -4.7750, 2.0315)  # five rounds of it bring all singular values near 1
_ADAM_SIZE = 0.2  # the typical size of AdamW's steps, so that both take one learning rate (Liu et al., 2025)


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                if matrix.grad is None:
                    continue
                if not (state := self.state[matrix]):
                    state["momentum"] = torch.zeros_like(matrix)
                ahead = matrix.grad.lerp(state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM)
                size = group["lr"] * _ADAM_SIZE * max(matrix.shape) ** 0.5
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(orthogonalised(ahead), alpha=size)


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = (matrix / matrix.norm().clamp(min=1e-12)).to(torch.bfloat16 if has_bf16(matrix.device) else torch.float32)
    linear, cubic, quintic = _QUINTIC
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
