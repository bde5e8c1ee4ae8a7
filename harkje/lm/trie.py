"""Making a model's automaton from lists of n-grams, and the other way round."""

from collections.abc import Sequence

import numpy as np

from harkje.jit import njit
from harkje.lm.ngram import NgramModel, Tables, back_off


def build(words: list[str], order: int, lists: Sequence[np.ndarray]) -> tuple[NgramModel, list[np.ndarray]]:
    """A model, its values still zero, with every word, every listed n-gram and every context of one.

    Each list is a matrix with the word ids of an n-gram in each row. Also returns the node of each row.
    """
    size = len(words)
    levels = [np.zeros(1, np.int64), np.arange(size)]  # each order's sorted keys: context * size + word
    nodes = [1 + ngrams[:, 0] for ngrams in lists]
    for column in range(1, order):
        longer = [index for index, ngrams in enumerate(lists) if ngrams.shape[1] > column]
        keys = [nodes[index].astype(np.int64) * size + lists[index][:, column] for index in longer]
        level, inverse = np.unique(np.concatenate(keys), return_inverse=True)
        ranks = inverse.astype(np.int32) + sum(map(len, levels))
        for index in longer:
            nodes[index], ranks = np.split(ranks, [len(lists[index])])
        levels.append(level)

    context, word = (part.astype(np.int32) for part in np.divmod(np.concatenate(levels), size))
    first_child = np.concatenate([[1], np.bincount(context, minlength=len(word)).cumsum()], dtype=np.int32)
    log_prob, backoff = np.zeros((2, len(word)), np.float32)
    tables = Tables(word, log_prob, backoff, first_child, np.zeros_like(word))
    _link_suffixes(tables, context, 1 + size)
    return NgramModel(words, tuple(map(len, levels[1:])), tables), nodes


@njit(cache=True, nogil=True, _nrt=False)
def _link_suffixes(tables: Tables, context: np.ndarray, first_bigram: int) -> None:
    for node in range(first_bigram, len(context)):
        tables.suffix[node] = back_off(tables, tables.suffix[context[node]], tables.word[node])[1]


def spell_out(model: NgramModel, context: np.ndarray, order: int, nodes: slice) -> np.ndarray:
    """The word ids of some n-grams of one order, a row for each."""
    columns, history = [model.tables.word[nodes]], context[nodes]
    for _ in range(1, order):
        columns.append(model.tables.word.take(history))
        history = context.take(history)
    return np.column_stack(columns[::-1])


def ngram_lists(model: NgramModel) -> list[np.ndarray]:
    """For each order, the matrix of its n-grams."""
    context = model.contexts()
    return [spell_out(model, context, order, model.nodes(order)) for order in range(1, model.order + 1)]


def select(model: NgramModel, kept: np.ndarray) -> NgramModel:
    """The model with only some nodes, their values unchanged. The context and suffix of each must be among them."""
    word, log_prob, backoff, first_child, suffix = model.tables
    renumbered = np.concatenate([[0], np.cumsum(kept)], dtype=np.int32)
    first_child = renumbered[first_child[np.append(kept, True)]]
    tables = Tables(word[kept], log_prob[kept], backoff[kept], first_child, renumbered[suffix[kept]])
    counts = (int(kept[model.nodes(order)].sum()) for order in range(1, model.order + 1))
    return NgramModel(model.words, tuple(counts), tables)
