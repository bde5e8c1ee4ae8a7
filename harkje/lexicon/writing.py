"""From the words that the decoder found to the words that a clerk would write."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from harkje.files import read_json, write_json
from harkje.settings import Settings, check
from harkje.tags import tag
from harkje.transcript import Word

MAX_PAUSE = 0.4  # seconds; words further apart are never one
MAX_PHRASE = 6  # words
MIN_LETTERS = 3  # this many letters in a row are an abbreviation, known or not
Phrases = dict[str, Annotated[str, Field(pattern=r"^\S+( \S+)*$")]]


class NewCompounds(Settings):
    """Two words form a compound if the left one's log odds and the right one's add up to more than zero."""

    languages: tuple[str, ...] = ()
    lefts: dict[str, float] = Field(default_factory=dict)
    rights: dict[str, float] = Field(default_factory=dict)
    apart: tuple[str, ...] = ()  # pairs that the text has as two words
    numbers: tuple[str, ...] = ()  # these begin and end many compounds, but only with each other
    clashes: tuple[str, ...] = ()

    def join(self, left: Word, right: Word) -> str | None:
        if (
            left.text not in self.lefts
            or right.text not in self.rights
            or self.lefts[left.text] + self.rights[right.text] <= 0
            or left.text == right.text  # a speaker repeats a word
            or (left.text in self.numbers) != (right.text in self.numbers)
            or not {left.language, right.language}.issubset(self.languages)
            or f"{left.text} {right.text}" in self._apart
        ):
            return None
        return left.text + "-" * (left.text[-1] + right.text[0] in self.clashes) + right.text

    @cached_property
    def _apart(self) -> set[str]:
        return set(self.apart)


class Writer(Settings):
    format: Literal[1] = 1
    variants: dict[str, Phrases] = Field(default_factory=dict)  # by language: canonical spellings
    joins: Phrases = Field(default_factory=dict)  # known compounds and abbreviations, by their parts
    compounds: NewCompounds = NewCompounds()
    join_letters: bool = False

    @classmethod
    def load(cls, folder: Path) -> "Writer":
        return check(cls, read_json(folder / "writer.json"), folder / "writer.json")

    def save(self, folder: Path) -> None:
        write_json(folder / "writer.json", self.model_dump())

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The variants that are one word before and after, as tagged tokens."""
        return {
            tag(variant, language): tag(canonical, language)
            for language, table in self.variants.items()
            for variant, canonical in table.items()
            if " " not in variant + canonical
        }

    def canonical(self, token: str) -> str:
        return self.spellings.get(token, token)

    def write(self, words: Sequence[Word]) -> list[Word]:
        """Words that are rewritten together keep the time that they span, and the lowest of their confidences."""
        written = []
        for stretch in _stretches(words):
            stretch = [
                word
                for language, same in groupby(stretch, lambda word: word.language)
                for word in _rewritten(list(same), self.variants.get(language, {}))
            ]
            stretch = _rewritten(stretch, self.joins)
            written += self._with_compounds(_with_letters_joined(stretch) if self.join_letters else stretch)
        return written

    def _with_compounds(self, words: list[Word]) -> list[Word]:
        written = words[:1]
        for word in words[1:]:
            last = written[-1]
            compound = self.joins.get(f"{last.text} {word.text}") or self.compounds.join(last, word)
            written[-1:] = _as([last, word], compound) if compound else [last, word]
        return written


def _stretches(words: Sequence[Word]) -> Iterator[list[Word]]:
    """What one speaker says without a pause."""
    breaks = (
        index
        for index, (left, right) in enumerate(pairwise(words), 1)
        if right.start - left.end > MAX_PAUSE or left.speaker != right.speaker
    )
    return (list(words[start:end]) for start, end in pairwise([0, *breaks, len(words)]))


def _rewritten(words: list[Word], table: dict[str, str]) -> list[Word]:
    """Replace phrases, from left to right and the longest first."""
    written: list[Word] = []
    start = 0
    while start < len(words):
        phrases = accumulate((word.text for word in words[start : start + MAX_PHRASE]), "{} {}".format)
        length, text = max(
            ((n, table[phrase]) for n, phrase in enumerate(phrases, 1) if phrase in table), default=(1, "")
        )
        written += _as(words[start : start + length], text) if text else [words[start]]
        start += length
    return written


def _with_letters_joined(words: list[Word]) -> list[Word]:
    written: list[Word] = []
    for are_letters, group in groupby(words, lambda word: len(word.text) == 1 and word.text.islower()):
        run = list(group)
        text = "".join(word.text for word in run)
        written += _as(run, text) if are_letters and len(run) >= MIN_LETTERS and len(set(text)) > 1 else run
    return written


def _as(words: list[Word], text: str) -> list[Word]:
    """The words of `text` in the place of `words`, sharing the time by their lengths.

    They have the language of the last word, since that is the head of a compound.
    """
    start, end = words[0].start, words[-1].end
    model = replace(words[-1], confidence=min(word.confidence for word in words))
    parts = text.split()
    ends = list(accumulate(map(len, parts)))
    times = [start, *(start + (end - start) * letters / ends[-1] for letters in ends[:-1]), end]
    return [replace(model, text=part, start=a, end=b) for part, (a, b) in zip(parts, pairwise(times), strict=True)]
