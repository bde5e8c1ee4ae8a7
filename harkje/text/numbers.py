"""Whole numbers in words: by the rules of the language's pack if it has them, else by num2words."""

import re
from functools import lru_cache

from harkje.errors import HarkjeError
from harkje.share import pack_file
from harkje.text import packs

MAX_DIGITS = 15  # a longer number is said digit by digit
_OPTIONAL = re.compile(r"\[(.*?)\]")


def cardinal(number: int, language: str) -> str:
    return _spell(number, language, "cardinal")


def ordinal(number: int, language: str) -> str:
    return _spell(number, language, "ordinal")


def year(number: int, language: str) -> str:
    return _spell(number, language, "year")


def digits(written: str, language: str) -> str:
    return " ".join(cardinal(int(digit), language) for digit in written)


def respell(words: str, language: str) -> str:
    """Apply the spelling rules for joined number words."""
    for pattern, replacement in packs.numbers(language).respell:
        words = pattern.sub(replacement, words)
    return words


def can_spell(language: str) -> bool:
    if packs.numbers(language).cardinals:
        return True
    from num2words import CONVERTER_CLASSES

    return language in CONVERTER_CLASSES  # num2words itself would take `frr` for `fr`


@lru_cache(maxsize=1 << 16)
def _spell(number: int, language: str, form: str) -> str:
    spell = _by_pack if packs.numbers(language).cardinals else _by_library
    return respell(spell(number, language, form), language)


def _by_library(number: int, language: str, form: str) -> str:
    from num2words import num2words

    try:
        return str(num2words(number, lang=language, to=form))
    except (NotImplementedError, AttributeError, OverflowError, KeyError):  # many of its languages are incomplete
        return str(number) if form == "cardinal" else _by_library(number, language, "cardinal")


def _by_pack(number: int, language: str, form: str) -> str:
    pack = packs.numbers(language)
    hundreds, rest = divmod(number, 100)
    in_hundreds = (form == "year" and hundreds < 20) or (pack.hundreds and not rest)
    if in_hundreds and 10 < hundreds < 100 and hundreds % 10:
        words = _by_rule(hundreds, language) + _by_rule(100 + rest, language)
    else:
        words = _by_rule(number, language)
    if form != "ordinal":
        return words
    ending = max(filter(words.endswith, pack.ordinals), key=len, default="")
    return words.removesuffix(ending) + pack.ordinals.get(ending, "")


def _by_rule(number: int, language: str) -> str:
    """Apply the rule of the largest base that fits. It divides by the largest power of ten in that base."""
    rules = packs.numbers(language).cardinals
    base = max((base for base in rules if base <= number), default=0)
    times, rest = divmod(number, 10 ** (len(str(base)) - 1))
    words = _OPTIONAL.sub(r"\1" if rest else "", rules.get(base, ""))
    if not words or ("{times}" in words and times == number) or ("{rest}" in words and rest == number):
        raise HarkjeError(f"no rule spells {number}; add one to [cardinals]", pack_file(language, "numbers.toml"))
    for name, part in (("{times}", times), ("{rest}", rest)):
        if name in words:
            words = words.replace(name, _by_rule(part, language))
    return words
