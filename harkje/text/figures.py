"""Figures as they are said where they stand: amounts, dates, times, ranges, ordinals and article numbers."""

import re
from collections.abc import Iterable
from functools import cache

from harkje.text import packs
from harkje.text.numbers import MAX_DIGITS, can_spell, cardinal, digits, ordinal, respell, year

YEARS = range(1100, 2100)
ROMAN = "X{0,3}(?:IX|IV|V?I{0,3})"
_LETTER = r"[^\W\d_]"
_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<!\.)\d\d)|(\d{4})-(\d\d)-(\d\d)")
_TIME = re.compile(r"([01]?\d|2[0-4])([.:])([0-5]\d)(?::00)?")
_TELEPHONE = re.compile(r"0\d+-\d{5,}")
_CONTEXT = 30  # characters before a figure in which its cue word is looked for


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
    def __init__(self, language: str) -> None:
        self.language = language
        self.pack = pack = packs.numbers(language)
        self.thousands = "," if pack.decimal_mark == "." else "."
        group, point = re.escape(self.thousands), re.escape(pack.decimal_mark)
        self.amount = re.compile(rf"([1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{point}(\d+))?")
        self.currencies = {name: word for sign, word in pack.currencies.items() for name in (sign, *word.split("|"))}
        self.roman = re.compile(rf"(?<= )(?=[IVX]){ROMAN}\b(?<=[IVX])")
        hour_word = _any_of(pack.hour_words)
        self.time_follows = re.compile(rf"(?: \S+ \d\d?[.:]\d\d)? ?(?:{hour_word})\b", re.IGNORECASE)
        self.month_follows = re.compile(rf" ({_any_of(pack.months)})\b", re.IGNORECASE)
        unit = _any_of([*pack.after, *pack.hour_words, *(self.currencies.keys() - pack.currencies.keys())])
        sign = _any_of(pack.currencies)
        self.figure = re.compile(
            rf"""(?P<figure>\d+(?:(?:\ \d{{3}}){{0,3}}\ 000\b)?(?:(?:[.,:/]|%?-)\d+)*)
            (?:\ (?P<fraction>{_any_of(pack.fractions)})(?![\d/]))?
            (?:[,.](?:--?|=))?  # no cents
            (?:(?P<ordinal>{_any_of(pack.ordinal_endings)})\b
              |-?(?P<glued>{packs.any_pattern(pack.glued).pattern})\b
              |(?:\ ?(?P<scale>{_any_of(pack.scales)})\b(?:\.(?=\ (?-i:[a-z])))?)?
               (?:\ ?(?P<unit>{unit}|(?:{sign})(?!\ ?\d))(?![\w/']|\.\w))?)""",
            re.IGNORECASE | re.VERBOSE,
        )
        # Anchored at its end and searched in a few characters, which is far quicker than an optional start of `figure`.
        self.lead = re.compile(
            rf"(?:(?<!\w)(?P<cue>{_LETTER}+)\.? ?|(?P<sign>{sign}) ?)(?P<minus>(?<!\w)-)?$"
            r"|(?<![^ (])(?P<bare_minus>-)$"
        )

    def read(self, text: str) -> str:
        if "I" in text or "V" in text or "X" in text:
            text = self.roman.sub(self._roman, text)
        parts, done = [], 0
        for match in self.figure.finditer(text):
            start, before = match.start(), ""
            lead = self.lead.search(text, max(done, start - _CONTEXT), start)
            cue = (lead["cue"] or lead["sign"] or "").lower() if lead else ""
            if lead and (lead["minus"] or lead["bare_minus"]):
                before = self.pack.minus
            if lead and cue in self.pack.currencies:
                start = lead.start()
            elif lead and cue in self.pack.before and lead[0][1:] == lead[0][1:].lower() and lead[0][-1] in ". ":
                start, cue = lead.start(), self.pack.before[cue]
                before = f"{cue} {before}"
            if lead and lead[0].isalpha() and (unit := cue + match["figure"]) in self.pack.after:  # per m2
                parts += [text[done : lead.start()], self._unit(unit, "1"), text[match.end("figure") : match.end()]]
            else:
                parts += [text[done:start], before, self._figure(match, cue)]
            done = match.end()
        return " ".join([*parts, text[done:]])

    def _roman(self, match: re.Match[str]) -> str:
        cue = "".join(match.string[max(0, match.start() - _CONTEXT) : match.start()].lower().split()[-1:]).strip("(.")
        if self.pack.before.get(cue, cue) not in self.pack.references:
            return match[0]
        values = [{"I": 1, "V": 5, "X": 10}[letter] for letter in match[0]]
        return str(
            sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
        )

    def _figure(self, match: re.Match[str], cue: str) -> str:
        figure = match["figure"].replace(" ", self.thousands).replace("%", "")
        scale, unit = (match["scale"] or "").lower(), (match["unit"] or "").lower()
        whole = figure.replace(self.thousands, "") if self.amount.fullmatch(figure) else ""
        if match["ordinal"] and cue not in self.pack.references and whole.isdigit() and len(whole) <= MAX_DIGITS:
            return ordinal(int(whole), self.language)
        if match["glued"]:
            return respell(self._quantity(figure, years=True) + match["glued"].lower(), self.language)
        if cue in self.pack.references and not unit and not whole.isdigit():
            return f"{self._reference(figure)} {match['fraction'] or ''} {match['ordinal'] or ''} {scale}"
        if time := self._times(figure, match, cue):
            return time if unit in self.pack.hour_words else f"{time} {self._unit(unit, figure)}"
        currency = self.pack.currencies.get(cue) or self.currencies.get(unit)
        if currency and not scale and (money := self._money(figure, currency)):
            return money if unit in self.currencies else f"{money} {self._unit(unit, figure)}"
        words = self._date(figure, match, cue) or self._quantity(
            figure, years=not (scale or unit or currency or cue in self.pack.references)
        )
        if match["fraction"]:
            words = self.pack.mixed_fraction.format(whole=words, fraction=self.pack.fractions[match["fraction"]])
        units = (scale, currency or "", "" if unit in self.currencies else unit)
        return " ".join([words, match["ordinal"] or "", *(self._unit(name, figure + scale) for name in units)])

    def _unit(self, written: str, figure: str) -> str:
        return self.pack.after.get(written, written).split("|")[0 if figure == "1" else -1]

    def _whole(self, written: str) -> str:
        spelled = len(written) > MAX_DIGITS or (len(written) > 2 and written.startswith("0"))
        return digits(written, self.language) if spelled else cardinal(int(written), self.language)

    def _quantity(self, figure: str, years: bool) -> str:
        if years and len(figure) == 4 and figure.isdigit() and int(figure) in YEARS:
            return year(int(figure), self.language)
        if amount := self.amount.fullmatch(figure):
            whole, decimals = self._whole(amount[1].replace(self.thousands, "")), amount[2]
            if not decimals:
                return whole
            as_one = len(decimals) <= self.pack.whole_decimals and not decimals.startswith("0")
            part = self._whole(decimals) if as_one else digits(decimals, self.language)
            return f"{whole} {self.pack.marks.get(self.pack.decimal_mark, '')} {part}"
        if figure in self.pack.fractions:
            return self.pack.fractions[figure]
        if _TELEPHONE.fullmatch(figure):
            return digits(figure.replace("-", ""), self.language)
        parts = re.split("[-/]", figure)
        if len(parts) == 1:
            return self._reference(figure)
        between = f" {self.pack.range} " if "/" not in figure and self._is_range(parts) else " "
        return between.join(self._quantity(part, years) for part in parts)

    def _is_range(self, parts: list[str]) -> bool:
        """Two rising numbers, or two years of which the second is cut short."""
        values = [part.replace(self.thousands, "").replace(self.pack.decimal_mark, ".") for part in parts]
        if len(values) != 2 or not all(re.fullmatch(r"(?:0|[1-9]\d{0,14})(?:\.\d+)?", value) for value in values):
            return False
        low, high = map(float, values)
        return low < high or (int(low) in YEARS and low % 100 < high < 100)

    def _reference(self, figure: str) -> str:
        parts = re.split(r"(\D)", figure)
        marks = {**self.pack.marks, ",": "", "-": self.pack.range if self._is_range(figure.split("-")) else ""}
        return " ".join(self._whole(part) if part.isdigit() else marks.get(part, "") for part in parts)

    def _money(self, figure: str, currency: str) -> str:
        amount = self.amount.fullmatch(figure) or re.fullmatch(r"(\d+)[.,](\d\d)", figure)
        if not amount or len(amount[2] or "00") != 2:
            return ""
        whole, cents = amount[1].replace(self.thousands, ""), int(amount[2] or 0)
        if cents and whole == "0":
            return f"{cardinal(cents, self.language)} {self._unit(self.pack.cents, str(cents))}"
        return f"{self._whole(whole)} {self._unit(currency, whole)} {cardinal(cents, self.language) if cents else ''}"

    def _times(self, figure: str, match: re.Match[str], cue: str) -> str:
        """A time or a range of times. With a full stop it may be a decimal or a section, so that takes a cue."""
        times = [_TIME.fullmatch(part) for part in figure.split("-")]
        if not all(times) or len(times) > 2 or match["scale"] or cue in self.pack.currencies:
            return ""
        unit = (match["unit"] or "").lower()
        cued = self.time_follows.match(match.string, match.end("figure")) or (cue in self.pack.before_time and not unit)
        if "." in figure and not cued:
            return ""
        return f" {self.pack.range} ".join(self._time(int(time[1]), int(time[3])) for time in times if time)

    def _time(self, hour: int, minute: int) -> str:
        minutes = f"{self.pack.zero_minutes if minute < 10 else ''} {cardinal(minute, self.language)}"
        return (self.pack.time if minute else self.pack.whole_hour).format(
            hour=cardinal(hour, self.language), minute=minutes
        )

    def _date(self, figure: str, match: re.Match[str], cue: str) -> str:
        say_day = ordinal if self.pack.ordinal_days else cardinal
        if len(figure) <= 2 and 0 < int(figure) <= 31:
            dated = cue in self.pack.months or self.month_follows.match(match.string, match.end("figure"))
            return say_day(int(figure), self.language) if dated else ""
        date = _DATE.fullmatch(figure)
        if not date or (date[2] == "." and len(date[4]) < 4):
            return ""
        day, month, in_year = map(int, date.group(1, 3, 4) if date[1] else date.group(7, 6, 5))
        if month > 12 >= day:
            day, month = month, day
        if not (0 < day <= 31 and 0 < month <= len(self.pack.months)):
            return ""
        month_name = self.pack.months[month - 1]
        return self.pack.date.format(
            day=say_day(day, self.language), month=month_name, year=year(in_year, self.language)
        )
