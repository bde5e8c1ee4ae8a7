"""From the phones of base lexicons to units."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from harkje.lexicon.alignment import Phones
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.packs import shared_phones
from harkje.lexicon.units import without_accents
from harkje.tags import split_tag, tag

RARE = 10  # a phone with fewer examples cannot be learned
LONG = "ː"


def rare_folded(lexicon: Mapping[str, Sequence[Phones]], language: str) -> dict[str, list[Phones]]:
    table = _folding((phones for known in lexicon.values() for phones in known), language)
    return {word: [_rewritten(phones, table) for phones in known] for word, known in lexicon.items()}


def in_units(base: Lexicon, languages: Container[str], merged: bool) -> Lexicon:
    """The entries with rare phones folded, and then each phone tagged with its language or merged with its like."""
    by_language = defaultdict(list)
    for entry in base.entries:
        by_language[split_tag(entry.word, languages)[1]].append(entry)
    converted = []
    for language, entries in by_language.items():
        table = _folding((entry.units for entry in entries), language)
        for phone, folded in table.items():
            if merged:
                table[phone] = _rewritten(folded, shared_phones(language))
            else:
                table[phone] = tuple(tag(new, language) for new in folded)
        converted += [Entry(word, _rewritten(phones, table), source) for word, phones, source in entries]
    return Lexicon(converted)


def _folding(pronunciations: Iterable[Phones], language: str) -> dict[str, Phones]:
    """What each phone becomes: itself, or a frequent neighbour if it is rare and has one."""
    counts = Counter(phone for phones in pronunciations for phone in phones)
    frequent = [phone for phone, count in counts.most_common() if count >= RARE]
    return {
        phone: next(filter(set(frequent).issuperset, _neighbours(phone, frequent, language)), (phone,))
        for phone in counts
    }


def _rewritten(phones: Phones, table: dict[str, Phones]) -> Phones:
    return tuple(new for phone in phones for new in table.get(phone, (phone,)))


def _neighbours(phone: str, frequent: Sequence[str], language: str) -> Iterator[Phones]:
    """Nearest first: the phone, its equals in the pack's map, then IPA with ever fewer marks."""
    yield (phone,)
    table = shared_phones(language)
    shared = table.get(phone, (phone,))
    yield from ((other,) for other in frequent if table.get(other, (other,)) == shared)
    yield shared
    plain = without_accents("".join(mark for mark in phone if mark == LONG or unicodedata.category(mark) != "Lm"))
    short = plain.replace(LONG, "")
    yield from ((candidate,) for candidate in (plain, short, short + LONG))
    yield tuple(short) or (phone,)
