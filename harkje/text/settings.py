"""The `text` section of a recipe."""

from typing import Annotated, Literal

from pydantic import Field

from harkje.settings import Patterns, Settings


class SourceSettings(Settings):
    """Each match of `path`, a document or a folder of them, is one source. With no language, the tagger decides."""

    path: Patterns
    language: str = ""
    optional: bool = False


class WordListSettings(SourceSettings):
    """Word lists or lexicons that teach the tagger a language's words. They are not language-model text."""

    language: Annotated[str, Field(min_length=1)]


class TextSettings(Settings):
    sources: tuple[SourceSettings, ...] = ()
    word_lists: tuple[WordListSettings, ...] = ()
    tagger: Literal["context", "bayes"] = "context"
