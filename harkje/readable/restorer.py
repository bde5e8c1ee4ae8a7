"""Gives each spoken word its written form."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex

from harkje.readable.examples import PRIOR, Mark, key_of
from harkje.readable.figures import Form
from harkje.readable.forms import Phrases, written_forms
from harkje.readable.marks import choose_marks
from harkje.readable.packs import languages_of, rules
from harkje.text import packs
from harkje.text.normalise import normalise
from harkje.transcript import Transcript, Word

if TYPE_CHECKING:
    from harkje.readable.model import Model

SIGNS = {Mark.NONE: "", Mark.COMMA: ",", Mark.STOP: ".", Mark.QUESTION: "?"}
_CLITIC = regex.compile(r"(?:'\p{L}+-)?")  # 's-Hertogenbosch


class Restorer:
    """Without a model, sentences end at pauses, and only terms and the packs' own words are names."""

    def __init__(self, model: "Model | None" = None, terms: Iterable[str] = ()) -> None:
        self._model, self._terms = model, tuple(terms)
        self._phrases = cache(self._phrases_in)  # live captions ask several times a second

    @classmethod
    def load(cls, folder: Path) -> "Restorer":
        from harkje.readable.model import Model

        return cls(Model.load(folder))

    def save(self, folder: Path) -> None:
        if self._model:
            self._model.save(folder)

    def with_terms(self, terms: Iterable[str]) -> "Restorer":
        """A restorer that writes these names as they are written here."""
        return Restorer(self._model, (*self._terms, *terms))

    def __call__(self, transcript: Transcript) -> Transcript:
        """The same words with `written` and `joined` filled in. A transcript that has those already stays as it is."""
        if any(word.written is not None for word in transcript.words):
            return transcript
        languages = languages_of(transcript.words)
        kept = [at for at, word in enumerate(transcript.words) if word.text.lower() not in rules(languages[at]).fillers]
        words = [replace(transcript.words[at], language=languages[at]) for at in kept]
        forms = list(_with_the_rest(words, written_forms(words, self._phrases(frozenset(languages)))))
        # A filler is no pause: people say it because they have not finished.
        units = [replace(words[start], text=text, end=_end(transcript, kept, end)) for start, end, text in forms]
        written, joined = [""] * len(languages), [False] * len(languages)
        for (start, end, _), text in zip(forms, self._punctuated(units) if units else (), strict=True):
            written[kept[start]] = text
            for at in kept[start + 1 : end]:
                joined[at] = True
        restored = (replace(word, written=written[at], joined=joined[at]) for at, word in enumerate(transcript.words))
        return replace(transcript, words=tuple(restored))

    def _phrases_in(self, languages: frozenset[str]) -> Phrases:
        terms = [" ".join(term.split()) for term in self._terms if term != term.lower()]
        said = {" ".join(normalise(term, language)): term for language in sorted(languages) for term in terms}
        return Phrases((self._model.vocabulary.phrases if self._model else {}) | said)

    def _punctuated(self, units: Sequence[Word]) -> Iterator[str]:
        # The network knows words, so it reads those of a term one by one.
        keys = [list(map(key_of, unit.text.split() if unit.text[:1].isalpha() else [unit.text])) for unit in units]
        lasts = np.cumsum(list(map(len, keys))) - 1
        if self._model:
            marks, odds = (each[lasts] for each in self._model.predict([key for unit in keys for key in unit]))
        else:
            marks, odds = np.log([PRIOR] * len(units)), np.zeros(len(units))
        is_first = True
        for unit, mark, is_name in zip(units, choose_marks(units, marks), odds > 0, strict=True):
            text = self._as_name(unit) if is_name else unit.text
            text = next((form for form in rules(unit.language).capitals if form.lower() == text), text)
            waits = is_first and text in packs.clitics()  # 's Avonds
            text = capitalised(text, unit.language) if is_first and not waits else text
            yield text if text.endswith(tuple(".,?!")) else text + SIGNS[mark]
            is_first = waits or mark >= Mark.STOP

    def _as_name(self, unit: Word) -> str:
        if not (self._model and unit.text.islower()) or key_of(unit.text) != unit.text:
            return unit.text
        return self._model.vocabulary.names.get(unit.text) or capitalised(unit.text, unit.language)


def _with_the_rest(words: Sequence[Word], forms: Iterable[Form]) -> Iterator[Form]:
    """The forms, and between them each other word as it is."""
    done = 0
    for form in [*forms, Form(len(words), len(words), "")]:
        yield from (Form(at, at + 1, words[at].text) for at in range(done, form.start))
        if form.text:
            yield form
        done = form.end


def _end(transcript: Transcript, kept: Sequence[int], end: int) -> float:
    """When the last word before kept[end] ends, be it a filler."""
    return transcript.words[kept[end] - 1 if end < len(kept) else -1].end


def capitalised(text: str, language: str) -> str:
    first = text.partition(" ")[0]
    if first != first.lower():  # iBabs
        return text
    start = _CLITIC.match(text).end()
    end = start + next((len(pair) for pair in rules(language).digraphs if text.startswith(pair, start)), 1)
    return text[:start] + text[start:end].upper() + text[end:]
