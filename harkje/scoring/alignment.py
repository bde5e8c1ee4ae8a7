"""Which recognised word stands for which spoken word."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from harkje.scoring.errors import Errors, edits, token_words
from harkje.scoring.score import refuse_endless


class Token(NamedTuple):
    word: str  # as it is compared
    language: str
    written: str  # with its capitals and punctuation


class Pair(NamedTuple):
    said: Token | None  # None in an insertion
    heard: Token | None  # None in a deletion

    @property
    def is_right(self) -> bool:
        return bool(self.said and self.heard and self.said.word == self.heard.word)


Alignments = Mapping[str, Sequence[Pair]]  # by id


def align(
    references: Mapping[str, str], hypotheses: Mapping[str, str], languages: Collection[str]
) -> dict[str, list[Pair]]:
    """The alignments whose errors `score` counts."""
    read = cache(lambda token: _tokens(token, languages))
    refuse_endless(references, hypotheses)
    alignments = {}
    for key, reference in references.items():
        texts = reference, hypotheses.get(key, "")
        said, heard = ([word for token in text.split() for word in read(token)] for text in texts)
        blocks = edits([one.word for one in said], [one.word for one in heard]).as_opcodes()
        alignments[key] = [
            Pair(*pair)
            for block in blocks
            for pair in zip_longest(said[block.src_start : block.src_end], heard[block.dest_start : block.dest_end])
        ]
    return alignments


def sides(pairs: Sequence[Pair]) -> tuple[list[Token], list[Token]]:
    return [said for said, _ in pairs if said], [heard for _, heard in pairs if heard]


def errors_in(pairs: Sequence[Pair]) -> Errors:
    said, heard = map(len, sides(pairs))
    deletions, insertions = len(pairs) - heard, len(pairs) - said
    return Errors(said, said - deletions - sum(pair.is_right for pair in pairs), deletions, insertions)


def by_spoken_word(pairs: Sequence[Pair]) -> Iterator[tuple[int, Pair | None]]:
    """Each spoken word's pair, after the number of words inserted before it. None stands for the end."""
    inserted = 0
    for pair in pairs:
        if pair.said:
            yield inserted, pair
        inserted = 0 if pair.said else inserted + 1
    yield inserted, None


def _tokens(token: str, languages: Collection[str]) -> list[Token]:
    words, language = token_words(token, languages)
    written = token[: -len(language) - 1] if language else token
    parts = written.split("-") if len(words) > 1 else [written]
    if len(parts) != len(words):
        parts = words
    return [Token(word, language, part) for word, part in zip(words, parts, strict=True)]
