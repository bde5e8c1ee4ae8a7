"""Minimum discrimination information: the model nearest to a given one that favours some words.

    p'(w | h) = p(w | h) s(w) / Z(h), where s(w) = (wanted p(w) / present p(w)) ** rate

The result is exact and has the same n-grams (Kneser, Peters and Klakow 1997).
"""

from collections.abc import Sequence

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.backoff import linear, log10, lower_order
from harkje.lm.corpus import Corpus
from harkje.lm.languages import word_languages
from harkje.lm.ngram import NEVER, SPECIAL_WORDS, START, NgramModel
from harkje.lm.traffic import word_frequencies

LEAST_SHARE = 1e-12  # a word that the model all but forbids must not get a boundless ratio


def known_counts(model: NgramModel, text: Corpus) -> np.ndarray:
    """How often a text has each word of a model, without `<unk>` and the sentence ends."""
    counts = np.bincount(model.ids(text.words), text.word_counts(), len(model.words))
    counts[: len(SPECIAL_WORDS)] = 0
    return counts


def unigram_ratios(counts: np.ndarray, present: np.ndarray) -> np.ndarray:
    """How many times more frequent each word is in a text than at present, with Witten-Bell smoothing."""
    types = np.count_nonzero(counts)
    return (counts / present + types) / (counts.sum() + types) if types else np.ones(len(counts))


def toward_counts(model: NgramModel, counts: np.ndarray, rate: float, languages: Sequence[str] = ()) -> NgramModel:
    """Move the word frequencies toward `counts`, within each language: Dutch papers do not make Frisian rarer."""
    present, groups = np.maximum(word_frequencies(model), LEAST_SHARE), word_languages(model.words, languages)
    ratios = np.ones(len(counts))
    for group in np.unique(groups):
        words = groups == group
        words[: len(SPECIAL_WORDS)] = False
        ratios[words] = unigram_ratios(counts[words], present[words] / present[words].sum())
    return rescale(model, ratios, rate)


def rescale(model: NgramModel, ratios: np.ndarray, rate: float) -> NgramModel:
    """The model with s = `ratios` ** `rate`, a ratio for each word."""
    if not 0 <= rate <= 1:
        raise HarkjeError(f"the adaptation rate is {rate}; choose one from 0 to 1")
    tables, context = model.tables, model.contexts()
    scale = (ratios**rate)[tables.word]
    scaled, backoff = scale * linear(tables.log_prob), linear(tables.backoff)
    total = np.ones(len(context))
    total[0] = scaled[model.nodes(1)].sum()
    for order in range(2, model.order + 1):
        nodes, histories = model.nodes(order), model.nodes(order - 1)
        listed = np.bincount(context[nodes], scaled[nodes], histories.stop)[histories]
        below = scale[nodes] * lower_order(model, context, nodes)
        listed_below = np.bincount(context[nodes], below, histories.stop)[histories]
        total_below = total[tables.suffix[histories]]
        total[histories] = listed + backoff[histories] * np.maximum(total_below - listed_below, 0)
        backoff[histories] *= total_below / total[histories]
    log_prob = log10(scaled / total[context]).astype(np.float32)
    log_prob[0], log_prob[1 + START] = 0, NEVER
    return NgramModel(
        model.words, model.counts, tables._replace(log_prob=log_prob, backoff=log10(backoff).astype(np.float32))
    )
