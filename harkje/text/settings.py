"""The `text` section of a recipe."""

from harkje.settings import Settings


class TextSettings(Settings):
    pass
