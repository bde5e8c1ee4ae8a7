"""The `lexicon` section of a recipe."""

from harkje.settings import Settings


class LexiconSettings(Settings):
    pass
