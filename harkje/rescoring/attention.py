"""Attention of a few tokens to many frames. On a processor, torch's own takes three times as long for this."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from harkje.jit import njit

FEW = 12  # with more queries, torch is as fast


def attend_few(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """Each is 1 by head by time by channel."""
    if not keys.is_cpu or keys.dtype != torch.bfloat16 or queries.shape[2] > FEW:
        return scaled_dot_product_attention(queries, keys, values)
    scaled = queries[0].float().contiguous() * queries.shape[3] ** -0.5
    weights = torch.from_numpy(_scores(scaled.numpy(), _bits(keys))).softmax(2)
    return torch.from_numpy(_weighted(weights.numpy(), _bits(values))).to(queries.dtype)[None]


def _bits(memory: Tensor) -> np.ndarray:
    """NumPy has no bfloat16."""
    return memory[0].view(torch.uint16).numpy()


@njit(cache=True, inline="always")
def _widened(bits: np.uint16) -> np.float32:
    return np.uint32(np.uint32(bits) << 16).view(np.float32)


@njit(cache=True, nogil=True, fastmath=True)
def _scores(queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
    heads, count, channels = queries.shape
    scores = np.empty((heads, count, keys.shape[1]), np.float32)
    for head in range(heads):
        for frame in range(keys.shape[1]):
            for query in range(count):
                total = np.float32(0)
                for channel in range(channels):
                    total += queries[head, query, channel] * _widened(keys[head, frame, channel])
                scores[head, query, frame] = total
    return scores


@njit(cache=True, nogil=True, fastmath=True)
def _weighted(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    heads, count, frames = weights.shape
    sums = np.zeros((heads, count, values.shape[2]), np.float32)
    for head in range(heads):
        for frame in range(frames):
            value = values[head, frame]
            for query in range(count):
                weight, total = weights[head, query, frame], sums[head, query]
                for channel in range(len(value)):
                    total[channel] += weight * _widened(value[channel])
    return sums
