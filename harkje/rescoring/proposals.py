"""Between Whisper's written texts and our spoken words, and the texts that lie between two others."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from harkje.text.normalise import normalise

Words = tuple[str, ...]
Change = tuple[Words, Words]  # a stretch of a text, and what takes its place
_AROUND = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)


class Proposal:
    """A text of Whisper's. It does not hear where an excerpt ends, so only what is nearest to `expected` is kept."""

    def __init__(self, text: str, language: str, expected: Words) -> None:
        forms: list[tuple[str, str]] = []  # each spoken word, and how it was written
        for piece in text.split():
            words = normalise(piece, language)
            forms += zip(words, [piece] if len(words) == 1 else words, strict=True)
        spoken, target = [word for word, _ in forms], "".join(expected)
        kept = min(range(len(forms), -1, -1), key=lambda count: Levenshtein.distance("".join(spoken[:count]), target))
        self.words: Words = tuple(spoken[:kept])
        self._written = [written for _, written in forms[:kept]]

    def dressed(self, words: Words) -> str:
        """These words with the capitals and punctuation of this text, without which Whisper finds any text strange."""
        pieces: list[str] = []
        for same, own, other in _regions(self.words, words):
            if same:
                pieces += self._written[own]
            elif new := list(words[other]):
                if old := self._written[own]:
                    before, core, _ = _AROUND.fullmatch(old[0]).groups()  # type: ignore[union-attr]
                    new[0] = before + (new[0][:1].upper() + new[0][1:] if core[:1].isupper() else new[0])
                    new[-1] += _AROUND.fullmatch(old[-1])[3]  # type: ignore[index]
                elif pieces and own.start == len(self.words):
                    pieces[-1] = pieces[-1].rstrip(".?!")
                pieces += new
        text = " ".join(pieces).rstrip(".,?!…")  # the length is for the CTC scores to decide
        return text[:1].upper() + text[1:] if self._written and self._written[0][:1].isupper() else text


def crossings(base: Words, other: Words) -> Iterator[Words]:
    """`base`, each time with one stretch in which they differ taken from `other`; also word by word, if that can be."""
    for same, own, theirs in _regions(base, other):
        if not same:
            yield base[: own.start] + other[theirs] + base[own.stop :]
            if len(base[own]) > 1 and len(other[theirs]) > 1:
                yield (*base[: own.start], other[theirs.start], *base[own.start + 1 :])
                yield (*base[: own.stop - 1], other[theirs.stop - 1], *base[own.stop :])


def change(base: Words, other: Words) -> Change:
    """All that differs, with a word on each side."""
    start = Prefix.similarity(base, other)
    same_end = Postfix.similarity(base[start:], other[start:])
    first, last = max(start - 1, 0), min(1 - same_end, 0) or None
    return base[first:last], other[first:last]


def agreements(words: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    """For each of `words` that `other` has too, its place there."""
    blocks = Levenshtein.opcodes(words, other).as_matching_blocks()
    return {block.a + step: block.b + step for block in blocks for step in range(block.size)}


def _regions(first: Words, second: Words) -> Iterator[tuple[bool, slice, slice]]:
    """The stretches that are the same in both, and those between them."""
    a = b = 0
    for block in Levenshtein.opcodes(first, second).as_matching_blocks():
        if (a, b) != (block.a, block.b):
            yield False, slice(a, block.a), slice(b, block.b)
        a, b = block.a + block.size, block.b + block.size
        if block.size:
            yield True, slice(block.a, a), slice(block.b, b)
