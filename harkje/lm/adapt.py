"""Adapting a model to a document, an abstract, a title or a first-pass transcript (Leeuwis et al. 2003).

mix    interpolate with a model of the text. Only this one learns new words and phrases.
mdi    move the word frequencies toward those of the text
plsa   move them toward those of the text's topics, which a few words can tell
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Literal

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.mdi import known_counts, rescale, toward_counts
from harkje.lm.mix import mix
from harkje.lm.ngram import NgramModel
from harkje.lm.perplexity import Perplexity, perplexity
from harkje.lm.plsa import Topics

FULL_WEIGHT = 0.15
HALF_WEIGHT_TOKENS = 2000  # a short text gets less, or its few words would turn up everywhere
DEFAULT_RATE = 0.2


@dataclass(frozen=True)
class Adaptation:
    method: Literal["mix", "mdi", "plsa"] = "mix"
    weight: float | None = None  # mix: the share of the text; by default it grows with the text's length
    rate: float = DEFAULT_RATE  # mdi and plsa: from 0 (no change) to 1 (all the way)
    min_count: int = 1  # mdi and plsa: rarer words are ignored; in a first pass they are often errors
    languages: Sequence[str] = ()  # mdi: the tags of the words; each language keeps its share
    topics: Topics | None = None  # plsa

    def apply(self, model: NgramModel, text: Corpus) -> NgramModel:
        """A new model; the given one is untouched. The text must be normalised and tagged as the model's words are."""
        if not len(text.tokens):
            return model
        if self.method == "mix":
            size = len(text.tokens)
            weight = FULL_WEIGHT * size / (size + HALF_WEIGHT_TOKENS) if self.weight is None else self.weight
            if not 0 <= weight < 1:
                raise HarkjeError(f"the weight is {weight}; choose one from 0 to below 1")
            return mix([model, estimate(text, model.order, text.used_words())], [1 - weight, weight], by_context=True)
        counts = known_counts(model, text)
        counts[counts < self.min_count] = 0
        if self.method == "mdi":
            return toward_counts(model, counts, self.rate, self.languages)
        if self.topics is None:
            raise HarkjeError("PLSA needs topics; name a collection of text to learn them from")
        return rescale(model, self.topics.ratios(model, counts), self.rate)

    def left_out(self, model: NgramModel, first_pass: Corpus, reference: Corpus, folds: int = 0) -> Perplexity:
        """The perplexity of each reference sentence after adapting to the first pass of the other sentences.

        That makes a model for each sentence; with `folds`, every so-manyth sentence is left out at the same time.
        Only words that `model` knows are scored.
        """
        size = first_pass.sentence_count
        if reference.sentence_count != size:
            raise HarkjeError(
                f"the first pass has {size} sentences and the reference {reference.sentence_count}; "
                "give each a line for every utterance, with <unk> where there are no words"
            )
        if folds == 1 or folds < 0:
            raise HarkjeError(f"cannot leave sentences out in {folds} folds; give 2 or more, or 0 for one at a time")
        fold = np.arange(size) % min(folds or size, size)
        parts = (fold == number for number in np.unique(fold))
        return reduce(
            add,
            (
                perplexity(self.apply(model, first_pass.select(~part)), reference.select(part), model.word_ids)
                for part in parts
            ),
        )
