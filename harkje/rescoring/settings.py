"""The `neural_lm` and `rescore` sections of a recipe."""

from typing import Literal

from pydantic import Field

from harkje.settings import Settings
from harkje.training.settings import Schedule

HEAD_WIDTH = 64


class Shape(Settings):
    layers: int = Field(3, ge=1, le=48)
    width: int = Field(256, ge=HEAD_WIDTH, le=4096, multiple_of=HEAD_WIDTH)


class NeuralLmSettings(Shape, Schedule):
    enabled: bool = False
    pieces: int = Field(4096, ge=512, le=65_536)  # a small text gives fewer
    dropout: float = Field(0.1, ge=0, le=0.9)
    epochs: int = Field(10, ge=1)
    epoch_words: int = Field(10_000_000, ge=1)  # of a larger text, each epoch sees a new sample of this size
    batch_pieces: int = Field(4096, ge=128, le=2**20, multiple_of=128)
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: float = Field(8e-3, gt=0)
    weight_decay: float = Field(0.2, ge=0)


class RescoreSettings(Settings):
    model: str = ""  # a Hugging Face causal language model, by name or folder, to use in place of stage 7's
    hypotheses: int = Field(50, ge=1, le=1000)  # how many of each list compete
    whisper: bool = True  # use the decoder of a Whisper front end too
    whisper_languages: dict[str, str] = Field(default_factory=dict)  # ours to Whisper's, where a fine-tuned one differs
    sure: float = Field(0.95, ge=0, le=1)  # Whisper is asked about a passage with a word of lower confidence
