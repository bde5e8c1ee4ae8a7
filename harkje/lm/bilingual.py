"""One model from text sources in several languages, in one of three set-ups.

pooled    all text together
mixture   a model for each source, interpolated
parallel  a mixture for each language, side by side. No n-gram spans a switch: to switch, the decoder backs off to the
          unigram and pays its own switch cost.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.languages import balanced, stretches
from harkje.lm.mix import mix
from harkje.lm.ngram import NgramModel
from harkje.lm.settings import LmSettings
from harkje.lm.weights import Predictions
from harkje.tags import split_tag

PRIOR = 0.02  # of the dev text, credited to each source: one that the dev text does not resemble keeps some weight


def combine(
    sources: Mapping[str, Corpus], words: Sequence[str], dev: Corpus, languages: Sequence[str], settings: LmSettings
) -> tuple[NgramModel, dict[str, float]]:
    """A model over `words`, and the weight of each of its parts."""
    if strangers := settings.weights.keys() - sources.keys():
        raise HarkjeError(f"lm.weights: there is no source '{min(strangers)}'; choose from {', '.join(sources)}")
    sources = {name: text for name, text in sources.items() if settings.weights.get(name) != 0}
    if not sources:
        raise HarkjeError("there is no text for a language model; add to text.sources, or raise lm.weights above 0")
    if settings.setup == "pooled":
        return estimate(Corpus.joined(list(sources.values())), settings.order, words, settings.cutoffs), {}
    if settings.setup == "mixture":
        return _mixture(sources, words, dev, languages, settings)

    models, weights = [], {}
    for language in languages:
        own_words = [word for word in words if split_tag(word, languages)[1] in (language, "")]
        texts = {name: stretches(text, languages, language) for name, text in sources.items()}
        texts = {name: text for name, text in texts.items() if len(text.tokens)}
        if not texts:
            raise HarkjeError(f"lm.setup: 'parallel' needs text in '{language}'; add some, or choose 'mixture'")
        model, shares = _mixture(texts, own_words, stretches(dev, languages, language), languages, settings)
        models.append(model)
        weights |= {f"{name} ({language})": share / len(languages) for name, share in shares.items()}
    return mix(models, [1.0] * len(models), by_context=True), weights


def _mixture(
    sources: Mapping[str, Corpus], words: Sequence[str], dev: Corpus, languages: Sequence[str], settings: LmSettings
) -> tuple[NgramModel, dict[str, float]]:
    models = [estimate(text, settings.order, words, settings.cutoffs) for text in sources.values()]
    fitted = np.ones(len(models))
    if len(dev.tokens):
        predictions = Predictions.of(models, dev, settings.by_context, balanced(dev, languages))
        fitted = predictions.fit(PRIOR * len(dev.tokens))
    # The fitted sources share what the given weights leave over.
    given = np.array([settings.weights.get(name, 0.0) for name in sources])
    weights = np.where(given > 0, given, (1 - given.sum()) * fitted / (fitted[given == 0].sum() or 1))
    if weights.min() <= 0:
        raise HarkjeError("lm.weights: these leave nothing for the other sources; make their sum less than 1")
    weights /= weights.sum()
    return mix(models, weights.tolist(), settings.by_context), dict(zip(sources, weights.tolist(), strict=True))
