"""The `text` section of a recipe."""

from typing import Literal

from harkje.settings import Patterns, Settings

Method = Literal["context", "bayes"]


class WordListSettings(Settings):
    """Word lists or lexicons that teach the tagger a language's words. They are not language-model text."""

    path: Patterns
    language: str
    optional: bool = False


class SourceSettings(Settings):
    """Each match of `path`, a document or a folder of them, is one source. With no language, the tagger decides."""

    path: Patterns
    language: str = ""
    optional: bool = False


class TextSettings(Settings):
    sources: tuple[SourceSettings, ...] = ()
    word_lists: tuple[WordListSettings, ...] = ()
    tagger: Method = "context"
