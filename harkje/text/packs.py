"""The files of a language pack that tell how its text is read."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any

from pydantic import Field

from harkje.errors import HarkjeError
from harkje.files import read_lines, read_text
from harkje.settings import Checked, Settings, check
from harkje.share import pack_file, pack_languages
from harkje.tables import read_rows
from harkje.text.folding import fold

FILES = ("clitics.txt", "expansions.tsv", "numbers.toml", "documents.toml")


def _template(*names: str) -> Any:
    return Field(pattern=rf"^([^{{}}]|\{{({'|'.join(names)})\}})*$")


class Numbers(Settings):
    """numbers.toml. A word given as `meter|meters` has a form for one and a form for more."""

    cardinals: dict[Annotated[int, Field(ge=0)], str] = Field(default_factory=dict)  # instead of num2words
    ordinals: dict[str, str] = Field(default_factory=dict)  # what the end of a cardinal becomes
    hundreds: bool = False  # 3300 is thirty-three hundred
    respell: tuple[tuple[re.Pattern[str], str], ...] = ()
    decimal_mark: Annotated[str, Field(pattern="^[.,]$")] = ","
    whole_decimals: int = 0  # up to this many decimals are one number
    marks: dict[str, str] = Field(default_factory=dict)  # between digits
    minus: str = ""
    range: str = ""
    ordinal_endings: tuple[str, ...] = ()
    glued: tuple[re.Pattern[str], ...] = ()  # what forms one word with a number before it
    fractions: dict[str, str] = Field(default_factory=dict)
    mixed_fraction: Annotated[str, _template("whole", "fraction")] = "{whole} {fraction}"
    months: tuple[str, ...] = ()
    date: Annotated[str, _template("day", "month", "year")] = "{day} {month} {year}"
    ordinal_days: bool = False
    time: Annotated[str, _template("hour", "minute")] = "{hour} {minute}"
    whole_hour: Annotated[str, _template("hour")] = "{hour}"
    zero_minutes: str = ""  # said before a minute under ten
    hour_words: tuple[str, ...] = ()  # after a time; `time` says them itself
    before_time: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # words before the number of a part of a document
    currencies: dict[str, str] = Field(default_factory=dict)
    cents: str = ""
    scales: tuple[str, ...] = ()
    before: dict[str, str] = Field(default_factory=dict)  # short forms that are read in full only before a number
    after: dict[str, str] = Field(default_factory=dict)  # and only after one


class Documents(Settings):
    """documents.toml. Patterns are regular expressions, and ignore letter case."""

    furniture: tuple[re.Pattern[str], ...] = ()  # whole lines
    directions: tuple[re.Pattern[str], ...] = ()  # how a remark in brackets begins
    narration: tuple[re.Pattern[str], ...] = ()  # whole paragraphs
    roles: tuple[re.Pattern[str], ...] = ()  # a speaker label by itself
    titles: tuple[re.Pattern[str], ...] = ()  # begin a speaker label
    particles: tuple[str, ...] = ()  # lower-case parts of names
    conjunctions: tuple[str, ...] = ()  # follow a hyphen that stands for a word left out
    unfinished: tuple[str, ...] = ()  # no sentence ends on these
    hyphenated: tuple[str, ...] = ()  # keep their hyphen at the end of a line
    final: tuple[str, ...] = ()  # abbreviations that may end a sentence


@cache
def numbers(language: str) -> Numbers:
    return read_toml(language, "numbers.toml", Numbers)


@cache
def expansions(language: str) -> dict[str, str]:
    """Written abbreviations and signs, each with the words that are said for it."""
    path = pack_file(language, "expansions.tsv") if language else None
    table = {}
    for line, (written, *spoken) in read_rows(path) if path else ():
        if not written.startswith("#"):
            if not any(spoken):
                raise HarkjeError(f"'{written}' has no reading; add a tab and the words that are said", path, line)
            table[fold(written)] = spoken[0]
    return table


@cache
def documents() -> Documents:
    """The rules of all packs together: a document is cut into sentences before their languages are known."""
    packs = [read_toml(language, "documents.toml", Documents) for language in sorted(pack_languages())]
    return Documents(**{name: sum((getattr(pack, name) for pack in packs), ()) for name in Documents.model_fields})


@cache
def clitics() -> frozenset[str]:
    """Those of all packs, since a sentence may switch language at any word."""
    paths = filter(None, (pack_file(language, "clitics.txt") for language in pack_languages()))
    lines = (fold(line.strip()) for path in paths for _, line in read_lines(path))
    return frozenset(line for line in lines if line.startswith("'"))


def any_pattern(patterns: Iterable[re.Pattern[str]]) -> re.Pattern[str]:
    """Matches what any of them matches, in any letter case."""
    return re.compile("|".join(pattern.pattern for pattern in patterns) or "(?!)", re.IGNORECASE)


def read_toml(language: str, name: str, kind: type[Checked]) -> Checked:
    path = pack_file(language, name) if language else None
    try:
        return check(kind, tomllib.loads(read_text(path)) if path else {}, path)
    except tomllib.TOMLDecodeError as error:
        raise HarkjeError(f"this is not valid TOML; mend it: {error}", path) from None
