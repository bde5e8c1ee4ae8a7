"""Tagged words, each with its pronunciations and where those came from."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.files import read_lines, write_text
from harkje.lexicon.units import Units
from harkje.tags import untag


class Entry(NamedTuple):
    word: str  # a tagged token
    units: tuple[str, ...]  # with no boundary
    source: str


@dataclass
class Lexicon:
    entries: list[Entry]

    @classmethod
    def spelled(cls, tokens: Iterable[str], units: Units, languages: Container[str]) -> "Lexicon":
        """Each token in letters or pieces. Those that cannot be spelled, such as `<s>`, are left out."""
        spellings = ((token, units.symbols_of(untag(token, languages))) for token in dict.fromkeys(tokens))
        return cls([Entry(token, symbols, "spelling") for token, symbols in spellings if symbols])

    @classmethod
    def read(cls, path: Path) -> "Lexicon":
        entries = []
        for number, line in read_lines(path):
            if not line.strip():
                continue
            word, units, source, *_ = *line.split("\t"), "", ""
            if len(word.split()) != 1 or not units.strip():
                raise HarkjeError("expected a word, a tab, and its units with spaces between them", path, number)
            entries.append(Entry(word.strip(), tuple(units.split()), source.strip()))
        return cls(entries)

    def write(self, path: Path) -> None:
        write_text(path, "".join(f"{word}\t{' '.join(units)}\t{source}\n" for word, units, source in self.entries))

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(entry.word for entry in self.entries))

    def by_word(self) -> dict[str, list[Entry]]:
        grouped: dict[str, list[Entry]] = {}
        for entry in self.entries:
            grouped.setdefault(entry.word, []).append(entry)
        return grouped

    def distinct(self) -> "Lexicon":
        """Sorted by word, with each pronunciation once, under its first source."""
        first: dict[tuple[str, tuple[str, ...]], Entry] = {}
        for entry in self.entries:
            first.setdefault(entry[:2], entry)
        return Lexicon(sorted(first.values(), key=lambda entry: entry.word))
