"""From the words that the decoder found to the words that a clerk would write."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from harkje.files import read_json, write_json
from harkje.transcript import Word


@dataclass
class Writer:
    spellings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Writer":
        return cls(read_json(folder / "writer.json")["spellings"])

    def save(self, folder: Path) -> None:
        write_json(folder / "writer.json", {"format": 1, "spellings": self.spellings})

    def canonical(self, token: str) -> str:
        """A tagged token in its canonical spelling."""
        return self.spellings.get(token, token)

    def write(self, words: Sequence[Word]) -> list[Word]:
        return [
            replace(word, text=self.canonical(word.tagged).removesuffix(word.tagged[len(word.text) :]))
            for word in words
        ]
