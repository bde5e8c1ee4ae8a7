"""The language tagger: which language each word of a sentence is in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from harkje.files import atomic_folder, read_json, write_json
from harkje.text.bayes import NaiveBayes
from harkje.text.material import Material
from harkje.text.sentences import Sentences


@dataclass(frozen=True)
class Tagger:
    languages: tuple[str, ...]
    model: NaiveBayes

    @classmethod
    def train(cls, materials: Mapping[str, Material]) -> "Tagger":
        return cls(tuple(materials), NaiveBayes.train(list(materials.values())))

    def tag(self, tokens: Sequence[str]) -> list[str]:
        return self.tag_sentences([tokens])[0]

    def tag_sentences(self, sentences: Sequence[Sequence[str]], stated: str = "") -> list[list[str]]:
        text = Sentences.of(sentences)
        labels = self.model.label(text, self.languages.index(stated) if stated else None)
        return list(text.split(np.array(self.languages, dtype=object)[labels].tolist()))

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, "tagger.json") as draft:
            parts = {part.name: getattr(self.model, part.name) for part in fields(self.model)}
            write_json(
                draft / "tagger.json",
                {"languages": self.languages, **{k: np.asarray(v).tolist() for k, v in parts.items()}},
            )

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        parts = read_json(folder / "tagger.json")
        return cls(
            tuple(parts.pop("languages")),
            NaiveBayes(**{k: np.array(v) if "weights" in k else v for k, v in parts.items()}),
        )
