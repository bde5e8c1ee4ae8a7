"""The date in a file's name, or at the top of a document."""

import re
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from harkje.share import pack_languages
from harkje.text import packs
from harkje.text.folding import fold

_YEAR, _DAY, _GAP = r"(?P<year>19[5-9]\d|20\d\d)", r"(?P<day>\d\d?)", r"[-_., ]{0,2}"
_FORMS = [
    re.compile(rf"(?<!\d){form}")
    for form in (
        rf"{_YEAR}[-_./ ](?P<month>\d\d?)[-_./ ]{_DAY}(?!\d)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?(?!\d)",  # perhaps with a time
        rf"{_DAY}(?:st|nd|rd|th|e)?{_GAP}(?P<month>[^\W\d_]{{3,12}}){_GAP}{_YEAR}(?!\d)",
        rf"(?<![^\W_])(?P<month>[^\W\d_]{{3,12}}){_GAP}{_DAY}(?:st|nd|rd|th)?[-_., ]{{1,2}}{_YEAR}(?!\d)",
        rf"{_DAY}(?P<doubt>[-_./ ])(?P<month>\d\d?)[-_./ ]{_YEAR}(?!\d)",
    )
]


class Dated(NamedTuple):
    day: date
    doubt: str = ""


def find_date(text: str) -> Dated | None:
    """The first date. Months may be named in the language of any pack; `08-05-2025` has its day first."""
    text = fold(text)
    for match in sorted((match for form in _FORMS for match in form.finditer(text)), key=re.Match.start):
        month = int(match["month"]) if match["month"].isdecimal() else _months().get(match["month"], 0)
        day = int(match["day"])
        may_be_swapped = "doubt" in match.groupdict() and day != month and day <= 12
        if may_be_swapped and month > 12:
            day, month, may_be_swapped = month, day, False
        with suppress(ValueError):
            doubt = f"{match[0]} is read with the day first" if may_be_swapped else ""
            return Dated(date(int(match["year"]), month, day), doubt)
    return None


@cache
def _months() -> dict[str, int]:
    return {
        form: number
        for language in sorted(pack_languages())
        for number, name in enumerate(packs.numbers(language).months, 1)
        for form in (name, name[:3], name[:4])
    }
