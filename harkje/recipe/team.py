"""Under torchrun, the first process runs the recipe, and calls on the others for the stages that train."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_DISMISSED = -1


def is_follower() -> bool:
    return _in_team() and os.environ["RANK"] != "0"


@contextmanager
def team() -> Iterator[None]:
    if not _in_team():
        yield
        return
    from harkje.training.ranks import joined_ranks

    with joined_ranks():
        yield
        if not is_follower():
            call(_DISMISSED)


def call(number: int) -> int:
    """The first process names a stage; each process gets that number back."""
    if not _in_team():
        return number
    import torch

    torch.distributed.broadcast(message := torch.tensor(number), 0)
    return int(message)


def calls() -> Iterator[int]:
    """The stages that a follower takes part in."""
    return iter(lambda: call(0), _DISMISSED)


def _in_team() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ
