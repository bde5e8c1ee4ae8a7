"""The languages of a tagged text."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus, without_empty_sentences
from harkje.lm.ngram import END, SPECIAL_WORDS, NgramModel
from harkje.tags import split_tag, tag

MAX_BOOST = 10  # a few stray words of a language must not decide the weights


def word_languages(words: Sequence[str], languages: Sequence[str]) -> np.ndarray:
    """For each word, the index of its language, or -1 if it has no tag."""
    numbers = {language: number for number, language in enumerate(languages)}
    return np.array([numbers.get(split_tag(word, languages)[1], -1) for word in words], np.int8)


def retagged(model: NgramModel, languages: Sequence[str], language: str, tags: Mapping[str, str]) -> NgramModel:
    """Another tool's model in our tags: `tags` renames its own, and a word without one gets `language`."""
    names = {**{name: name for name in languages}, **tags}
    parts = (split_tag(word, names) for word in model.words[len(SPECIAL_WORDS) :])
    words = [*SPECIAL_WORDS, *(tag(word, names.get(own, language)) for word, own in parts)]
    word, count = Counter(words).most_common(1)[0]
    if count > 1:
        raise HarkjeError(f"lm.models: two words of a model both become '{word}'; change its `language` or `tags`")
    return NgramModel(words, model.counts, model.tables)


def token_languages(text: Corpus, languages: Sequence[str]) -> np.ndarray:
    """For each token, the index of its language. An untagged one, such as a sentence end, goes with the word before."""
    tags = word_languages(text.words, languages)[text.tokens]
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
