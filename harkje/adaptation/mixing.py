"""The language model of a meeting, mixed into the model's own."""

from itertools import islice

from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import NO_WEIGHTS, with_lm_defaults
from harkje.decoder.settings import Weights
from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.mix import mix
from harkje.lm.ngram import SPECIAL_WORDS, UNKNOWN, NgramModel
from harkje.lm.prune import without_unknown_ngrams
from harkje.scoring.score import is_tagged
from harkje.tags import split_tag

# Motions are read out. After four words of one, the mixture by context leaves the fifth to the papers.
ORDER = 5
COLLECTION, COLLECTION_ORDER = 500_000, 3  # more tokens than this are years of text, and no meeting's papers
FULL_WEIGHT = 0.2
HALF_WEIGHT_TOKENS = 500  # a short text gets less, or its few words would turn up everywhere
# Papers alone lack many common words, so spelling one must cost little. Fitted on English dev data.
CAUTIOUS = Weights(lm=0.5, word=2, unknown=-2, spelling=0.2, sound=0)
SAMPLE = 1000  # words of a model, which tell whether it has tags


def biased(decoder: Decoder, text: Corpus, weight: float = 0.0, by_context: bool = True) -> Decoder:
    """A decoder that expects this text, which is in spoken form. `weight` is its share; 0 chooses one."""
    if not 0 <= weight < 1:
        raise HarkjeError(f"the weight is {weight}; choose one between 0 and 1")
    if not text.word_counts()[len(SPECIAL_WORDS) :].any():
        return decoder
    model = decoder.model_words
    if not model.ids:
        return _alone(decoder, text)
    has_tags = is_tagged(islice(model.ids, SAMPLE), decoder.languages)

    def as_in_model(token: str) -> str:
        """The language model may be in capitals, or without tags."""
        word, language = split_tag(token, decoder.languages)
        known = model.find(word, language)
        return model.lm.words[known] if known != UNKNOWN else token if has_tags else word

    return decoder.with_mixture(mixture(decoder.lm, text.renamed(as_in_model), weight, by_context=by_context))


def mixture(lm: NgramModel, text: Corpus, weight: float = 0.0, order: int = 0, by_context: bool = True) -> NgramModel:
    weight = weight or FULL_WEIGHT * len(text.tokens) / (len(text.tokens) + HALF_WEIGHT_TOKENS)
    return mix([lm, _model_of(text, order)], [1 - weight, weight], by_context)


def _alone(decoder: Decoder, text: Corpus) -> Decoder:
    """For a finished CTC model, whose first language model this is."""
    is_untuned = decoder.settings.method == "lm" and decoder.settings.weights == NO_WEIGHTS
    decoder = decoder.with_lm(_model_of(text))
    if not is_untuned:
        return decoder
    decoder = with_lm_defaults(decoder)
    return decoder if len(text.tokens) > COLLECTION else decoder.with_settings(weights=CAUTIOUS)


def _model_of(text: Corpus, order: int = 0) -> NgramModel:
    order = order or (COLLECTION_ORDER if len(text.tokens) > COLLECTION else ORDER)
    return without_unknown_ngrams(estimate(text, order, text.used_words()))
