"""More spellings for the words of a language with little training speech.

A network that has mostly heard Dutch writes Frisian `hûs` as `hoes`. The lexicon then needs that spelling too.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from harkje.lexicon.lexicon import Entry
from harkje.lexicon.packs import respellings
from harkje.lexicon.units import Units
from harkje.tags import split_tag

MAX_SPELLINGS = 32  # of a word; beyond it, further rules are passed over


def respelled(tokens: Iterable[str], languages: Sequence[str], units: Units) -> Iterator[Entry]:
    """Entries for those tokens that are in one of `languages`. Phones get none."""
    for token in tokens:
        word, language = split_tag(token, languages)
        for spelling in sorted(_spellings(word, respellings(language))):
            if spelling != word and (symbols := units.symbols_of(spelling)):
                yield Entry(token, symbols, "respelling")


def _spellings(word: str, rules: Iterable[tuple[re.Pattern[str], str]]) -> set[str]:
    """With each rule applied or not, since the network knows some of the language's own spelling."""
    spellings = {word}
    for letters, replacement in rules:
        if 2 * len(spellings) <= MAX_SPELLINGS:
            spellings |= {letters.sub(replacement, spelling) for spelling in spellings}
    return spellings
