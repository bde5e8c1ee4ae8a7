"""Making a model's automaton: from its sorted n-grams, from several models, or from a part of one."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from harkje.jit import njit
from harkje.lm.blocks import extended
from harkje.lm.ngram import THREADS, NgramModel, Tables, back_off
from harkje.parallel import threaded_map

HISTORIES_AT_ONCE = 1 << 13


class Level(NamedTuple):
    """The n-grams of one order, sorted by context and then by word."""

    context: np.ndarray  # counted from the first n-gram of the order below
    word: np.ndarray


def assemble(words: list[str], levels: Sequence[Level]) -> NgramModel:
    """A model whose values are still zero. The first level has every word."""
    word = np.concatenate([[0], *(level.word for level in levels)], dtype=np.int32)
    log_prob, backoff = np.zeros((2, len(word)), np.float32)
    tables = Tables(word, log_prob, backoff, np.zeros(len(word) + 1, np.int32), np.zeros_like(word))
    model = NgramModel(words, tuple(len(level.word) for level in levels), tables)
    tables.first_child[0] = 1
    for order, level in enumerate(levels):
        _count(level.context, tables.first_child[1:][model.nodes(order)])
    np.cumsum(tables.first_child, out=tables.first_child)
    for_histories(model, partial(_link_suffixes, tables))
    return model


def for_histories(model: NgramModel, work: Callable[[int, int], None]) -> None:
    """Call `work(first, end)` for the n-grams below the highest order: on several threads, but one order at a time."""
    for order in range(1, model.order):
        nodes = model.nodes(order)
        shares = list(pairwise([*range(nodes.start, nodes.stop, HISTORIES_AT_ONCE), nodes.stop]))
        list(threaded_map(lambda share: work(*share), shares, THREADS))


@njit(cache=True, nogil=True)
def _count(values: np.ndarray, counts: np.ndarray) -> None:
    """As `np.bincount`, without its copies in 64 bits."""
    for value in values:
        counts[value] += 1


@njit(cache=True, nogil=True, _nrt=False)
def _link_suffixes(tables: Tables, first_parent: int, end: int) -> None:
    for parent in range(first_parent, end):
        for node in range(tables.first_child[parent], tables.first_child[parent + 1]):
            tables.suffix[node] = back_off(tables, tables.suffix[parent], tables.word[node])[1]


def union(models: Sequence[NgramModel]) -> tuple[NgramModel, list[np.ndarray]]:
    """A model, its values still zero, with the n-grams of all. Also returns, for each, the new ids of its words."""
    words, ids = _all_words(models)
    levels = [Level(np.zeros(len(words), np.int32), np.arange(len(words)))]
    contexts = [model.contexts() for model in models]
    places = dict(enumerate(ids))  # for each model: where its n-grams of the last order are in the new level
    for order in range(2, max(model.order for model in models) + 1):
        keys = {}
        for index, model in enumerate(models):
            if order <= model.order:
                nodes, first_context = model.nodes(order), model.nodes(order - 1).start
                context = places[index][contexts[index][nodes] - first_context]
                keys[index] = context.astype(np.int64) << 32 | ids[index][model.tables.word[nodes]]
        # The first model's keys are in order, and so a stable sort has only the others to do.
        merged = np.sort(np.concatenate(list(keys.values())), kind="stable")
        merged = merged[np.diff(merged, prepend=-1) > 0]
        levels.append(Level((merged >> 32).astype(np.int32), merged.astype(np.int32)))
        places = {index: np.searchsorted(merged, keys[index]) for index in keys if order < models[index].order}
    return assemble(words, levels), ids


def _all_words(models: Sequence[NgramModel]) -> tuple[list[str], list[np.ndarray]]:
    """The first model's words keep their ids. A recipe's models all have those same words."""
    first = models[0].words
    others = {index: model.words for index, model in enumerate(models) if model.words != first}
    words, numbers = extended(first, chain.from_iterable(others.values()))
    ids = [np.arange(len(first))] * len(models)
    for index, own in others.items():
        ids[index] = np.array([numbers[word] for word in own])
    return words, ids


def spell_out(model: NgramModel, context: np.ndarray, order: int, nodes: slice) -> np.ndarray:
    """The word ids of some n-grams of one order, a row for each."""
    columns, history = [model.tables.word[nodes]], context[nodes]
    for _ in range(1, order):
        columns.append(model.tables.word.take(history))
        history = context.take(history)
    return np.column_stack(columns[::-1])


def select(model: NgramModel, kept: np.ndarray) -> NgramModel:
    """The model with only some nodes, their values unchanged. The context and suffix of each must be among them."""
    word, log_prob, backoff, first_child, suffix = model.tables
    renumbered = np.concatenate([[0], np.cumsum(kept)], dtype=np.int32)
    first_child = renumbered[first_child[np.append(kept, True)]]
    tables = Tables(word[kept], log_prob[kept], backoff[kept], first_child, renumbered[suffix[kept]])
    counts = (int(kept[model.nodes(order)].sum()) for order in range(1, model.order + 1))
    return NgramModel(model.words, tuple(counts), tables)
