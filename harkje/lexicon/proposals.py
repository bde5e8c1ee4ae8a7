"""Proposing rows for a table of spelling variants and contractions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from harkje.lexicon.alignment import Phones
from harkje.lexicon.pairs import Pairs
from harkje.lexicon.units import MAX_WORD, without_accents
from harkje.lexicon.variants import MAX_OMITTED, MIN_LENGTH

Keys = Callable[[str], Iterable[Hashable]]

ENDING = 2  # a difference in this many last letters is mostly inflection


class Proposal(NamedTuple):
    variant: str
    canonical: str
    reason: str


def propose(text: Pairs, standard: Collection[str], lexicon: Mapping[str, Sequence[Phones]]) -> list[Proposal]:
    """Pairs for a person to judge, the most frequent variants first.

    With a `standard` word list, a variant is outside it and its canonical spelling inside. Without one, the more
    frequent spelling is taken for canonical.
    """
    words = [word for word in text.words if len(word) <= MAX_WORD]
    suspects = [word for word in words if word not in standard]
    targets = [word for word in words if word in standard or not standard]

    def sounds(word: str) -> Sequence[Phones]:
        return lexicon.get(word, ()) if len(word) >= MIN_LENGTH else ()

    # Two words are alike if they have a key in common: for each reason, a variant's keys and a canonical word's.
    likenesses: dict[str, tuple[Keys, Keys]] = {
        "marks": (_plain, _plain),
        "contraction": (_contracted, _contractions),
        "sound": (sounds, sounds),
    }
    if standard:  # without it, nearly all such pairs are two good words
        likenesses["one letter"] = _one_letter_off, _one_letter_off
    found: dict[str, Proposal] = {}
    for reason, (variant_keys, canonical_keys) in likenesses.items():
        wanted = {key for word in suspects for key in variant_keys(word)}
        index = defaultdict(list)
        for word in targets:
            for key in wanted.intersection(canonical_keys(word)):
                index[key].append(word)
        for word in suspects:
            alike = {other for key in variant_keys(word) for other in index.get(key, ())} - {word}
            best = max(sorted(alike), key=text.words.__getitem__, default="")
            if best and (standard or text.words[best] > text.words[word]):
                found.setdefault(word, Proposal(word, best, reason))
    for proposal in _two_words(text, suspects):
        found.setdefault(proposal.variant, proposal)
    return sorted(found.values(), key=lambda proposal: (-text.words[proposal.variant], proposal))


def _plain(word: str) -> list[str]:
    return [without_accents(word).replace("-", "")] if len(word) >= MIN_LENGTH else []


def _contracted(word: str) -> list[str]:
    return [word] if "'" in word[1:] and not word.endswith("'s") else []


def _contractions(word: str) -> Iterator[str]:
    """`d'rvoor` is among those of `daarvoor`."""
    lengths = range(1, MAX_OMITTED + 1)
    return (f"{word[:start]}'{word[start + n :]}" for n in lengths for start in range(1, len(word) - n))


def _one_letter_off(word: str) -> Iterator[str]:
    """For a letter before the ending that is added, left out or changed."""
    if len(word) > MIN_LENGTH:
        for place in range(len(word) - ENDING):
            yield f"{word[:place]}?{word[place + 1 :]}"
            yield f"{word[:place]}?{word[place:]}"


def _two_words(text: Pairs, suspects: Iterable[str]) -> Iterator[Proposal]:
    """`yn'e` for `yn de`: the most frequent pair whose second word ends as the contraction does."""
    endings = defaultdict(list)
    for word in text.words:
        for omitted in range(min(MAX_OMITTED + 1, len(word))):
            endings[word[omitted:]].append(word)
    for word in filter(_contracted, suspects):
        first, _, rest = word.partition("'")
        count, second = max(((text.count(first, other), other) for other in endings.get(rest, ())), default=(0, ""))
        if count > text.words[word]:
            yield Proposal(word, f"{first} {second}", "contraction")
