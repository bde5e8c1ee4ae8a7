"""The `decode` section of a recipe."""

from harkje.settings import Settings


class DecodeSettings(Settings):
    pass
