"""What every training run can set."""

from typing import Literal

from pydantic import Field

from harkje.settings import Settings


class Schedule(Settings):
    epochs: int = Field(12, ge=1)
    learning_rate: float = Field(3e-3, gt=0)  # the peak, between a warm-up and a straight fall to zero
    weight_decay: float = Field(0.05, ge=0)
    optimizer: Literal["muon", "adamw"] = "adamw"
    accumulate: int = Field(1, ge=1)  # batches in a step; several processes take one each at least
    average: int = Field(1, ge=1)  # the result is the mean of the weights after this many last epochs
    seed: int = Field(0, ge=0)
