"""Attention and linear layers for inference, arranged for the matrix instructions of x86 processors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

_QUERIES = 384  # at a time, so that their scores stay in the processor's cache


def attend(queries: Tensor, keys: Tensor, values: Tensor, scale: float) -> Tensor:
    """Unmasked attention, on batch by head by time by channel."""
    if queries.is_cuda or queries.dtype != torch.bfloat16 or torch.is_grad_enabled():
        return scaled_dot_product_attention(queries, keys, values, scale=scale)
    # torch's fused kernel uses no bf16 instructions on AMD processors; plain products do.
    queries, keys, values = (queries * scale).contiguous(), keys.mT.contiguous(), values.contiguous()
    result = torch.empty_like(queries)
    for head, key, value, out in zip(*(part.flatten(0, 1) for part in (queries, keys, values, result)), strict=True):
        for some, place in zip(head.split(_QUERIES), out.split(_QUERIES), strict=True):
            torch.mm((some @ key).softmax(-1), value, out=place)
    return result


class Int8Linear(nn.Module):
    """Weights in 8 bits with a scale for each output, and inputs likewise with a scale for each frame."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().to(torch.float32, copy=True)
        capabilities = torch.cpu.get_capabilities()
        # Without VNNI, pairs of products are summed in 16 bits, which the full range would overflow.
        levels = 127 if capabilities.get("avx512_vnni") or capabilities.get("avx_vnni") else 63
        self._scales = torch.maximum(weight.amax(1), -weight.amin(1)).clamp(min=1e-12) / levels
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._packed = torch.ops.onednn.qlinear_prepack(
            weight.div_(self._scales[:, None]).round_().to(torch.int8), None
        )
        self.bias = torch.zeros(len(weight), dtype=linear.weight.dtype) if linear.bias is None else linear.bias.detach()

    def forward(self, frames: Tensor) -> Tensor:
        scales = frames.abs().amax(-1, keepdim=True).clamp_(min=1e-12) / 126
        whole = (frames / scales).round_().to(torch.int8).view(torch.uint8).add_(128)  # signed input has no fast kernel
        product = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, frames.dtype, "none", [], ""
        )
        return torch.addcmul(self.bias, product, scales, out=product)
