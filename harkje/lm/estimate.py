"""Interpolated modified Kneser-Ney estimation, with the same result as KenLM's `lmplz`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.corpus import Corpus
from harkje.lm.count import count_ngrams
from harkje.lm.discount import adjusted_counts, discounts
from harkje.lm.ngram import MAX_ORDER, NEVER, START, NgramModel, Tables
from harkje.lm.trie import select


def estimate(
    text: Corpus | Iterable[Path], order: int, vocabulary: Iterable[str] | None = None, cutoffs: Sequence[int] = ()
) -> NgramModel:
    """Train a model on a corpus, or on files with a sentence on each line.

    With a `vocabulary`, the model has just those words and counts the others as `<unk>`. An n-gram is left out if it
    occurs no more often than its order's cut-off; the last cut-off also holds for the higher orders.
    """
    if not 1 <= order <= MAX_ORDER:
        raise HarkjeError(f"the order is {order}; choose one from 1 to {MAX_ORDER}")
    check_cutoffs(cutoffs, order)
    corpus = text if isinstance(text, Corpus) else Corpus.read(text)
    if vocabulary is not None:
        corpus = corpus.over(vocabulary)

    ngrams, bounds = count_ngrams(corpus, order)
    adjusted = adjusted_counts(ngrams, bounds)
    kept = np.ones(bounds[-1], bool)
    for start, cutoff in zip(bounds[2:], cutoffs[1:], strict=False):
        kept[start:] = ngrams.frequency[start:] > cutoff
    first_child = np.full(bounds[-1] + 1, bounds[-1], np.int32)
    first_child[1 : bounds[-2] + 1] = np.bincount(ngrams.context, minlength=bounds[-2]).cumsum()
    first_child[0] = 1

    # The tables hold plain probabilities until all orders are done. Below the unigrams lies the uniform distribution.
    tables = Tables(
        ngrams.word, np.ones(bounds[-1], np.float32), np.ones(bounds[-1], np.float32), first_child, ngrams.suffix
    )
    tables.log_prob[0] = 1 / (len(corpus.words) - 1)
    for (start, end), amounts in zip(pairwise(bounds), discounts(ngrams, bounds, adjusted), strict=False):
        _interpolate(tables, start, end, adjusted, kept, np.array(amounts))
    for values in (tables.log_prob, tables.backoff):
        np.log10(values, out=values)
    tables.log_prob[0] = tables.backoff[0] = 0
    tables.log_prob[1 + START] = NEVER
    model = NgramModel(corpus.words, tuple(np.diff(bounds[1:]).tolist()), tables)
    return model if kept.all() else select(model, kept)


def check_cutoffs(cutoffs: Sequence[int], order: int) -> None:
    """Rising cut-offs never drop the context or the suffix of an n-gram that stays."""
    if cutoffs and (cutoffs[0] != 0 or len(cutoffs) > order or list(cutoffs) != sorted(cutoffs)):
        raise HarkjeError(
            f"give at most {order} cut-offs that begin with 0 and never fall, such as 0 0 1; "
            "to drop rare words, fix the vocabulary"
        )


@njit(cache=True, nogil=True)
def _interpolate(
    tables: Tables, start: int, end: int, adjusted: np.ndarray, kept: np.ndarray, discount: np.ndarray
) -> None:
    """p(w | h) = (a(hw) - D(a(hw))) / sum of a(h.) + b(h) p(w | h'), where b(h) is the mass that was taken off."""
    _, probability, backoff, first_child, suffix = tables
    for context in range(start, end):
        total = taken = 0.0
        for node in range(first_child[context], first_child[context + 1]):
            total += adjusted[node]
            taken += discount[min(adjusted[node], 3)] if kept[node] else adjusted[node]
        if total:
            backoff[context] = taken / total
            for node in range(first_child[context], first_child[context + 1]):
                own = (adjusted[node] - discount[min(adjusted[node], 3)]) / total
                probability[node] = own + backoff[context] * probability[suffix[node]]
