"""What the language packs know about errors."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from harkje.scoring.alignment import Alignments
from harkje.settings import Settings
from harkje.share import pack_languages
from harkje.text.packs import read_toml

_Letters = Annotated[str, Field(min_length=1)]


class Rules(Settings):
    """scoring.toml. In a pair of spellings, a space stands for the edge of the word."""

    alike: frozenset[tuple[_Letters, _Letters]] = frozenset()  # two ways to spell the same sound
    alike_in_long_words: frozenset[tuple[_Letters, _Letters]] = frozenset()  # in a short one they make another word
    endings: frozenset[_Letters] = frozenset()  # of inflection
    fillers: frozenset[str] = frozenset()
    markers: frozenset[str] = frozenset()  # words that fill a gap when they begin a sentence
    negations: frozenset[str] = frozenset()
    function_words: frozenset[str] = frozenset()


def rules_of(languages: Iterable[str]) -> Rules:
    packs = [read_toml(language, "scoring.toml", Rules) for language in languages]
    return Rules(**{name: frozenset().union(*(getattr(pack, name) for pack in packs)) for name in Rules.model_fields})


def packs_for(alignments: Alignments) -> list[str]:
    """The packs that apply, so that `fine` for `vine` is no Frisian spelling. Tags tell, or else function words."""
    tokens = Counter(token for pairs in alignments.values() for pair in pairs for token in pair if token)
    known = {language: rules_of([language]).function_words for language in sorted(pack_languages())}
    tags = {token.language for token in tokens}
    counts = {code: sum(n for token, n in tokens.items() if token.word in words) for code, words in known.items()}
    # A few words rule out no language.
    return [code for code, count in counts.items() if code in tags or 3 * (count + 10) >= max(counts.values())]
