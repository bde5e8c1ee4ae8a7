"""From the n-grams of an ARPA file, which may come in any order, to a model.

Each order is a matrix of int32 with a row for each n-gram: its word ids, then the bits of two floats, its
log-probability and its back-off weight. Once the rows are sorted they are in the order of the model's nodes.
"""

from pathlib import Path

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.backoff import log10, lower_order
from harkje.lm.ngram import NEVER, START, THREADS, NgramModel
from harkje.lm.trie import Level, assemble
from harkje.parallel import threaded_map

VALUES = 2  # columns after the words
MISSING = -1


def model_of(words: list[str], orders: list[np.ndarray], path: Path) -> NgramModel:
    """`orders` has the rows of each order, and is sorted and completed in place."""
    unlisted_words = np.setdiff1d(np.arange(len(words)), orders[0][:, 0])
    orders[0] = _with_unlisted(orders[0], unlisted_words[:, None])
    orders[::-1] = threaded_map(lambda rows: _sorted(rows, len(words)), orders[::-1], THREADS)  # the largest first
    levels = [_level(orders, order, len(words)) for order in range(len(orders), 0, -1)][::-1]
    for rows, (context, word) in zip(orders, levels, strict=True):
        if len(twins := np.flatnonzero((word[1:] == word[:-1]) & (context[1:] == context[:-1]))):
            ngram = " ".join(words[word] for word in rows[twins[0], :-VALUES])
            raise HarkjeError(f"'{ngram}' is listed twice; keep one line", path)
    model = assemble(words, levels)
    _set_values(model, orders)
    return model


def _level(orders: list[np.ndarray], order: int, vocabulary: int) -> Level:
    """A pruned model may lack the context of an n-gram. That is added to the order below."""
    rows, contexts = orders[order - 1], np.zeros(len(orders[order - 1]), np.int32)
    if order > 1:
        _find_contexts(rows, orders[order - 2], contexts)
        if len(orphans := rows[contexts == MISSING]):
            unlisted = np.unique(orphans[:, : order - 1], axis=0)
            orders[order - 2] = _sorted(_with_unlisted(orders[order - 2], unlisted), vocabulary)
            _find_contexts(rows, orders[order - 2], contexts)
    return Level(contexts, rows[:, order - 1].copy())


def _with_unlisted(rows: np.ndarray, ngrams: np.ndarray) -> np.ndarray:
    """Their log-probability is NaN until `_set_values` knows it."""
    values = np.tile(np.array([np.nan, 0], np.float32).view(np.int32), (len(ngrams), 1))
    return np.vstack([rows, np.hstack([ngrams, values])], dtype=np.int32)


def _set_values(model: NgramModel, orders: list[np.ndarray]) -> None:
    """An unlisted n-gram gets the probability that backing off gave it."""
    log_prob, backoff = model.tables.log_prob, model.tables.backoff
    for order, rows in enumerate(orders, 1):
        nodes, values = model.nodes(order), rows.view(np.float32)[:, order:]
        np.minimum(values[:, 0], 0, out=log_prob[nodes])  # IRSTLM writes some just above zero
        if order < model.order:
            backoff[nodes] = values[:, 1]
        unlisted = nodes.start + np.flatnonzero(np.isnan(log_prob[nodes]))
        if order == 1:
            log_prob[unlisted] = log_prob[1 + START] = NEVER
        elif len(unlisted):
            context = model.contexts()
            log_prob[unlisted] = backoff[context[unlisted]] + log10(lower_order(model, context, unlisted))


def _sorted(rows: np.ndarray, vocabulary: int) -> np.ndarray:
    """A radix sort, from the last word to the first. It overwrites `rows`."""
    dealt = np.empty_like(rows)
    for column in reversed(range(rows.shape[1] - VALUES)):
        _deal(rows, column, np.zeros(vocabulary + 1, np.uint32), dealt)
        rows, dealt = dealt, rows
    return rows


@njit(cache=True, nogil=True)
def _deal(rows: np.ndarray, column: int, free: np.ndarray, dealt: np.ndarray) -> None:
    """Sort by one column, and keep equal rows in order. `free` comes as zeros, and holds each word's next slot."""
    for row in range(len(rows)):
        free[rows[row, column] + 1] += 1
    for word in range(1, len(free)):
        free[word] += free[word - 1]
    for row in range(len(rows)):
        slot = free[rows[row, column]]
        free[rows[row, column]] += 1
        for each in range(rows.shape[1]):
            dealt[slot, each] = rows[row, each]


@njit(cache=True, nogil=True)
def _find_contexts(rows: np.ndarray, shorter: np.ndarray, contexts: np.ndarray) -> None:
    """For each of the sorted `rows`, the row of `shorter` that has all its words but the last, or MISSING."""
    length, row, place = shorter.shape[1] - VALUES, 0, 0
    while row < len(rows) and place < len(shorter):
        same = 0
        while same < length and shorter[place, same] == rows[row, same]:
            same += 1
        if same < length and shorter[place, same] < rows[row, same]:
            place += 1
        else:
            contexts[row] = place if same == length else MISSING
            row += 1
    contexts[row:] = MISSING
