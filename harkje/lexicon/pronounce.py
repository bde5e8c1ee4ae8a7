"""Pronouncing any word in the units of a model."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby
from pathlib import Path

from harkje.lexicon import packs
from harkje.lexicon.alignment import Phones
from harkje.lexicon.compounds import Splitter
from harkje.lexicon.g2p import G2P
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units
from harkje.tags import tag, untag
from harkje.text.capitals import is_abbreviation
from harkje.text.folding import fold

Part = tuple[str, str]  # a folded word and its language
MAX_ABBREVIATION = 6  # letters


@dataclass
class Pronouncer:
    """Letters and pieces need nothing but the units. Phones need a base lexicon and a G2P model for each language."""

    units: Units
    base: Lexicon = field(default_factory=lambda: Lexicon([]))
    g2p: dict[str, G2P] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Pronouncer":
        units = Units.load(folder)
        if not units.phonetic:
            return cls(units)
        models = {path.name: G2P.load(path) for path in sorted((folder / "g2p").iterdir()) if path.is_dir()}
        return cls(units, Lexicon.read(folder / "base.tsv"), models)

    def save(self, folder: Path) -> None:
        self.units.save(folder)
        if self.units.phonetic:
            self.base.write(folder / "base.tsv")
            for language, model in self.g2p.items():
                model.save(folder / "g2p" / language)

    def pronounce(self, word: str, language: str) -> list[tuple[str, ...]]:
        """The pronunciations of a word as a user types it: capitals mark an abbreviation. Empty if there are none."""
        abbreviations = {fold(part) for part in word.split("-") if is_abbreviation(part)}
        languages = [language] if language in self.g2p or not self.g2p else self.g2p
        entries = self.entries([(fold(word), language) for language in languages], abbreviations)
        return list(dict.fromkeys(entry.units for entry in entries))

    def entries(self, words: Collection[Part], abbreviations: Container[str] = ()) -> list[Entry]:
        """The pronunciations of many words at once. Each word's first does not depend on `abbreviations`."""
        plans = [(word, source, parts) for word in words for source, parts in self._plans(*word, abbreviations)]
        say = self._sayer(chain.from_iterable(parts for _, _, parts in plans))
        entries = [entry for word in words for entry in self._known.get(tag(*word), ())]
        entries += [Entry(tag(*word), said, source) for word, source, parts in plans if (said := say(parts))]
        return Lexicon(entries).distinct().entries

    def _plans(self, word: str, language: str, abbreviations: Container[str]) -> Iterator[tuple[str, list[Part]]]:
        """The ways to say a word beyond the base lexicon: a source, and the parts that are said one after another."""
        names, vowels = packs.letters(language)
        pieces = [piece for piece in word.split("-") if piece]
        named = [piece for piece in pieces if len(piece) <= MAX_ABBREVIATION and names.keys() >= set(piece)]
        never_a_word = [piece for piece in named if len(piece) == 1 or vowels.isdisjoint(piece)]

        def by_letter(chosen: list[str]) -> list[Part]:
            said = (map(names.__getitem__, piece) if piece in chosen else [piece] for piece in pieces)
            return [(part, language) for part in chain.from_iterable(said)]

        if not self.units.phonetic:
            yield "spelling", [(word, language)]
        elif tag(word, language) not in self._known:
            if never_a_word:
                yield "letters", by_letter(never_a_word)
            else:
                # G2P comes first: it is right more often than the parts are, which change where they meet.
                yield "g2p" if len(pieces) == 1 else "compound", [(piece, language) for piece in pieces]
                yield "compound", [part for piece in pieces for part in self._parts(piece, language)]
        if spelled_out := never_a_word + [piece for piece in named if piece in abbreviations]:
            yield "letters", by_letter(spelled_out)

    def _parts(self, word: str, language: str) -> list[Part]:
        """A compound's parts, if base lexicons have most of it. A part that only another language has is in that."""
        parts = [word] if tag(word, language) in self._known else self._splitter.split(word)
        owners = {part: own for own in (*self.g2p, language) for part in parts if tag(part, own) in self._known}
        if len(parts) == 1 or 2 * sum(len(part) for part in parts if part in owners) < len(word):
            return [(word, language)]
        return [(part, owners.get(part, language)) for part in parts]

    def _sayer(self, parts: Iterable[Part]) -> Callable[[list[Part]], Phones]:
        """A function that pronounces a sequence of these parts. G2P gets them all now, since it works in batches."""
        if not self.units.phonetic:
            return lambda parts: self.units.symbols_of("".join(word for word, _ in parts))
        said: dict[Part, Phones] = {}
        unknown = defaultdict(list)
        for word, language in dict.fromkeys(parts):
            if known := self._known.get(tag(word, language)):
                said[word, language] = known[0].units
            elif language in self.g2p:
                unknown[language].append(word)
        for language, words in unknown.items():
            said |= {(word, language): best[0] for word, best in self.g2p[language].pronounce(words).items() if best}

        def say(parts: list[Part]) -> Phones:
            phones = chain.from_iterable(map(said.__getitem__, parts)) if said.keys() >= set(parts) else ()
            return tuple(phone for phone, _ in groupby(phones))  # a phone that ends one part and starts the next is one

        return say

    @cached_property
    def _known(self) -> dict[str, list[Entry]]:
        """A word's fullest pronunciation comes first: `ɪ k` makes a better training target for `ik` than `k`."""
        return Lexicon(sorted(self.base.entries, key=lambda entry: -len(entry.units))).by_word()

    @cached_property
    def _splitter(self) -> Splitter:
        """It knows the base lexicons only, so that no edit of the text changes a training target."""
        return Splitter({untag(token, self.g2p): 1 for token in self._known}, self.g2p)
