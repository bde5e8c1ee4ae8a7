"""Sharing the machine: how many may ask at once, and the threads that do their work."""

import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch
from starlette.exceptions import HTTPException

CORES = torch.get_num_threads()


class Places:
    """A number of places, with a refusal in place of a wait. For the event loop's thread."""

    def __init__(self, count: int, what: str) -> None:
        self._count, self._what, self.taken = count, what, 0

    @contextmanager
    def one(self, others: int = 0) -> Iterator[None]:
        """`others` are taken without this."""
        if self.taken + others >= self._count:
            raise HTTPException(429, f"the server takes {self._count} {self._what} at a time; try again later")
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1


def use_cores(count: int) -> None:
    """For this thread's networks. A new thread starts with whatever number any other thread set last."""
    if torch.get_num_threads() != count:
        torch.set_num_threads(count)


def lane(niceness: int = 0) -> ThreadPoolExecutor:
    """One thread, for work that is done in turn. A nicer one gives way to the others."""

    def start() -> None:
        use_cores(CORES)
        if niceness and sys.platform == "linux":  # elsewhere this would go for the whole process
            thread = threading.get_native_id()
            os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + niceness)

    return ThreadPoolExecutor(1, initializer=start)
