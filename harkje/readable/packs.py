"""The file of a language pack that tells how its speech is written for readers."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Annotated

from pydantic import Field

from harkje.settings import Settings
from harkje.share import pack_languages
from harkje.text.packs import read_toml
from harkje.transcript import Word

FUNCTION_WORD_SHARE = 0.12  # of running text; about 0.35 in the pack's own language


class Rules(Settings):
    """readable.toml"""

    fillers: frozenset[str] = frozenset()
    capitals: tuple[str, ...] = ()  # always written so
    digraphs: tuple[str, ...] = ()  # take a capital together
    articles: frozenset[str] = frozenset()  # look like a number, and are none
    links: frozenset[str] = frozenset()  # may stand inside a number
    signs: dict[str, Annotated[str, Field(pattern=r"^[^{}]*\{\}[^{}]*$")]] = Field(default_factory=dict)
    clock: Annotated[str, Field(pattern=r"^([^{}]*\{\}){2}[^{}]*$")] = "{}:{}"
    glued: tuple[str, ...] = ()  # follow a figure with a hyphen
    ranked: frozenset[str] = frozenset()  # have even a small ordinal before them in digits
    before_year: frozenset[str] = frozenset()
    openers: frozenset[str] = frozenset()  # conjunctions and prepositions: a line may well start with one
    binders: frozenset[str] = frozenset()  # articles and titles: a line should not end with one


@cache
def rules(language: str) -> Rules:
    return read_toml(language, "readable.toml", Rules)


def languages_of(words: Sequence[Word]) -> list[str]:
    """Each word's language. Words with none get that of the pack whose function words they use most, if any."""
    counts = Counter(word.text.lower() for word in words if not word.language)
    hits = {
        language: sum(counts[word] for word in rules(language).openers | rules(language).binders)
        for language in (sorted(pack_languages()) if counts else ())
    }
    likely = [language for language in hits if hits[language] > FUNCTION_WORD_SHARE * counts.total()]
    guess = max(likely, key=hits.__getitem__, default="")
    return [word.language or guess for word in words]
