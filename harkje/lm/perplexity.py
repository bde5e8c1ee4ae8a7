"""How well a model predicts a text."""

from collections.abc import Container
from dataclasses import astuple, dataclass
from operator import add

import numpy as np

from harkje.jit import njit
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import END, NEVER, START, UNKNOWN, NgramModel, Tables, advance


@dataclass(frozen=True)
class Perplexity:
    sentences: int
    words: int
    unknown: int
    log_prob: float  # of the known words and the sentence ends
    unknown_log_prob: float

    @property
    def perplexity(self) -> float:
        """Without the unknown words, as SRILM's `ppl`."""
        return 10 ** (-self.log_prob / (self.words + self.sentences - self.unknown))

    @property
    def with_unknown(self) -> float:
        """With each unknown word scored as `<unk>`, as KenLM's "including OOVs"."""
        return 10 ** (-(self.log_prob + self.unknown_log_prob) / (self.words + self.sentences))

    @property
    def unknown_rate(self) -> float:
        return self.unknown / self.words

    def summary(self) -> dict[str, float]:
        names = ("sentences", "words", "unknown", "unknown_rate", "perplexity", "with_unknown")
        return {name: round(getattr(self, name), 4) for name in names}

    def __add__(self, other: "Perplexity") -> "Perplexity":
        return Perplexity(*map(add, astuple(self), astuple(other)))

    def __str__(self) -> str:
        return f"perplexity {self.perplexity:.2f} over {self.words:,} words, {self.unknown_rate:.2%} of them unknown"


def perplexity(model: NgramModel, text: Corpus, known: Container[str] | None = None) -> Perplexity:
    """Words outside `known` count as unknown too, which makes models with different vocabularies comparable."""
    tokens = model.ids(text.words)[text.tokens]
    log_probs, unknown, sentences = score(model.tables, tokens), tokens == UNKNOWN, int(np.sum(tokens == END))
    if known is not None:
        unknown |= np.array([word not in known for word in text.words])[text.tokens] & (tokens != END)
    return Perplexity(
        sentences, len(tokens) - sentences, int(unknown.sum()), log_probs[~unknown].sum(), log_probs[unknown].sum()
    )


@njit(cache=True, nogil=True)
def score(tables: Tables, tokens: np.ndarray) -> np.ndarray:
    """The log10 probability of each token, given as the model's own word ids."""
    log_probs, state = np.empty(len(tokens)), 1 + START
    for index, word in enumerate(tokens):
        log_prob, state = advance(tables, state, word)
        log_probs[index] = max(log_prob, NEVER)
        if word == END:
            state = 1 + START
    return log_probs
