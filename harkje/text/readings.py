"""The ways to say a figure: as a quantity, money, a time, a date or the number of an article.

A way that does not fit the figure gives "".
"""

import re

from harkje.text import packs
from harkje.text.numbers import MAX_DIGITS, cardinal, digits, ordinal, year

YEARS = range(1100, 2100)
_DATE = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<!\.)\d\d)|(\d{4})-(\d\d)-(\d\d)")
_TIME = re.compile(r"([01]?\d|2[0-4])[.:]([0-5]\d)(?::00)?")
_TELEPHONE = re.compile(r"0\d+-\d{5,}")
_FOREIGN_CENTS = re.compile(r"(\d+)[.,](\d\d)")


class Readings:
    def __init__(self, language: str) -> None:
        self.language = language
        self.pack = packs.numbers(language)
        self.thousands = "," if self.pack.decimal_mark == "." else "."
        group, point = re.escape(self.thousands), re.escape(self.pack.decimal_mark)
        self._amount = re.compile(rf"([1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d+)(?:{point}(\d+))?")

    def integer(self, figure: str) -> int | None:
        amount = self._amount.fullmatch(figure)
        plain = figure.replace(self.thousands, "")
        return int(plain) if amount and not amount[2] and len(plain) <= MAX_DIGITS else None

    def unit(self, written: str, figure: str) -> str:
        return self.pack.after.get(written, written).split("|")[0 if figure == "1" else -1]

    def quantity(self, figure: str, may_be_year: bool) -> str:
        """A number, a fraction or a range. This fits any figure."""
        if may_be_year and len(figure) == 4 and figure.isdigit() and int(figure) in YEARS:
            return year(int(figure), self.language)
        if amount := self._amount.fullmatch(figure):
            return f"{self._whole(amount[1])} {self._decimals(amount[2])}" if amount[2] else self._whole(amount[1])
        if figure in self.pack.fractions:
            return self.pack.fractions[figure]
        if _TELEPHONE.fullmatch(figure):
            return digits(figure.replace("-", ""), self.language)
        parts = re.split("[-/]", figure)
        if len(parts) == 1:
            return self.reference(figure)
        between = f" {self.pack.range} " if self._is_range(figure) else " "
        return between.join(self.quantity(part, may_be_year) for part in parts)

    def reference(self, figure: str) -> str:
        """Part by part, as in article 7.2.1. This fits any figure too."""
        if self.integer(figure) is not None:
            return self._whole(figure)
        marks = {**self.pack.marks, ",": "", "-": self.pack.range if self._is_range(figure) else ""}
        parts = re.split(r"(\D)", figure)
        return " ".join(self._whole(part) if part.isdigit() else marks.get(part, "") for part in parts)

    def money(self, figure: str, currency: str) -> str:
        amount = self._amount.fullmatch(figure) or _FOREIGN_CENTS.fullmatch(figure)
        if not amount or len(amount[2] or "00") != 2:
            return ""
        whole, cents = amount[1], int(amount[2] or 0)
        said_cents = cardinal(cents, self.language) if cents else ""
        if cents and whole == "0":
            return f"{said_cents} {self.unit(self.pack.cents, str(cents))}"
        return f"{self._whole(whole)} {self.unit(currency, whole)} {said_cents}"

    def time(self, figure: str) -> str:
        """A time, or a range of two."""
        times = [_TIME.fullmatch(part) for part in figure.split("-")]
        if not all(times) or len(times) > 2:
            return ""
        return f" {self.pack.range} ".join(self._clock(int(time[1]), int(time[2])) for time in times if time)

    def day(self, figure: str) -> str:
        if len(figure) > 2 or not 0 < int(figure) <= 31:
            return ""
        return (ordinal if self.pack.ordinal_days else cardinal)(int(figure), self.language)

    def date(self, figure: str) -> str:
        date = _DATE.fullmatch(figure)
        if not date:
            return ""
        day, month, in_year = map(int, date.group(1, 3, 4) if date[1] else date.group(7, 6, 5))
        if month > 12 >= day:
            day, month = month, day
        if not (0 < day <= 31 and 0 < month <= len(self.pack.months)):
            return ""
        said = {"day": self.day(str(day)), "month": self.pack.months[month - 1], "year": year(in_year, self.language)}
        return self.pack.date.format(**said)

    def _whole(self, written: str) -> str:
        plain = written.replace(self.thousands, "")
        is_code = len(plain) > MAX_DIGITS or (len(plain) > 2 and plain.startswith("0"))
        return digits(plain, self.language) if is_code else cardinal(int(plain), self.language)

    def _decimals(self, written: str) -> str:
        as_one = len(written) <= self.pack.whole_decimals and not written.startswith("0")
        words = self._whole(written) if as_one else digits(written, self.language)
        return f"{self.pack.marks.get(self.pack.decimal_mark, '')} {words}"

    def _clock(self, hour: int, minute: int) -> str:
        template = self.pack.time if minute else self.pack.whole_hour
        minutes = f"{self.pack.zero_minutes if minute < 10 else ''} {cardinal(minute, self.language)}"
        return template.format(hour=cardinal(hour, self.language), minute=minutes)

    def _is_range(self, figure: str) -> bool:
        """Two rising numbers, or two years of which the second is cut short."""
        values = figure.replace(self.thousands, "").replace(self.pack.decimal_mark, ".").split("-")
        if len(values) != 2 or not all(re.fullmatch(r"(?:0|[1-9]\d{0,14})(?:\.\d+)?", value) for value in values):
            return False
        low, high = map(float, values)
        return low < high or (int(low) in YEARS and low % 100 < high < 100)
