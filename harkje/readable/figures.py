"""Writing spoken numbers as figures: amounts, percentages, years, times, ages and the numbers of articles."""

from collections.abc import Sequence
from typing import NamedTuple

from harkje.readable.number_words import MILLION, Number, number_words
from harkje.readable.packs import rules
from harkje.text import packs
from harkje.text.numbers import can_spell

IN_WORDS = 10  # a bare number up to this stays a word
CENTURIES = range(17, 21)  # of years that are said as two numbers
LETTERS = frozenset("abcdefgh")  # as in article 5a


class Form(NamedTuple):
    """How words[start:end] are written."""

    start: int
    end: int
    text: str


def figures(words: Sequence[str], language: str) -> list[Form]:
    """The figures among words that were said in one breath."""
    return _Figures(words, language).find() if can_spell(language) else []


class _Figures:
    def __init__(self, words: Sequence[str], language: str) -> None:
        self.words = [*words, "", "", ""]  # room to look ahead; and words[-1] is no cue for the first
        self.numbers, self.pack, self.rules = number_words(language), packs.numbers(language), rules(language)
        self.point = self.pack.marks.get(self.pack.decimal_mark)

    def find(self) -> list[Form]:
        found: list[Form] = []
        small: list[Form] = []
        start = 0
        while start < len(self.words) - 3:
            number = self._number(start)
            form = self._ordinal(start) or self._glued(start) or (number and self._figure(start, number))
            if form:
                found += self._first_of_range(form, small, found)
                found.append(form)
            elif number and number.value <= IN_WORDS:
                small = [Form(start, number.end, str(number.value))]
            start = form.end if form else number.end if number else start + 1
        return found

    def _first_of_range(self, second: Form, small: list[Form], found: list[Form]) -> list[Form]:
        """In `8 tot 12` and `16- en 17-jarigen` the first number follows the second."""
        conjunction = second.start - 1
        if self.words[conjunction] not in (self.pack.range, *packs.documents().conjunctions):
            return []
        if found and found[-1].end == conjunction and found[-1].text.isdigit():
            small = [found.pop()]
        hyphen = "-" if second.text.endswith(self.rules.glued) else ""
        return [first._replace(text=first.text + hyphen) for first in small if first.end == conjunction]

    def _number(self, start: int) -> Number | None:
        if self.words[start] in self.rules.articles and self._decimals(start + 1)[0]:
            return Number(1, start + 1)
        return self.numbers.read(self.words, start)

    def _figure(self, start: int, number: Number) -> Form | None:
        if self.words[start - 1] in self.pack.references:
            return self._reference(start, number)
        return self._time(start, number) or self._year(start, number) or self._amount(start, number)

    def _ordinal(self, start: int) -> Form | None:
        for end in (start + 2, start + 1):
            if value := self.numbers.ordinals.get(said := " ".join(self.words[start:end])):
                ending = next(filter(said.endswith, self.pack.ordinal_endings), "")
                if ending and (value > IN_WORDS or self.words[end] in self.rules.ranked):
                    return Form(start, end, f"{value}{ending}")
        return None

    def _glued(self, start: int) -> Form | None:
        word = self.words[start]
        if not word.endswith(self.rules.glued):
            return None
        ending = max(filter(word.endswith, self.rules.glued), key=len)
        number = self.numbers.read([word.removesuffix(ending)], 0)
        return Form(start, start + 1, f"{number.value}-{ending}") if number and number.value > IN_WORDS else None

    def _reference(self, start: int, number: Number) -> Form:
        text, end = str(number.value), number.end
        while self.words[end] == self.pack.marks.get(".") and (part := self.numbers.read(self.words, end + 1)):
            text, end = f"{text}.{part.value}", part.end
        if self.words[end] in self.rules.signs or self.words[end] == self.point:  # the cue was a chance
            return self._amount(start, number) or Form(start, end, text)
        return Form(start, end + 1, text + self.words[end]) if self.words[end] in LETTERS else Form(start, end, text)

    def _time(self, start: int, hour: Number) -> Form | None:
        between = self.pack.time.format(hour="", minute="").split()
        after = hour.end + len(between)
        if hour.value > 24 or self.words[hour.end : after] != between:
            return None
        minute = self.numbers.read(self.words, after)
        if not minute or not 0 < minute.value < 60 or self.words[minute.end] in self.rules.signs:
            return None
        is_time = self.words[start - 1] in self.pack.before_time or (between and minute.value >= 10)
        return Form(start, minute.end, self.rules.clock.format(hour.value, f"{minute.value:02}")) if is_time else None

    def _year(self, start: int, century: Number) -> Form | None:
        year = self.numbers.read(self.words, century.end) if century.value in CENTURIES else None
        if not year or not 10 <= year.value < 100 or self.words[year.end] in self.rules.signs:
            return None
        cue = self.words[start - 1]
        is_year = year.value % 10 or cue in self.rules.before_year or cue in self.pack.months  # not: twenty, thirty
        return Form(start, year.end, f"{century.value}{year.value}") if is_year else None

    def _amount(self, start: int, number: Number) -> Form | None:
        """Such as `150`, `3,5%`, `€ 2,5 miljoen`, `€ 12,50`, and the day in `3 maart`."""
        value, scale = number.value, ""
        decimals, end = self._decimals(number.end)
        if decimals and self._millions(end):
            scale, end = f" {self.words[end]}", end + 1
        elif (size := self._millions(end - 1)) and value % size == 0:
            is_vague = self.words[start] in self.rules.articles and self.words[end] not in self.rules.signs
            if is_vague or end == start + 1:
                return None
            value, scale = value // size, f" {self.words[end - 1]}"
        if sign := self.rules.signs.get(self.words[end], ""):
            end += 1
            is_money = sign.replace("{}", "").strip() in self.pack.currencies
            if is_money and not (decimals or scale):
                decimals, end = self._cents(end)
        is_day = self.words[end] in self.pack.months and not self.pack.ordinal_days
        is_round_word = value in (100, 1000) and end == start + 1
        if not (sign or decimals or scale or is_day) and (value <= IN_WORDS or is_round_word):
            return None
        digits = self._grouped(value) if value >= (1000 if sign else 10_000) else str(value)  # but the year 2025
        if decimals:
            digits += self.pack.decimal_mark + decimals
        return Form(start, end, (sign or "{}").format(digits + scale))

    def _grouped(self, value: int) -> str:
        grouped = f"{value:,}"
        return grouped.replace(",", ".") if self.pack.decimal_mark == "," else grouped

    def _cents(self, place: int) -> tuple[str, int]:
        """The digits of the cents after the name of a currency, and where they end."""
        cents = self.numbers.read(self.words, place)
        if not cents or not 10 <= cents.value < 100 or self.words[cents.end] in self.rules.signs:
            return "", place
        is_named = self.words[cents.end] == self.pack.cents.split("|")[-1]
        return str(cents.value), cents.end + 1 if is_named else cents.end

    def _decimals(self, place: int) -> tuple[str, int]:
        """The digits after a spoken decimal mark, and where they end."""
        digits, end = "", place + 1
        while self.words[place] == self.point and len(parts := self.numbers.parts(self.words[end])) == 1:
            if parts[0] >= (10 if digits else 100):
                break
            digits, end = digits + str(parts[0]), end + 1
        return (digits, end) if digits else ("", place)

    def _millions(self, place: int) -> int:
        """The value of a word for a million or more, which stays a word after a figure; else 0."""
        parts = self.numbers.parts(self.words[place])
        return parts[0] if len(parts) == 1 and parts[0] >= MILLION else 0
