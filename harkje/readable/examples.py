"""What written sentences teach: their tokens, the mark after each, and how each is written."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import regex

from harkje.text.folding import APOSTROPHES, fold
from harkje.text.normalise import plain_words

_EDGES = regex.compile(r"^[^\p{L}\p{N}€$£]+|[^\p{L}\p{M}\p{N}%]+$")
_FIGURE = re.compile(r"[€$£]? ?(\d[\d.,:]*)")
_CLOSERS = "\"'”’»)]*"


class Mark(IntEnum):
    NONE = 0
    COMMA = 1
    STOP = 2
    QUESTION = 3


PRIOR = (0.89, 0.04, 0.06, 0.01)  # of each mark, in minutes of meetings


class Token(NamedTuple):
    key: str  # what the model sees
    form: str  # as written, without punctuation
    mark: Mark


def key_of(text: str) -> str:
    """A word in lower case. Figures of one kind, such as all years or all percentages, are one word to the model."""
    figure = _FIGURE.match(text)
    if not figure:
        return fold(text)
    return ("0000" if len(figure[1]) == 4 and figure[1].isdigit() else "0") + fold(text[figure.end() :]).split(" ")[0]


def examples(sentences: Iterable[str]) -> Iterator[list[Token]]:
    """The tokens of each whole sentence. Headings, list items and unpunctuated transcripts would teach wrongly."""
    for sentence in sentences:
        last = sentence.rstrip(_CLOSERS)[-1:]
        if last not in (".", "!", "?") or sentence.isupper():
            continue
        tokens: list[Token] = []
        for piece in sentence.split():
            if more := _tokens(piece):
                tokens += more
            elif tokens and piece in "-–—,;:":
                tokens[-1] = tokens[-1]._replace(mark=Mark.COMMA)
        if tokens and not tokens[0].form[0].islower():
            tokens[-1] = tokens[-1]._replace(mark=Mark.QUESTION if last == "?" else Mark.STOP)
            yield tokens


@lru_cache(1 << 18)
def _tokens(piece: str) -> tuple[Token, ...]:
    form = _EDGES.sub("", APOSTROPHES.sub("'", piece))
    if not any(map(str.isalnum, form)):
        return ()
    words = plain_words(piece) or [fold(form)]
    if words[0] == "'" + fold(form):  # a clitic, not a quotation
        form = "'" + form
    pauses = piece.rstrip(_CLOSERS).endswith((",", ";", ":", "?", "!"))
    forms = [form] if len(words) == 1 else words
    marks = [Mark.NONE] * (len(forms) - 1) + [Mark.COMMA if pauses else Mark.NONE]
    return tuple(Token(key_of(form), form, mark) for form, mark in zip(forms, marks, strict=True))
