"""The language tagger: which language each word of a sentence is in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from harkje.errors import HarkjeError
from harkje.files import atomic_folder, read_json, write_json
from harkje.tags import tag
from harkje.text.bayes import NaiveBayes
from harkje.text.context import ContextModel
from harkje.text.material import Material
from harkje.text.normalise import telling_words
from harkje.text.sentences import Sentences

FORMAT = 1
MANIFEST = "tagger.json"
METHODS: dict[str, type[ContextModel | NaiveBayes]] = {"context": ContextModel, "bayes": NaiveBayes}


@dataclass(frozen=True)
class Tagger:
    """Takes normalised words. Where a text's language is `stated`, it takes more evidence to choose another."""

    languages: tuple[str, ...]
    model: ContextModel | NaiveBayes

    @classmethod
    def train(cls, materials: Mapping[str, Material], method: str = "context") -> "Tagger":
        if empty := [language for language, material in materials.items() if not material]:
            raise HarkjeError(f"there are no words to learn '{empty[0]}' from; give a text or a word list in it")
        return cls(tuple(materials), METHODS[method].train(list(materials.values())))

    def tag(self, tokens: Sequence[str], stated: str = "") -> list[str]:
        return self.tag_sentences([tokens], stated)[0]

    def tag_sentences(self, sentences: Sequence[Sequence[str]], stated: str = "") -> list[list[str]]:
        """The languages of the words of consecutive sentences."""
        text = Sentences.of(sentences)
        return list(text.split(self._names(self.label(text, stated))))

    def label(self, text: Sentences, stated: str = "") -> np.ndarray:
        """For each token, the place of its language in `languages`."""
        return self.model.label(text, self._place(stated))

    def label_written(self, text: Sentences) -> np.ndarray:
        """The same for tokens as they are written, with capitals and punctuation."""
        words = [max(telling_words(token), key=len, default="") for token in text.words]
        return self.label(replace(text, words=words))

    def lines(self, text: Sentences, labels: np.ndarray) -> list[str]:
        """Each sentence as a line of tagged tokens."""
        forms = np.array([tag(word, language) for word in text.words for language in self.languages], dtype=object)
        return list(map(" ".join, text.split(forms[text.tokens * len(self.languages) + labels].tolist())))

    def main_languages(self, sentences: Sequence[Sequence[str]], stated: str = "") -> list[str]:
        return self._names(self.model.label_sentences(Sentences.of(sentences), self._place(stated)))

    def save(self, folder: Path) -> None:
        method = next(name for name, kind in METHODS.items() if isinstance(self.model, kind))
        manifest = {"format": FORMAT, "method": method, "languages": self.languages}
        with atomic_folder(folder, MANIFEST) as draft:
            for part in fields(self.model):
                if part.type is np.ndarray:
                    np.save(draft / f"{part.name}.npy", getattr(self.model, part.name))
                else:
                    write_json(draft / f"{part.name}.json", getattr(self.model, part.name))
            write_json(draft / MANIFEST, manifest)

    @classmethod
    def load(cls, folder: Path) -> "Tagger":
        if not (folder / MANIFEST).is_file():
            raise HarkjeError(f"this is not a tagger: it has no {MANIFEST}; make one with `harkje tag train`", folder)
        try:
            manifest = read_json(folder / MANIFEST)
            if manifest["format"] != FORMAT:
                raise ValueError(f"it has format {manifest['format']}, and this version reads {FORMAT}")
            kind = METHODS[manifest["method"]]
            parts: list[Any] = [
                np.load(folder / f"{part.name}.npy", allow_pickle=False)
                if part.type is np.ndarray
                else _strings(read_json(folder / f"{part.name}.json"))
                for part in fields(kind)
            ]
            tagger = cls(tuple(_strings(manifest["languages"])), kind(*parts))
            if tagger.model.size != len(tagger.languages):
                raise ValueError("its tables are for another number of languages")
        except (KeyError, IndexError, TypeError, ValueError, EOFError) as error:
            raise HarkjeError(f"cannot use this tagger ({error}); train it again", folder) from None
        return tagger

    def _place(self, stated: str) -> int | None:
        if stated and stated not in self.languages:
            raise HarkjeError(f"the tagger does not know the language '{stated}'; it has {', '.join(self.languages)}")
        return self.languages.index(stated) if stated else None

    def _names(self, labels: np.ndarray) -> list[str]:
        return np.array(self.languages, dtype=object)[labels].tolist()


def _strings(value: object) -> list[str]:
    if not isinstance(value, list) or set(map(type, value)) - {str}:
        raise ValueError("a list of words is damaged")
    return value
