"""The `lm` section of a recipe."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from harkje.settings import Patterns, Settings


class SwitchingSettings(Settings):
    """Generated code-switched text."""

    pairs: Patterns  # tables of words that translate each other, with a column for each language
    optional: bool = False
    # For each language whose text is used: the chance that a switch begins at a word.
    rates: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)
    words: PositiveInt = 200_000  # the most that is taken from one source


class ReadyModelSettings(Settings):
    """An ARPA model to mix in. Its words get the tag `language`, unless they have one; `tags` renames those."""

    name: str  # for `weights`
    path: Patterns
    language: str = ""
    tags: dict[str, str] = Field(default_factory=dict)
    optional: bool = False


class LmSettings(Settings):
    order: int = Field(3, ge=1, le=6)
    cutoffs: tuple[NonNegativeInt, ...] = ()  # for each order, the count that an n-gram must exceed in its source
    setup: Literal["mixture", "parallel", "pooled"] = "mixture"
    by_context: bool = True  # whether a source's weight depends on how well it knows the words before
    weights: dict[str, NonNegativeFloat] = Field(default_factory=dict)  # shares by source; the others are fitted
    models: tuple[ReadyModelSettings, ...] = ()
    switching: SwitchingSettings | None = None
    prune: NonNegativeFloat = 0.0  # an n-gram goes if that raises the perplexity by less than this fraction
