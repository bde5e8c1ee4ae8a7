"""The processes that torchrun starts share each step: each takes one of its batches, and they add their gradients."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import Tensor, distributed, nn


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def rank_count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


@contextmanager
def joined_ranks() -> Iterator[None]:
    """Meet the other processes that torchrun started."""
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    backend = "cpu:gloo,cuda:nccl" if torch.cuda.is_available() else "gloo"
    distributed.init_process_group(backend, timeout=timedelta(days=14))  # the others wait while the first prepares data
    try:
        yield
    finally:
        distributed.destroy_process_group()


def add_over_ranks(values: Tensor) -> Tensor:
    if rank_count() > 1:
        distributed.all_reduce(values)
    return values


def add_gradients(parameters: Sequence[nn.Parameter]) -> None:
    """Also right when a process had no batch in this step, which DistributedDataParallel would wait for."""
    if rank_count() > 1:
        gradients = [torch.zeros_like(each) if each.grad is None else each.grad for each in parameters]
        total = add_over_ranks(nn.utils.parameters_to_vector(gradients))
        for parameter, part in zip(parameters, total.split([each.numel() for each in parameters]), strict=True):
            parameter.grad = part.view_as(parameter)
