"""Sequences laid out as prefix trees, so that a network reads once what several of them begin with."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from operator import eq

import numpy as np
import torch
from torch import Tensor

ROW = 128  # nodes; attention costs the square of this
STEP = 32  # rows are padded to a multiple of this, since a CPU prepares its kernels anew for each shape
CONTEXT = 512  # symbols
MAX_LOGITS = 2**22  # in a batch, as long as that has `MIN_NODES`
MIN_NODES = 512
Symbols = list[int]
Network = Callable[[Tensor, Tensor], Tensor]  # from symbols and distances to logits, as `Transformer` has it


@dataclass
class _Tree:
    symbols: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)  # for each sequence, its nodes

    def distances(self, size: int) -> np.ndarray:
        distances = np.eye(size, dtype=np.int16) - 1
        for path in self.paths.values():
            depths = np.arange(len(path))
            distances[np.ix_(path, path)] = depths[:, None] - depths
        return distances


def log_probs(
    network: Network, vocabulary: int, sequences: Sequence[Symbols], context: int = CONTEXT, share: bool = True
) -> list[np.ndarray]:
    """For each sequence, the natural log-probability of each symbol after the first.

    One that is longer than `context` is read in windows that overlap by half.
    """
    half = context // 2
    starts = [range(0, max(1, len(sequence) - 1 - half), half) for sequence in sequences]
    windows = [each[start : start + 2 * half + 1] for each, own in zip(sequences, starts, strict=True) for start in own]
    scored = iter(_read(network, vocabulary, windows, share))
    return [np.concatenate([next(scored)[min(start, half) :] for start in own]) for own in starts]


@torch.inference_mode()
def _read(network: Network, vocabulary: int, sequences: Sequence[Symbols], share: bool) -> list[np.ndarray]:
    found: dict = {}
    for size, trees in _batches(_trees(sequences, share), max(MIN_NODES, MAX_LOGITS // vocabulary)):
        symbols = torch.tensor([tree.symbols + [0] * (size - len(tree.symbols)) for tree in trees])
        distances = torch.from_numpy(np.stack([tree.distances(size) for tree in trees]))
        for tree, logits in zip(trees, network(symbols, distances), strict=True):
            table = logits[: len(tree.symbols)].float().log_softmax(1)
            nodes = list(chain.from_iterable(tree.paths.values()))
            values = table[nodes, [symbol for index in tree.paths for symbol in sequences[index][1:]]].cpu().numpy()
            found |= zip(tree.paths, np.split(values, np.cumsum(list(map(len, tree.paths.values())))), strict=False)
    return [found[index] for index in range(len(sequences))]


def _trees(sequences: Sequence[Symbols], share: bool) -> list[_Tree]:
    """In sorted order, a sequence shares the most with the one just before it."""
    trees: list[_Tree] = []
    before: Symbols = []
    path: list[int] = []
    for index in sorted(range(len(sequences)), key=sequences.__getitem__):
        read = sequences[index][:-1]  # nothing follows the last symbol
        shared = sum(takewhile(bool, map(eq, before, read)))
        room = min(max(ROW, 4 * len(read)), CONTEXT)  # or a long sequence could share nothing
        if not (trees and share) or len(trees[-1].symbols) + len(read) - shared > room:
            trees.append(_Tree())
            shared = 0
        tree = trees[-1]
        path = [*path[:shared], *range(len(tree.symbols), len(tree.symbols) + len(read) - shared)]
        tree.symbols += read[shared:]
        tree.paths[index], before = path, read
    return trees


def _batches(trees: list[_Tree], nodes: int) -> Iterator[tuple[int, list[_Tree]]]:
    by_size: dict[int, list[_Tree]] = {}
    for tree in trees:
        by_size.setdefault(-(-len(tree.symbols) // STEP) * STEP, []).append(tree)
    for size, alike in by_size.items():
        count = max(1, nodes // size)
        yield from ((size, alike[first : first + count]) for first in range(0, len(alike), count))
