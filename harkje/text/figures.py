"""Finding the figures in a sentence, and choosing by the words around each how it is said."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from harkje.text import packs
from harkje.text.numbers import can_spell, ordinal, respell
from harkje.text.readings import Readings

ROMAN = "X{0,3}(?:IX|IV|V?I{0,3})"
_ROMAN_WORD = re.compile(rf" (?=[IVX]){ROMAN}\b(?<=[IVX])")
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10}
_CONTEXT = 30  # characters before a figure in which its cue is looked for


def read_figures(text: str, language: str) -> str:
    """`text` with its figures in words. They stay as they are in a language whose numbers are not known."""
    reader = _reader(language)
    return reader.read(text) if reader else text


@cache
def _reader(language: str) -> "_Reader | None":
    return _Reader(language) if can_spell(language) else None


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"


class _Reader:
    """A figure's cue is the word or the currency sign before it."""

    def __init__(self, language: str) -> None:
        self.language, self.say = language, Readings(language)
        self.pack = pack = packs.numbers(language)
        self.currencies = {name: word for sign, word in pack.currencies.items() for name in (sign, *word.split("|"))}
        sign = _any_of(pack.currencies)
        unit = _any_of([*pack.after, *pack.hour_words, *(self.currencies.keys() - pack.currencies.keys())])
        self.figure = re.compile(  # `re` skips ahead to a \d, but not to a \d+
            rf"""(?P<figure> \d\d* (?:(?:\ \d{{3}}){{0,3}}\ 000\b)? (?:(?:[.,:/]|%?-)\d+)* )
            (?:\ (?P<fraction>{_any_of(pack.fractions)}) (?![\d/]))?
            (?:[,.](?:--?|=))?  # no cents
            (?: (?P<ordinal>{_any_of(pack.ordinal_endings)})\b
              | -?(?P<glued>{packs.any_pattern(pack.glued).pattern})\b
              | (?:\ ?(?P<scale>{_any_of(pack.scales)})\b (?:\.(?=\ (?-i:[a-z])))?)?
                (?:\ ?(?P<unit>{unit}|(?:{sign})(?!\ ?\d)) (?![\w/']|\.\w))?
            )""",
            re.IGNORECASE | re.VERBOSE,
        )
        # Searched for in a few characters, which is far quicker than making it an optional start of `figure`.
        self.lead = re.compile(
            rf"(?:(?<![\w'./-])(?P<word>[^\W\d_]+)\.? ?|(?P<sign>{sign}) ?|(?<![^ (]))(?P<minus>(?<!\w)-)?$"
        )
        self.hour_follows = re.compile(rf"(?: \S+ \d\d?[.:]\d\d)? ?(?:{_any_of(pack.hour_words)})\b", re.IGNORECASE)
        self.month_follows = re.compile(rf" (?:{_any_of(pack.months)})\b", re.IGNORECASE)

    def read(self, text: str) -> str:
        text = _ROMAN_WORD.sub(self._arabic, text)
        parts, done = [], 0
        for match in self.figure.finditer(text):
            lead = self.lead.search(text, max(done, match.start() - _CONTEXT), match.start())
            start, words = self._with_lead(match, lead) if lead else (match.start(), self._said(match, ""))
            parts += [text[done:start], words]
            done = match.end()
        return " ".join([*parts, text[done:]])

    def _arabic(self, roman: re.Match[str]) -> str:
        """A Roman numeral is one only after a word such as `artikel`."""
        before = roman.string[max(0, roman.start() - _CONTEXT) : roman.start()]
        cue = before.rpartition(" ")[2].strip("(.").lower()
        if self.pack.before.get(cue, cue) not in self.pack.references:
            return roman[0]
        values = [*map(_ROMAN_VALUES.__getitem__, roman[0][1:]), 0]
        return f" {sum(-value if value < following else value for value, following in pairwise(values))}"

    def _with_lead(self, match: re.Match[str], lead: re.Match[str]) -> tuple[int, str]:
        """Where the figure starts, with its cue if that is said differently, and the words for all of it."""
        cue, minus = (lead["word"] or lead["sign"] or "").lower(), self.pack.minus if lead["minus"] else ""
        if lead[0].isalpha() and (unit := cue + match["figure"]) in self.pack.after:  # per m2
            return lead.start(), f"{self.say.unit(unit, '1')} {self.read(match[0].removeprefix(match['figure']))}"
        if cue in self.pack.currencies:
            return lead.start(), f"{minus} {self._said(match, cue)}"
        is_short_form = lead[0].lower().startswith(f"{cue}.") or (len(cue) > 1 and lead[0].endswith(f"{cue[1:]} "))
        if cue in self.pack.before and is_short_form:
            return lead.start(), f"{self.pack.before[cue]} {minus} {self._said(match, self.pack.before[cue])}"
        return match.start(), f"{minus} {self._said(match, cue)}"

    def _said(self, match: re.Match[str], cue: str) -> str:
        say, pack = self.say, self.pack
        figure = match["figure"].replace(" ", say.thousands).replace("%", "")
        scale, unit, ending = ((match[name] or "").lower() for name in ("scale", "unit", "ordinal"))
        currency = pack.currencies.get(cue) or self.currencies.get(unit, "")
        said_unit = "" if unit in self.currencies else say.unit(unit, figure + scale)
        if match["glued"]:
            return respell(say.quantity(figure, may_be_year=True) + match["glued"].lower(), self.language)
        if cue in pack.references and len(unit) <= 1 and not (scale or currency or match["fraction"]):
            return f"{say.reference(figure)} {ending} {unit}"  # the e of article 5e is a letter
        if ending and (number := say.integer(figure)) is not None:
            return ordinal(number, self.language)
        if not (scale or currency) and self._may_be_time(match, cue) and (time := say.time(figure)):
            return time if unit in pack.hour_words else f"{time} {said_unit}"
        if currency and not (scale or match["fraction"]) and (money := say.money(figure, currency)):
            return f"{money} {said_unit}"
        is_day = cue in pack.months or self.month_follows.match(match.string, match.end("figure"))
        words = (
            (is_day and say.day(figure)) or say.date(figure) or say.quantity(figure, not (scale or unit or currency))
        )
        if match["fraction"]:
            words = pack.mixed_fraction.format(whole=words, fraction=pack.fractions[match["fraction"]])
        return f"{words} {ending} {say.unit(scale, figure)} {say.unit(currency, figure + scale)} {said_unit}"

    def _may_be_time(self, match: re.Match[str], cue: str) -> bool:
        """With a full stop it may as well be a decimal or a section, so that takes a sign before or after it."""
        return (
            ":" in match["figure"]
            or (cue in self.pack.before_time and not match["unit"])
            or bool(self.hour_follows.match(match.string, match.end("figure")))
        )
