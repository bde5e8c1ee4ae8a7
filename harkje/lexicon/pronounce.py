"""Pronouncing any word in the units of a model."""

from dataclasses import dataclass
from pathlib import Path

from harkje.lexicon.units import Units


@dataclass
class Pronouncer:
    units: Units

    @classmethod
    def load(cls, folder: Path) -> "Pronouncer":
        return cls(Units.load(folder))

    def save(self, folder: Path) -> None:
        self.units.save(folder)

    def pronounce(self, word: str, language: str) -> list[tuple[str, ...]]:
        ids = self.units.spell(word)
        return [tuple(self.units.symbols[unit] for unit in ids)] if ids else []
