"""The files of a language pack that tell how its words are built and pronounced."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.settings import Settings
from harkje.share import pack_file
from harkje.tables import read_rows
from harkje.text.folding import fold
from harkje.text.packs import read_toml

MIN_PART = 3  # letters, in a part of a compound


class CompoundRules(Settings):
    """compounds.toml"""

    links: frozenset[str] = frozenset()  # may follow the left part
    clashes: frozenset[str] = frozenset()  # letter pairs that take a hyphen where two parts meet
    prefixes: frozenset[str] = frozenset()  # never a left part
    suffixes: frozenset[str] = frozenset()  # never a right part
    particles: frozenset[str] = frozenset()  # seldom a part, though many words begin with them


class Letters(NamedTuple):
    names: dict[str, str]
    vowels: frozenset[str]


def compound_rules(languages: Iterable[str]) -> CompoundRules:
    """The rules of these languages together, since a compound may mix them."""
    packs = [read_toml(language, "compounds.toml", CompoundRules) for language in languages]
    names = CompoundRules.model_fields
    return CompoundRules(**{name: frozenset().union(*(getattr(pack, name) for pack in packs)) for name in names})


@cache
def letters(language: str) -> Letters:
    """letters.tsv: each letter, its name as it sounds, and `vowel` if it is one."""
    rows = [[fold(cell) for cell in cells] for cells in _rows(language, "letters.tsv")]
    return Letters({row[0]: row[1] for row in rows}, frozenset(row[0] for row in rows if "vowel" in row[2:]))


@cache
def shared_phones(language: str) -> dict[str, tuple[str, ...]]:
    """phones.tsv: what a phone is in the set that all languages share, if it is not itself."""
    return {cells[0]: tuple(cells[1].split()) for cells in _rows(language, "phones.tsv")}


@cache
def respellings(language: str) -> list[tuple[re.Pattern[str], str]]:
    """respellings.tsv: letters, and how the language that a network knows better writes their sounds."""
    rules = []
    for letters, replacement, *_ in _rows(language, "respellings.tsv"):
        try:
            re.sub(letters, replacement, "")
        except (re.error, IndexError) as error:
            raise HarkjeError(f"'{letters}' is no rule: {error}", pack_file(language, "respellings.tsv")) from None
        rules.append((re.compile(letters), replacement))
    return rules


def _rows(language: str, name: str) -> Iterator[list[str]]:
    path = pack_file(language, name) if language else None
    for line, cells in read_rows(path) if path else ():
        if not cells[0].startswith("#"):
            if len(cells) < 2 or not all(cells[:2]):
                raise HarkjeError("expected two columns; put a tab between them", path, line)
            yield cells
