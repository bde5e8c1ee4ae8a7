"""The `speakers` section of a recipe."""

from pydantic import Field

from harkje.settings import Settings
from harkje.training.settings import Schedule

DEFAULT_EMBEDDER = "resemblyzer"
TRAINED_EMBEDDER = "cnn"


class CnnSettings(Schedule):
    width: int = Field(192, ge=8, le=2048)
    dimension: int = Field(128, ge=2, le=1024)
    batch_size: int = Field(64, ge=2)


class SpeakerSettings(Settings):
    label: bool = True  # give a speaker to each utterance that has none
    embed: bool = False  # also keep an embedding of every utterance
    embedder: str = Field(DEFAULT_EMBEDDER, min_length=1)  # `cnn` trains one; else a hub name or a folder
    cnn: CnnSettings = CnnSettings()
