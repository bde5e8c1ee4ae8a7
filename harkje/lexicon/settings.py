"""The `lexicon` section of a recipe."""

from typing import Literal

from pydantic import Field, PositiveInt

from harkje.settings import Patterns, Settings
from harkje.text.settings import WordListSettings

UnitKind = Literal["letters", "pieces", "phones", "merged-phones"]


class BaseLexiconSettings(Settings):
    """Words with their phones. With no language, each word carries a tag, and `tags` renames those."""

    path: Patterns
    language: str = ""
    tags: dict[str, str] = Field(default_factory=dict)
    optional: bool = False


class LexiconSettings(Settings):
    units: UnitKind = "letters"
    pieces: PositiveInt = 500  # the most that SentencePiece may make
    min_count: PositiveInt = 1  # how often the text must have a word; words of the training transcripts always get in
    base: tuple[BaseLexiconSettings, ...] = ()
    word_lists: tuple[WordListSettings, ...] = ()
    variants: tuple[WordListSettings, ...] = ()  # tables that add to the packs' variants.tsv, and overrule it
    respell: tuple[str, ...] = ()  # languages with little speech, whose words also get their pack's respellings
    join: tuple[Literal["compounds", "abbreviations"], ...] = ("compounds", "abbreviations")
