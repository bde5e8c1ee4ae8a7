"""One model from text sources in several languages, in one of three set-ups.

pooled    all text together
mixture   a model for each source, interpolated
parallel  a mixture for each language, side by side. No n-gram spans a switch: to switch, the decoder backs off to the
          unigram and pays its own switch cost.

Ready-made models join the first two set-ups as further parts of a mixture.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.blocks import Vocabulary
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.languages import balanced, stretches
from harkje.lm.mix import mix
from harkje.lm.ngram import NgramModel
from harkje.lm.settings import LmSettings
from harkje.lm.weights import Predictions
from harkje.tags import split_tag

PRIOR = 0.02  # of the dev text, credited to each source: one that the dev text does not resemble keeps some weight
ROUNDING = 1e-6


def combine(
    sources: Mapping[str, Corpus],
    ready: Mapping[str, NgramModel],
    words: Sequence[str],
    dev: Corpus,
    languages: Sequence[str],
    settings: LmSettings,
) -> tuple[NgramModel, dict[str, float]]:
    """A model over `words` and those of the `ready` models, and the weight of each of its parts."""
    names = [*sources, *ready]
    optional = [*(model.name for model in settings.models), *(f"switched-{language}" for language in languages)]
    if strangers := settings.weights.keys() - {*names, *optional}:
        raise HarkjeError(f"lm.weights: there is no source '{min(strangers)}'; choose from {', '.join(names)}")
    left_over = sum(settings.weights.get(name, 0) for name in names) < 1 - ROUNDING
    sources = {name: text for name, text in sources.items() if settings.weights.get(name, left_over)}
    ready = {name: model for name, model in ready.items() if settings.weights.get(name, left_over)}
    if not sources and not ready:
        raise HarkjeError("there is no text for a language model; add to text.sources, or raise lm.weights above 0")
    if settings.setup == "pooled" and sources:
        if weighted := sources.keys() & settings.weights.keys():
            raise HarkjeError(f"lm.weights: '{min(weighted)}' is pooled with the other text; give it 0 or no weight")
        sources = {"pooled": Corpus.joined(list(sources.values()))}
    if settings.setup != "parallel":
        return _mixture({**_estimated(sources, words, settings), **ready}, dev, languages, settings)
    if ready:
        raise HarkjeError("lm.setup: 'parallel' cannot take lm.models apart by language; choose 'mixture'")

    models = []
    weights: dict[str, float] = {}
    for language in languages:
        own_words = [word for word in words if split_tag(word, languages)[1] in (language, "")]
        texts = {name: stretches(text, languages, language) for name, text in sources.items()}
        if not (parts := _estimated(texts, own_words, settings)):
            raise HarkjeError(f"lm.setup: 'parallel' needs text in '{language}'; add some, or choose 'mixture'")
        model, shares = _mixture(parts, stretches(dev, languages, language), languages, settings)
        models.append(model)
        weights |= {f"{name} ({language})": share / len(languages) for name, share in shares.items()}
    return mix(models, [1.0] * len(models), by_context=True), weights


def _estimated(sources: Mapping[str, Corpus], words: Sequence[str], settings: LmSettings) -> dict[str, NgramModel]:
    order, cutoffs = settings.order, settings.cutoffs
    vocabulary = Vocabulary(words)  # once, as it is much larger than most sources
    return {name: estimate(text, order, vocabulary, cutoffs) for name, text in sources.items() if len(text.tokens)}


def _mixture(
    parts: Mapping[str, NgramModel], dev: Corpus, languages: Sequence[str], settings: LmSettings
) -> tuple[NgramModel, dict[str, float]]:
    models = list(parts.values())
    if len(models) == 1:
        return models[0], dict.fromkeys(parts, 1.0)
    fitted = np.ones(len(models))
    if len(dev.tokens):
        predictions = Predictions.of(models, dev, settings.by_context, balanced(dev, languages))
        fitted = predictions.fit(PRIOR * len(dev.tokens))
    # The fitted sources share what the given weights leave over.
    given = np.array([settings.weights.get(name, 0.0) for name in parts])
    weights = np.where(given > 0, given, (1 - given.sum()) * fitted / (fitted[given == 0].sum() or 1))
    weights /= weights.sum()
    return mix(models, weights.tolist(), settings.by_context), dict(zip(parts, weights.tolist(), strict=True))
