"""The inventory of an acoustic model's outputs, and how words are spelled in it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import model_validator

from harkje.files import read_json, write_json
from harkje.lexicon.settings import UnitKind
from harkje.settings import Settings, check

BLANK = "<blk>"
BOUNDARY = "|"
WORD_START = "▁"
MAX_WORD = 100  # letters
SILENT_MARKS = "'’-."
# What stands in for a letter that an inventory lacks, where Unicode has no decomposition to say so.
NEAR_LETTERS = {
    "ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i",
    "c": "k", "q": "k", "x": "ks", "y": "i",
}  # fmt: skip


def is_special(symbol: str) -> bool:
    """Whether this is a mark such as `<unk>` or `[noise]`, which spells nothing."""
    return len(symbol) > 2 and symbol[0] + symbol[-1] in ("<>", "[]")


def without_accents(text: str) -> str:
    return "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))


def within_alphabet(word: str, alphabet: frozenset[str]) -> str | None:
    """The word in these letters alone, or None: no letter is ever dropped.

    A letter outside the alphabet loses its accent, or else gives way to a near letter. Silent marks are left out.
    """
    if len(word) > MAX_WORD:
        return None
    if alphabet.issuperset(word):
        return word or None
    letters = []
    for letter in unicodedata.normalize("NFC", word.lower()):
        plain = without_accents(letter)
        choices = (letter, plain, NEAR_LETTERS.get(plain, plain), "" if letter in SILENT_MARKS else letter)
        letters.append(next((choice for choice in choices if alphabet.issuperset(choice)), letter))
    spelling = "".join(letters)
    return spelling if spelling and alphabet.issuperset(spelling) else None


@dataclass(frozen=True)
class Units:
    symbols: tuple[str, ...]
    blank: int
    boundary: int | None  # the unit between words; pieces have none, and start words with `▁` instead
    kind: UnitKind
    scores: tuple[float, ...] = ()  # the pieces' log probabilities; without them, the fewest pieces win

    @classmethod
    def of(cls, symbols: Iterable[str], kind: UnitKind) -> "Units":
        """An inventory of letters or phones."""
        return cls((BLANK, BOUNDARY, *sorted(symbols)), 0, 1, kind)

    @classmethod
    def foreign(cls, symbols: Sequence[str], blank: int, boundary: int | None) -> "Units":
        """The vocabulary of a finished CTC model, in any letter case."""
        in_pieces = boundary is None and any(symbol.startswith(WORD_START) for symbol in symbols)
        return cls(tuple(symbols), blank, boundary, "pieces" if in_pieces else "letters")

    @classmethod
    def load(cls, folder: Path) -> "Units":
        path = folder / "units.json"
        stored = check(_Stored, read_json(path), path)
        return cls(stored.symbols, stored.blank, stored.boundary, stored.kind, stored.scores)

    def save(self, folder: Path) -> None:
        stored = _Stored(
            kind=self.kind, blank=self.blank, boundary=self.boundary, symbols=self.symbols, scores=self.scores
        )
        write_json(folder / "units.json", stored.model_dump())

    @cached_property
    def ids(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    @property
    def phonetic(self) -> bool:
        return self.kind in ("phones", "merged-phones")

    @property
    def silent(self) -> list[int]:
        """The units that stand for no sound."""
        return [unit for unit in (self.blank, self.boundary) if unit is not None]

    def spell(self, word: str) -> tuple[int, ...] | None:
        """The units of an untagged word, with no boundary. None if they cannot spell it, as phones never can."""
        spelling = None if self.phonetic else within_alphabet(word, self._alphabet)
        if spelling is None:
            return None
        if self.kind == "pieces":
            return self._likeliest_pieces(WORD_START + spelling)
        return tuple(map(self._written.__getitem__, spelling))

    def symbols_of(self, word: str) -> tuple[str, ...]:
        """As `spell`, by name. Empty if the word cannot be spelled."""
        return tuple(map(self.symbols.__getitem__, self.spell(word) or ()))

    def text(self, ids: Iterable[int]) -> str:
        """What a sequence of units spells, once repeats are merged."""
        if self.phonetic:
            return " ".join(self.symbols[unit] for unit in ids if unit != self.blank)
        return " ".join("".join(self._texts[unit] for unit in ids).replace(WORD_START, " ").split())

    @cached_property
    def _texts(self) -> list[str]:
        texts = ["" if is_special(symbol) else symbol.lower() for symbol in self.symbols]
        texts[self.blank] = ""
        if self.boundary is not None:
            texts[self.boundary] = " "
        return texts

    @cached_property
    def _written(self) -> dict[str, int]:
        """The unit for each text. Where a vocabulary has both cases, the lower one wins."""
        units = sorted(range(len(self.symbols)), key=lambda unit: self.symbols[unit].islower())
        return {self._texts[unit]: unit for unit in units if self._texts[unit].strip()}

    @cached_property
    def _alphabet(self) -> frozenset[str]:
        return frozenset(text for text in self._written if len(text) == 1 and text != WORD_START)

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._written))

    def _likeliest_pieces(self, text: str) -> tuple[int, ...] | None:
        """Viterbi search, as in SentencePiece's unigram model; so a saved inventory needs no SentencePiece."""
        best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0.0, ())}
        for start in range(len(text)):
            if start not in best:
                continue
            for end in range(start + 1, min(start + self._longest, len(text)) + 1):
                if (unit := self._written.get(text[start:end])) is not None:
                    score = best[start][0] + (self.scores[unit] if self.scores else -1.0)
                    if end not in best or score > best[end][0]:
                        best[end] = (score, (*best[start][1], unit))
        return best[len(text)][1] if len(text) in best else None


class _Stored(Settings):
    format: Literal[1] = 1
    kind: UnitKind
    blank: int
    boundary: int | None
    symbols: tuple[str, ...]
    scores: tuple[float, ...]

    @model_validator(mode="after")
    def _consistent(self) -> "_Stored":
        size = len(self.symbols)
        if not (0 <= self.blank < size and 0 <= (self.boundary or 0) < size and len(self.scores) in (0, size)):
            raise ValueError("the blank, the boundary or the scores do not fit the symbols; restore the file")
        return self
