"""Shares the processor among windows of sound."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

import torch

from harkje.parallel import Item, Result, threaded_map

MAX_WORKERS = 4  # each holds one window's activations


def map_windows(function: Callable[[Item], Result], windows: Iterable[Item]) -> Iterator[Result]:
    """Apply a network to windows side by side: cores that share one window mostly wait for each other."""
    cores, windows = torch.get_num_threads(), iter(windows)
    first = list(islice(windows, min(cores, MAX_WORKERS)))
    workers = next(count for count in range(len(first) or 1, 0, -1) if cores % count == 0)

    def work(window: Item) -> Result:
        torch.set_num_threads(cores // workers)
        with torch.inference_mode():
            return function(window)

    try:
        yield from threaded_map(work, chain(first, windows), workers)
    finally:
        torch.set_num_threads(cores)
