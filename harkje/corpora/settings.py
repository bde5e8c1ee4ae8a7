"""The `data` section of a recipe."""

from harkje.settings import Settings


class DataSettings(Settings):
    pass
