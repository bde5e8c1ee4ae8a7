"""The `decode` section of a recipe."""

from typing import Literal

from pydantic import Field

from harkje.settings import Settings, check

Method = Literal["greedy", "beam", "lm"]


class Weights(Settings):
    """What each part of a hypothesis adds to its acoustic score. All scores are natural logarithms."""

    lm: float = Field(0.9, ge=0, le=100)  # times the n-gram log-probability
    word: float = Field(-1.5, ge=-100, le=100)  # for each word
    switch: float = Field(-2.0, ge=-100, le=100)  # for each change of language
    unknown: float = Field(-7.0, ge=-100, le=100)  # for each word that is spelled because the lexicon lacks it
    spelling: float = Field(0.8, ge=0, le=100)  # times the log-probability of that spelling
    sound: float = Field(1.0, ge=-5, le=5)  # for each frame that is not a blank; an unsure model leaves units out


class DecodeSettings(Settings):
    method: Method = "lm"
    open_vocabulary: bool = True  # has no effect with phones, which cannot spell
    beam: float = Field(16.0, gt=0, le=1000)  # hypotheses that score this much below the best are dropped
    unit_beam: float = Field(10.0, gt=0, le=1000)  # and so are units that score this much below their frame's best
    max_tokens: int = Field(200, ge=1, le=50_000)  # the most hypotheses that outlive a frame
    weights: Weights = Weights()
    term_bonus: float = Field(1.0, ge=0, le=10)  # for each unit of a term after its fourth
    tune: bool = True  # whether stage 8 fits the weights to the dev set, or takes them as they are
    folds: int = Field(0, ge=0, le=100)  # 2 or more also cross-validates that fit, by meeting or else by speaker
    nbest: int = Field(50, ge=1, le=1000)  # the length of stage 8's n-best lists

    def changed(self, **changes: object) -> "DecodeSettings":
        return check(DecodeSettings, {**vars(self), **changes})

    @property
    def search_weights(self) -> Weights:
        """The weights, less the language model if the method has none."""
        return self.weights if self.method == "lm" else self.weights.model_copy(update={"lm": 0.0})
