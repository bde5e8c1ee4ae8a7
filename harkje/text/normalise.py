"""The one normaliser: written text in, spoken-form words out."""

import re
import unicodedata
from functools import cache

from harkje.files import read_lines
from harkje.share import pack_file, pack_languages

_APOSTROPHES = re.compile("[’‘ʼ`´′]")
_WORD = re.compile(r"'?[^\W_]+(?:['-][^\W_]+)*")


def fold(text: str) -> str:
    """One spelling for what is the same word: NFC, lower case, plain apostrophes."""
    return (
        text.lower()
        if text.isascii() and "`" not in text
        else _APOSTROPHES.sub("'", unicodedata.normalize("NFC", text.lower()))
    )


def normalise(text: str, language: str) -> list[str]:
    """The words of `text` as they are said in `language`."""
    clitics = _clitics()
    return [w if w in clitics or w[:3] in clitics else w.lstrip("'") for w in _WORD.findall(fold(text))]


@cache
def _clitics() -> frozenset[str]:
    paths = filter(None, (pack_file(language, "clitics.txt") for language in pack_languages()))
    return frozenset(line for path in paths for _, line in read_lines(path))
