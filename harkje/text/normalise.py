"""The one normaliser: written text in, spoken-form words out."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import TypeVar

import regex

from harkje.share import pack_languages
from harkje.text import packs
from harkje.text.figures import ROMAN, read_figures
from harkje.text.folding import APOSTROPHES, fold

Value = TypeVar("Value")

MAX_REMEMBERED = 1 << 20
_WORD = regex.compile(r"'?[\p{L}\p{N}][\p{L}\p{M}\p{N}]*+(?:['-][\p{L}\p{N}][\p{L}\p{M}\p{N}]*+)*+")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060\ufeff™®]")
_DASH = re.compile("[‐‑−]|(?<=\\d)–(?=\\d)")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_FOOTNOTE_MARK = re.compile(r"(?<![m\d])[⁰¹²³⁴-⁹]+|(?<=[^\W\d]{2}m)[⁰¹²³⁴-⁹]+|(?<=\d)[⁰¹²³⁴-⁹]+")
_FIGURE = re.compile(rf"\d|^\W*(?=[IVX]){ROMAN}\W*$")
_ADDRESS = re.compile(r"(?:www\.|[\w.-]+@)[\w.-]+\w|[\w-]{3,}\.(?:[a-z]{2}|com|org|net|frl)\b")
_COMMON_PIECE = re.compile("([A-Za-z][a-zà-öø-ÿ]+)[,.;:?!]?")  # a short cut for most pieces
_EDGES = "\"'“”„‘’«»()[]{}<>*_,;:!?…"


def normalise(text: str, language: str) -> list[str]:
    """The words of `text` as they are said in `language`. Clitics and hyphenated words stay whole."""
    words = plain_words(text)
    if words is None:
        text = " ".join(map(_tidied.__getitem__, text.split()))
        words = list(chain.from_iterable(map(_spoken(language).__getitem__, read_figures(text, language).split())))
    return words


def plain_words(text: str) -> list[str] | None:
    """The words of a text that is read alike in every language; None if it has figures, signs or abbreviations."""
    try:
        return list(chain.from_iterable(map(_plain.__getitem__, text.split())))  # type: ignore[arg-type]
    except TypeError:
        return None


def telling_words(text: str) -> list[str]:
    """The words that show the language of `text` before it is read: all but its figures, signs and abbreviations."""
    return list(chain.from_iterable(filter(None, map(_plain.__getitem__, text.split()))))


class _Memo(dict[str, Value]):
    """Remembers a function's results for the pieces between spaces; `map` reads a dict at the speed of C."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self.function = function

    def __missing__(self, piece: str) -> Value:
        if len(self) >= MAX_REMEMBERED:
            self.clear()
        value = self[piece] = self.function(piece)
        return value


def _tidy(piece: str) -> str:
    """Undo typography: ligatures, soft hyphens, raised figures, kinds of dash."""
    if piece.isascii():
        return piece
    piece = _FOOTNOTE_MARK.sub("", _DASH.sub("-", _INVISIBLE.sub("", APOSTROPHES.sub("'", piece))))
    return unicodedata.normalize("NFKC", _VULGAR_FRACTION.sub(r" \g<0>", piece)).replace("⁄", "/").strip()


def _words(piece: str) -> tuple[str, ...]:
    """An apostrophe before a word is a quotation mark, unless the word is a clitic or begins with one."""
    clitics = packs.clitics()
    words = _WORD.findall(fold(piece))
    return tuple(
        word if word in clitics or word[: word.find("-") + 1] in clitics else word.lstrip("'") for word in words
    )


def _expand(piece: str, language: str) -> str:
    """Write out an abbreviation, and the signs inside a piece."""
    table = packs.expansions(language)
    core = piece.rstrip(".").strip(_EDGES) + "." * piece.endswith(".")
    if core[1:] == core[1:].lower():  # `B.V.` is a company, and `b.v.` is not
        for written in (core.lower(), core.lower().removesuffix(".")):
            if written in table:
                return table[written]
    if len(core) < 100 and _ADDRESS.fullmatch(core.rstrip(".")):
        piece = core.rstrip(".").replace(".", f" {packs.numbers(language).marks.get('.', '')} ")
    return piece.translate(_signs(language))


@cache
def _signs(language: str) -> dict[int, str]:
    table = packs.expansions(language)
    return {ord(sign): f" {table[sign]} " for sign in table if len(sign) == 1 and not sign.isalnum()}


@cache
def _spoken(language: str) -> _Memo[tuple[str, ...]]:
    return _Memo(lambda piece: _words(_expand(piece, language)))


@cache
def _languages() -> set[str]:
    return pack_languages()


@cache
def _short_forms() -> set[str]:
    return {written.rstrip(".") for language in _languages() for written in packs.expansions(language)}


def _plain_piece(piece: str) -> tuple[str, ...] | None:
    if (common := _COMMON_PIECE.fullmatch(piece)) and (word := common[1].lower()) not in _short_forms():
        return (word,)
    piece = _tidy(piece)
    if _FIGURE.search(piece) or any(_expand(piece, language) != piece for language in _languages()):
        return None
    return _words(piece)


_tidied = _Memo(_tidy)
_plain = _Memo(_plain_piece)
