"""The `features` and `train` sections of a recipe."""

from typing import Literal, Self

from pydantic import Field, model_validator

from harkje.settings import Settings
from harkje.training.settings import Schedule

Precision = Literal["auto", "bf16", "int8", "fp32"]
SpeakerInput = Literal["none", "mean", "embedding", "both"]


class FeatureSettings(Settings):
    encoder: str | None = None  # a pretrained encoder, by hub name or folder; filterbanks without one
    precision: Precision = "auto"
    tuned_layers: int = Field(0, ge=0)  # how many of the encoder's top layers learn too
    adapter_rank: int = Field(0, ge=0, le=512)  # if not 0, those layers learn through adapters of this rank
    copies: int = Field(1, ge=1, le=20)  # of each training utterance, each perturbed in its own way
    balance: float = Field(0.5, ge=0, le=1)  # more copies for a smaller language or corpus; 1 evens them out
    speed_change: float = Field(0.15, ge=0, le=0.5)
    # The share of the copies that is:
    noisy: float = Field(0.5, ge=0, le=1)
    reverberant: float = Field(0.3, ge=0, le=1)
    spliced: float = Field(0.3, ge=0, le=1)  # to its neighbours without a pause, so that a switch is learned
    short: float = Field(0.2, ge=0, le=1)  # in a short window that is not padded, as in live use
    seed: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _has_something_to_tune(self) -> Self:
        if (self.tuned_layers and not self.encoder) or (self.adapter_rank and not self.tuned_layers):
            raise ValueError("adapter_rank needs tuned_layers, and tuned_layers needs an encoder")
        return self


class NetworkSettings(Settings):
    kind: Literal["tdnnf", "conformer"] = "tdnnf"
    width: int = Field(384, ge=8, le=8192)
    layers: int = Field(6, ge=1, le=64)
    dropout: float = Field(0.15, ge=0, le=0.5)
    bottleneck: int = Field(128, ge=4, le=2048)  # of a TDNN-F
    heads: int = Field(4, ge=1, le=64)  # of a conformer
    look_ahead: float = Field(1.0, ge=0.1, le=30)  # of a conformer: the most seconds, over all of its layers

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.kind == "conformer" and self.width % self.heads:
            raise ValueError("the width must be a multiple of the number of heads")
        return self


class TrainSettings(Schedule):
    network: NetworkSettings = NetworkSettings()
    objective: Literal["ctc", "mmi"] = "ctc"
    start_from: str | None = None  # a model folder, whose network goes on learning
    speaker_input: SpeakerInput = "none"
    optimizer: Literal["muon", "adamw"] = "muon"
    epochs: int = Field(8, ge=1)
    learning_rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)
    encoder_pace: float = Field(0.02, gt=0, le=1)  # the share of the learning rate that tuned encoder layers get
    batch_seconds: float = Field(60, gt=0)
    time_masking: float = Field(0.2, ge=0, lt=1)  # the share of frames that is hidden
    channel_masking: float = Field(0.2, ge=0, lt=1)
