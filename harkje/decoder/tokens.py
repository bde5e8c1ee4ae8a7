"""The hypotheses that are alive at one frame, in a hash table that keeps the best of those with the same future."""

from typing import NamedTuple

import numpy as np

from harkje.decoder.graph import NONE, TERMS
from harkje.jit import njit

# For the innermost code, which allocates nothing. Counting references to its arrays would take most of the time.
kernel = njit(cache=True, nogil=True, _nrt=False, forceinline=True)

TOKEN = np.dtype(
    [
        ("score", "f8"),
        ("base", "f8"),  # the score at the end of the previous word
        ("acoustic", "f4"),  # since then, with the bonus for
        ("sounds", "i4"),  # the frames that were not blank
        ("spelling", "f4"),  # the sum of the graph's arcs in this word
        # These four decide what can follow.
        ("node", "i4"),
        ("state", "i4"),  # of the language model
        ("unit", "i4"),  # of the last frame, which may be the blank
        ("language", "i2"),  # of the previous word
        ("kind", "i1"),  # of the node
        ("new_letter", "?"),  # `unit` is part of a spelled word, and not yet in its trail
        ("origin", "i4"),  # the lattice node at which this word began
        ("trail", "i4"),  # the last letter of a spelled word
        ("start", "i4"),  # the word's first frame; NONE between words
        ("end", "i4"),  # one past its last frame so far
        ("rival", "i4"),  # the next token in the same bucket
    ]
)
# `score` is the best of all tokens outside terms. A term is paid in advance, and must not push out what was said.
TOP = np.dtype([("count", "i8"), ("score", "f8"), ("width", "f8"), ("all_blank", "?")], align=True)
BINS = 64
WIDENING = 1.0  # after a crowded frame, offers are held to its width and this much more


class Beam(NamedTuple):
    tokens: np.ndarray
    buckets: np.ndarray  # a power of two
    top: np.ndarray  # one record
    histogram: np.ndarray  # of scores, for pruning


def new_beam(max_tokens: int, width: float) -> Beam:
    """An empty table with room for what `max_tokens` tokens offer in one frame."""
    buckets = np.full(4 << max_tokens.bit_length(), NONE, np.int32)
    return Beam(
        np.empty(16 * max_tokens + 256, TOKEN),
        buckets,
        np.array([(0, -np.inf, width, False)], TOP),
        np.empty(BINS, np.int64),
    )


@kernel
def _bucket(beam: Beam, node: int, state: int, unit: int) -> int:
    return ((node * 0x9E3779B1 + state * 0x85EBCA77 + unit * 0xC2B2AE3D) >> 15) & (len(beam.buckets) - 1)


@kernel
def place(beam: Beam, node: int, state: int, unit: int, language: int) -> int:
    """Where the token with this future is. A new one has no score yet. NONE if the table is full."""
    bucket = _bucket(beam, node, state, unit)
    index = beam.buckets[bucket]
    while index != NONE:
        token = beam.tokens[index]
        if token.node == node and token.state == state and token.unit == unit and token.language == language:
            return index
        index = token.rival
    index = beam.top[0].count
    if index == len(beam.tokens):
        return NONE
    beam.top[0].count += 1
    token = beam.tokens[index]
    token.score, token.node, token.state, token.unit, token.language = -np.inf, node, state, unit, language
    token.rival, beam.buckets[bucket] = beam.buckets[bucket], index
    return index


@kernel
def clear(beam: Beam) -> None:
    for token in beam.tokens[: beam.top[0].count]:
        beam.buckets[_bucket(beam, token.node, token.state, token.unit)] = NONE
    beam.top[0].count, beam.top[0].score = 0, -np.inf


@kernel
def prune(beam: Beam, survivors: Beam, widest: float, max_tokens: int) -> None:
    """Move about `max_tokens` tokens at most to `survivors`, with the best one first, and empty `beam`."""
    tokens, best, width = beam.tokens[: beam.top[0].count], beam.top[0].score, beam.top[0].width
    if len(tokens) > max_tokens:
        histogram = beam.histogram
        histogram[:] = 0
        for token in tokens:
            if best - token.score < width:
                histogram[min(int(max(best - token.score, 0) / width * BINS), BINS - 1)] += 1
        bins, kept = 1, histogram[0]
        while bins < BINS and kept + histogram[bins] <= max_tokens:
            bins, kept = bins + 1, kept + histogram[bins]
        width *= bins / BINS
    count = 0
    for token in tokens:
        if best - token.score < width:
            survivors.tokens[count] = token
            if token.score == best and token.kind != TERMS:
                survivors.tokens[count] = survivors.tokens[0]
                survivors.tokens[0] = token
            count += 1
    survivors.top[0].count, survivors.top[0].score = count, best
    beam.top[0].width = min(width + WIDENING, widest)
    clear(beam)
