"""The `lm` section of a recipe."""

from harkje.settings import Settings


class LmSettings(Settings):
    pass
