"""Counting n-grams in linear time, by induced sorting.

Take the occurrences of all n-grams in alphabetical order, and deal each to the bucket of the word before it. That puts
the occurrences of all (n + 1)-grams in alphabetical order, which is the order of a model's nodes.
"""

from typing import NamedTuple

import numpy as np

from harkje.jit import njit
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import END, START


class Ngrams(NamedTuple):
    """The n-grams of a text, numbered as the nodes of a model."""

    word: np.ndarray
    context: np.ndarray  # the node without the last word
    suffix: np.ndarray  # the node without the first word
    frequency: np.ndarray


class Occurrences(NamedTuple):
    position: np.ndarray  # in the text
    node: np.ndarray


def count_ngrams(corpus: Corpus, order: int) -> tuple[Ngrams, list[int]]:
    """The n-grams up to `order`, and the node at which each order begins, from order 0 to the end."""
    tokens, frequencies = corpus.tokens, corpus.word_counts()
    words = np.arange(len(frequencies), dtype=np.int32)
    # Room for the worst case; memory that is never written to costs nothing.
    ngrams = Ngrams(*(np.zeros(1 + len(words) + (order - 1) * len(tokens), np.int32) for _ in Ngrams._fields))
    bounds = [0, 1, 1 + len(words)]
    ngrams.word[1 : bounds[2]], ngrams.frequency[1 : bounds[2]] = words, frequencies
    buckets = np.cumsum(frequencies) - frequencies

    current = Occurrences(np.arange(1, len(tokens) + 1, dtype=np.int32), np.zeros_like(tokens))
    dealt = Occurrences(np.empty_like(tokens), np.empty_like(tokens))
    _deal(tokens, current, len(tokens), buckets.copy(), dealt)
    current, dealt = Occurrences(dealt.position, np.repeat(1 + words, frequencies)), current
    size, by_first_word = len(tokens), 1 + words
    for _ in range(1, order):
        bucket_ends = buckets.copy()
        _deal(tokens, current, size, bucket_ends, dealt)
        size, end = _collect(dealt, buckets, bucket_ends, by_first_word, ngrams, bounds[-1], current)
        bounds.append(end)
    return Ngrams(*(array[: bounds[-1]] for array in ngrams)), bounds


@njit(cache=True, nogil=True)
def _deal(tokens: np.ndarray, current: Occurrences, size: int, bucket_ends: np.ndarray, dealt: Occurrences) -> None:
    for index in range(size):
        position = current.position[index] - 1  # -1 is the text's last token, an END like that before any sentence
        word = tokens[position]
        slot = bucket_ends[word]
        bucket_ends[word] += 1
        dealt.position[slot], dealt.node[slot] = position, current.node[index]


@njit(cache=True, nogil=True)
def _collect(
    dealt: Occurrences,
    buckets: np.ndarray,
    bucket_ends: np.ndarray,
    by_first_word: np.ndarray,
    ngrams: Ngrams,
    end: int,
    current: Occurrences,
) -> tuple[int, int]:
    """Make a node, from `end` on, of each run of equal occurrences. Returns the new sizes of `current` and `ngrams`.

    `by_first_word` says where the longest n-grams so far begin for each first word, and is brought up to date.
    """
    size = 0
    for bucket in range(len(buckets)):
        if bucket == START:
            continue
        first_word = START if bucket == END else bucket  # the end of one sentence is the start of the next
        context, previous = by_first_word[first_word], -1
        by_first_word[first_word] = end
        for slot in range(buckets[bucket], bucket_ends[bucket]):
            suffix = dealt.node[slot]
            if suffix != previous:
                # The context and the suffix of an n-gram overlap in its middle words.
                while ngrams.suffix[context] != ngrams.context[suffix]:
                    context += 1
                ngrams.word[end], ngrams.context[end], ngrams.suffix[end] = ngrams.word[suffix], context, suffix
                end, previous = end + 1, suffix
            ngrams.frequency[end - 1] += 1
            if first_word != START:
                current.position[size], current.node[size] = dealt.position[slot], end - 1
                size += 1
    return size, end
