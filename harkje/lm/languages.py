"""The languages of a tagged text."""

from collections.abc import Sequence

import numpy as np

from harkje.lm.corpus import Corpus, without_empty_sentences
from harkje.lm.ngram import END
from harkje.tags import split_tag

MAX_BOOST = 10  # a few stray words of a language must not decide the weights


def token_languages(text: Corpus, languages: Sequence[str]) -> np.ndarray:
    """For each token, the index of its language. An untagged one, such as a sentence end, goes with the word before."""
    numbers = {language: number for number, language in enumerate(languages)}
    tags = np.array([numbers.get(split_tag(word, languages)[1], -1) for word in text.words], np.int8)[text.tokens]
    last_tagged = np.maximum.accumulate(np.where(tags >= 0, np.arange(len(tags)), 0))
    return np.maximum(tags[last_tagged], 0)


def balanced(text: Corpus, languages: Sequence[str]) -> np.ndarray:
    """How many times to count each token, so that all languages weigh the same."""
    spoken = token_languages(text, languages)
    counts = np.bincount(spoken)
    importance = np.minimum(counts.max() / counts[spoken], MAX_BOOST)
    return importance / importance.mean()


def stretches(text: Corpus, languages: Sequence[str], language: str) -> Corpus:
    """The words of one language, each unbroken run of them as a sentence."""
    inside = token_languages(text, languages) == languages.index(language)
    tokens = np.where(inside, text.tokens, END).astype(np.int32)
    return Corpus(text.words, without_empty_sentences(tokens))
