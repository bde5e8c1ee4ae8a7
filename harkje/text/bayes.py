"""The classifier of Bentum et al. (2022, appendix A): naive Bayes over letter n-grams, sentence then word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harkje.text.material import Material
from harkje.text.sentences import Sentences

LONGEST_NGRAM = 3
STATED_BONUS = 10.0  # log odds; overlapping n-grams count the same evidence several times


@dataclass
class NaiveBayes:
    ngrams: list[str]
    shared: list[str]  # words that occur in more than one language
    sentence_weights: np.ndarray  # log P(n-gram | language) in running text; a last row of zeros for the unseen
    word_weights: np.ndarray  # the same, with each word counted once

    @classmethod
    def train(cls, materials: Sequence[Material]) -> "NaiveBayes":
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.naive_bayes import MultinomialNB

        words, labels, counts = [], [], []
        for label, material in enumerate(materials):
            text = Sentences.of([*material.sentences] if any(material.sentences) else [sorted(material.listed)])
            words += text.words
            labels += [label] * len(text.words)
            counts += text.counts.tolist()
        vectorizer = CountVectorizer(analyzer=_ngrams)
        features = vectorizer.fit_transform(words)

        def weights(word_counts: list[int] | None) -> np.ndarray:
            fitted = MultinomialNB().fit(features, labels, sample_weight=word_counts)
            return np.vstack([fitted.feature_log_prob_.T, np.zeros(len(materials))]).astype(np.float32)

        everywhere = Sentences.of([words])
        shared = sorted(word for word, count in zip(everywhere.words, everywhere.counts, strict=True) if count > 1)
        return cls(list(vectorizer.get_feature_names_out()), shared, weights(counts), weights(None))

    def __post_init__(self) -> None:
        if not self.sentence_weights.shape == self.word_weights.shape == (len(self.ngrams) + 1, self.size):
            raise ValueError("its tables differ in size")
        self._rows = {ngram: row for row, ngram in enumerate(self.ngrams)}
        self._shared = set(self.shared)

    @property
    def size(self) -> int:
        return self.word_weights.shape[-1]

    def label(self, text: Sentences, stated: int | None = None) -> np.ndarray:
        """A word that several languages have gets the language of its sentence; any other is classified alone."""
        of_sentence = np.repeat(self.label_sentences(text, stated), text.lengths)
        return np.where(self.is_shared(text), of_sentence, self.label_words(text))

    def label_sentences(self, text: Sentences, stated: int | None = None) -> np.ndarray:
        scores = text.sums(self._scores(text.words, self.sentence_weights))
        if stated is not None:
            scores[:, stated] += STATED_BONUS
        return scores.argmax(axis=1)

    def label_words(self, text: Sentences) -> np.ndarray:
        return self._scores(text.words, self.word_weights).argmax(axis=1)[text.tokens]

    def is_shared(self, text: Sentences) -> np.ndarray:
        return np.array([not word or word in self._shared for word in text.words], dtype=bool)[text.tokens]

    def _scores(self, words: list[str], weights: np.ndarray) -> np.ndarray:
        ngrams = Sentences.of(map(_ngrams, words))
        return ngrams.sums(weights[[self._rows.get(ngram, -1) for ngram in ngrams.words]])


def _ngrams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded[start : start + n] for n in range(1, LONGEST_NGRAM + 1) for start in range(len(padded) - n + 1)]
