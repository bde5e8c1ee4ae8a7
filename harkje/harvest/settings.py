"""The `harvest` section of a recipe, and the options of `harkje harvest`."""

from typing import Self

from pydantic import Field, model_validator

from harkje.settings import Patterns, Settings


class Options(Settings):
    language: str = ""  # of the speech; a model with several tells them apart by itself
    text_weight: float = Field(0.5, gt=0, lt=1)  # the share of a meeting's text in its language model
    min_confidence: float | None = Field(None, ge=0, lt=1)  # by default the recording's mean, from 0.6 to 0.9


class HarvestSettings(Options):
    rounds: int = Field(0, ge=0, le=20)  # of harvesting and training again
    recordings: Patterns = ()  # files or folders; a document with a recording's name is its text
    teacher: str = ""  # harvests the first round, by folder or hub name, in place of a model of the corpora alone

    @model_validator(mode="after")
    def _has_recordings(self) -> Self:
        if self.rounds and not self.recordings:
            raise ValueError("rounds need recordings; name them, or set rounds to 0")
        return self
