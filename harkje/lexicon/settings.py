"""The `lexicon` section of a recipe."""

from typing import Literal

from pydantic import PositiveInt

from harkje.settings import Settings

UnitKind = Literal["letters", "pieces", "phones", "merged-phones"]


class LexiconSettings(Settings):
    units: UnitKind = "letters"
    min_count: PositiveInt = 1  # how often the text must have a word; words of the training transcripts always get in
