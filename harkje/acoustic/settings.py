"""The `features` and `train` sections of a recipe."""

from typing import Literal

from pydantic import Field

from harkje.settings import Settings
from harkje.training.settings import Schedule

Precision = Literal["auto", "bf16", "int8", "fp32"]


class FeatureSettings(Settings):
    encoder: str | None = None  # a pretrained encoder, by hub name or folder; filterbanks without one
    precision: Precision = "auto"
    copies: int = Field(1, ge=1, le=20)  # of each training utterance, each perturbed in its own way
    balance_minutes: float = Field(40, ge=0)  # a language with less speech gets more copies
    speed_change: float = Field(0.15, ge=0, le=0.5)
    seed: int = Field(0, ge=0)


class NetworkSettings(Settings):
    width: int = Field(384, ge=8, le=8192)
    bottleneck: int = Field(128, ge=4, le=2048)
    layers: int = Field(6, ge=1, le=64)
    dropout: float = Field(0.15, ge=0, le=0.5)


class TrainSettings(Schedule):
    network: NetworkSettings = NetworkSettings()
    batch_seconds: float = Field(60, gt=0)
    time_masking: float = Field(0.15, ge=0, lt=1)  # the share of frames that is hidden
    channel_masking: float = Field(0.15, ge=0, lt=1)
