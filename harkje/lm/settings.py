"""The `lm` section of a recipe."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt

from harkje.settings import Patterns, Settings


class SwitchingSettings(Settings):
    """Generated code-switched text."""

    pairs: Patterns  # tables of words that translate each other, with a column for each language
    optional: bool = False
    rate: float = Field(0.15, gt=0, le=1)  # the chance that a switch begins at a word


class LmSettings(Settings):
    order: int = Field(3, ge=1, le=6)
    cutoffs: tuple[NonNegativeInt, ...] = ()  # for each order, the count that an n-gram must exceed in its source
    setup: Literal["mixture", "parallel", "pooled"] = "mixture"
    by_context: bool = True  # whether a source's weight depends on how well it knows the words before
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)  # shares by source; the others are fitted
    switching: SwitchingSettings | None = None
    prune: NonNegativeFloat = 0.0  # an n-gram goes if that raises the perplexity by less than this fraction
