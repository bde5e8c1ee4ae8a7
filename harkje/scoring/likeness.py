"""When different words are nearly the same: the error classes of Bentum et al. (2022), section 3.1."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from harkje.lexicon.packs import MIN_PART, compound_rules, letters
from harkje.lexicon.units import MAX_WORD, without_accents
from harkje.lexicon.variants import MAX_OMITTED, MIN_LENGTH, read_variants
from harkje.scoring.errors import scoring_words
from harkje.scoring.packs import rules_of
from harkje.text.packs import expansions

Phrase = tuple[str, ...]

COMPOUND, SPELLING, ABBREVIATION, SUFFIX = "compound", "spelling", "abbreviation", "suffix"
SUPERFICIAL = (COMPOUND, SPELLING, ABBREVIATION)  # a reader would let these pass
MIN_STEM = 3
_DOUBLED = re.compile(r"(.)\1")


class Likeness:
    def __init__(self, languages: Sequence[str]) -> None:
        rules = rules_of(languages)
        self._compounds = compound_rules(languages)
        self._endings = rules.endings
        self._alike = _by_first_letter(rules.alike)
        self._alike_in_long_words = _by_first_letter(rules.alike | rules.alike_in_long_words)
        self._letters = {name: letter for code in languages for letter, name in letters(code).names.items()}
        # Two phrases are alike if the tables give them a form in common.
        self._forms: defaultdict[Phrase, set[tuple[str, Phrase]]] = defaultdict(set)
        for code in languages:
            for kind, table in (SPELLING, read_variants(code)), (ABBREVIATION, expansions(code)):
                for entry in table.items():
                    other, full = (tuple(scoring_words(text, ())) for text in entry)
                    self._forms[other].add((kind, full))
                    self._forms[full].add((kind, full))

    def kind(self, said: Phrase, heard: Phrase) -> str:
        """The class of the difference between two phrases, or "" for a plain error."""
        if said in self._forms and heard in self._forms and (shared := self._forms[said] & self._forms[heard]):
            return min(shared)[0]
        (word, *more), parts = sorted((said, heard), key=len)
        joined = "".join(parts)
        if more or max(len(word), len(joined)) > MAX_WORD:
            return ""
        if len(parts) > 1 and self._spells(word, parts):
            return ABBREVIATION
        if _contracts(word, " ".join(parts)) or _contracts(joined, word):
            return SPELLING
        if len(parts) > 1:
            return self._as_compound(word, parts)
        if self._sound_alike(word, joined):
            return SPELLING
        return SUFFIX if self._inflects(word, joined) else ""

    def _spells(self, word: str, parts: Phrase) -> bool:
        """`b z k`, `bee zet kaa` or `bz k` for `bzk`."""
        if len(word) > 2 * len(parts) + 1:
            return False
        plain = word.removesuffix("'s")
        pieces = [*parts[:-1], parts[-1].removesuffix("'s")]
        if plain == "".join(self._letters.get(piece, piece) for piece in pieces) and len(plain) == len(pieces):
            return True
        return plain == "".join(pieces) and 2 * len(pieces) > len(plain)

    def _as_compound(self, word: str, parts: Phrase) -> str:
        rules = self._compounds
        if word[-1] != parts[-1][-1] and word[0] != parts[0][0]:
            return ""
        if any(len(part) < MIN_PART and part not in rules.particles and not part.isdigit() for part in parts):
            return ""
        if parts[0] in rules.prefixes or parts[-1] in rules.suffixes:
            return ""
        readings = ["".join(parts), *(link.join(parts) for link in rules.links if len(parts) == 2)]
        if word in readings or without_accents(word) == without_accents(readings[0]):
            return COMPOUND
        return SPELLING if self._sound_alike(word, readings[0]) else ""

    def _sound_alike(self, one: str, other: str) -> bool:
        """Whether one becomes the other by swapping letters for others that spell the same sound."""
        is_long = min(len(one), len(other)) >= MIN_LENGTH
        swaps = self._alike_in_long_words if is_long else self._alike
        one, other = (f" {without_accents(word) if is_long else word} " for word in (one, other))
        waiting, seen = [(0, 0)], set()
        while waiting:
            here, there = waiting.pop()
            if here < len(one) and (here, there) not in seen:
                seen.add((here, there))
                for ours, theirs in ((one[here], one[here]), *swaps.get(one[here], ())):
                    if one.startswith(ours, here) and other.startswith(theirs, there):
                        waiting.append((here + len(ours), there + len(theirs)))
            elif (here, there) == (len(one), len(other)):
                return True
        return False

    def _inflects(self, one: str, other: str) -> bool:
        """Whether these are one stem with two different endings."""
        if one[:2] != other[:2]:
            return False
        ours, theirs = (_stems(word, self._endings) for word in (one, other))
        return any(stem == their_stem and end != their_end for stem, end in ours for their_stem, their_end in theirs)


def _by_first_letter(pairs: frozenset[tuple[str, str]]) -> dict[str, list[tuple[str, str]]]:
    swaps = defaultdict(list)
    for one, other in pairs:
        swaps[one[0]].append((one, other))
        swaps[other[0]].append((other, one))
    return dict(swaps)


def _contracts(short: str, full: str) -> bool:
    """`foar't` for `foardat`, `zo'n` for `zo een`. What a clitic such as `'t` stands for, only a pack can tell."""
    head, _, tail = short.partition("'")
    if not (head and tail and full.startswith(head) and full.endswith(tail)):
        return False
    omitted = full[len(head) : len(full) - len(tail)]
    return len(full) >= len(head + tail) and len(omitted.strip()) <= MAX_OMITTED and " " not in omitted.lstrip()


@cache
def _stems(word: str, endings: frozenset[str]) -> list[tuple[str, str]]:
    """Each way to take an ending off. Letters that double or soften before an ending are made one: `raad`, `raden`."""
    cuts = ((word.removesuffix(ending), ending) for ending in ("", *endings) if word.endswith(ending))
    stems = ((_DOUBLED.sub(r"\1", stem).replace("v", "f").replace("z", "s"), ending) for stem, ending in cuts)
    return [(stem, ending) for stem, ending in stems if len(stem) >= MIN_STEM]
