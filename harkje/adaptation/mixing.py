"""The language model of a meeting, mixed into the model's own."""

from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import NO_WEIGHTS, WEIGHTS
from harkje.decoder.settings import Weights
from harkje.decoder.vocabulary import ModelWords
from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.mix import mix
from harkje.lm.ngram import SPECIAL_WORDS, UNKNOWN, NgramModel
from harkje.lm.prune import without_unknown_ngrams
from harkje.tags import split_tag

# Motions are read out. After four words of one, the mixture by context leaves the fifth to the papers.
ORDER = 5
FULL_WEIGHT = 0.1
HALF_WEIGHT_TOKENS = 500  # a short text gets less, or its few words would turn up everywhere


def biased(decoder: Decoder, text: Corpus, weight: float = 0.0) -> Decoder:
    """A decoder that expects this text, which is in spoken form. `weight` is its share; 0 chooses one."""
    if not 0 <= weight < 1:
        raise HarkjeError(f"the weight is {weight}; choose one between 0 and 1")
    if not text.word_counts()[len(SPECIAL_WORDS) :].any():
        return decoder
    model = ModelWords(decoder.lm)
    if not model.ids:
        decoder, settings = decoder.with_lm(_model_of(text, ORDER)), decoder.settings
        is_untuned = settings.method == "lm" and settings.weights == NO_WEIGHTS
        return decoder.with_settings(weights=_weights_alone(text)) if is_untuned else decoder
    text = text.renamed(lambda token: _as_in(model, token, decoder.languages))
    return decoder.with_lm(mixture(decoder.lm, text, weight))


def mixture(lm: NgramModel, text: Corpus, weight: float = 0.0, order: int = ORDER) -> NgramModel:
    weight = weight or FULL_WEIGHT * len(text.tokens) / (len(text.tokens) + HALF_WEIGHT_TOKENS)
    return mix([lm, _model_of(text, order)], [1 - weight, weight], by_context=True)


def _model_of(text: Corpus, order: int) -> NgramModel:
    return without_unknown_ngrams(estimate(text, order, text.used_words()))


def _as_in(model: ModelWords, token: str, languages: tuple[str, ...]) -> str:
    """A token as the language model writes it, which may be in capitals or without tags."""
    word, language = split_tag(token, languages)
    if (known := model.find(word, language)) != UNKNOWN:
        return model.lm.words[known]
    return token if model.languages else word


def _weights_alone(text: Corpus) -> Weights:
    return WEIGHTS
