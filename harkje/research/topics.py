"""The topics of a corpus: passages of its text, LDA, and the number of topics that is most coherent."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from harkje.adaptation.papers import TABLES
from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import END
from harkje.parallel import threaded_map
from harkje.progress import progress
from harkje.readable.packs import rules
from harkje.research.lda import Lda, coherence
from harkje.research.table import FORMATS, UNPACKERS, read_texts
from harkje.share import pack_languages
from harkje.text.documents import find_documents, read_sentences
from harkje.text.normalise import telling_words

PASSAGE_WORDS = 400  # a meeting has many subjects, and a sentence too few words to show one
MIN_PASSAGES = 10
MIN_USES, MAX_SHARE = 2, 0.2  # a word counts if it is in this many passages, and at most in this share of them
FEW_PASSAGES = 50  # below this, so small a share would leave no word of a main topic
MIN_LETTERS = 3
MAX_WORDS = 10_000
MAX_TOPICS = 200
COHERENT_WORDS = 15
AS_GOOD = 0.002  # a difference in coherence


@dataclass(frozen=True, eq=False)
class Passages:
    counts: csr_array  # [passage, word]
    words: list[str]
    meetings: list[str]
    owners: np.ndarray  # [passage]: its place in `meetings`

    @classmethod
    def of(cls, texts: Iterable[tuple[str, str]], stop_words: Collection[str] = ()) -> "Passages":
        """From pairs of a meeting and some of its text. Function words go by their frequency, so no list is needed."""
        said: dict[str, list[str]] = defaultdict(list)
        for meeting, row in texts:
            said[meeting].append(" ".join(row.replace("<", " ").split()))  # so that `<s>` ends no meeting
        meetings = {meeting: rows for meeting, rows in said.items() if any(rows)}
        text = Corpus.of(meetings.values()).renamed(_word_of)
        lengths = np.diff(np.flatnonzero(text.tokens == END), prepend=-1)
        parts = np.maximum(np.round(lengths / PASSAGE_WORDS), 1).astype(int)  # passages in each meeting
        if parts.sum() < MIN_PASSAGES:
            raise HarkjeError(
                f"topics need {MIN_PASSAGES} meetings, or {MIN_PASSAGES * PASSAGE_WORDS:,} words; add text"
            )
        owners = np.repeat(np.arange(len(parts)), parts)
        places = _passage_of_each_token(lengths, parts)
        counts = csr_array((np.ones(len(places), np.float32), (places, text.tokens)), (len(owners), len(text.words)))
        kept = _telling(counts, text.words, {*stop_words, *_function_words()})
        return cls(counts[:, kept], [text.words[word] for word in kept.tolist()], list(meetings), owners)


@dataclass(frozen=True, eq=False)
class Topics:
    passages: Passages
    lda: Lda
    coherences: list[float]  # of each topic

    @classmethod
    def fit(cls, passages: Passages, count: int, seed: int = 0) -> "Topics":
        lda = Lda.fit(passages.counts, count, seed)
        return cls(passages, lda, [coherence(passages.counts, words) for words in lda.top_words(COHERENT_WORDS)])

    @property
    def coherence(self) -> float:
        """By share, or one small topic of set phrases, such as those of a vote, would decide for the fewest topics."""
        return float(np.dot(self.coherences, self.shares))

    @property
    def shares(self) -> list[float]:
        return (self.lda.words.sum(axis=0) / self.lda.words.sum()).tolist()

    def words(self, count: int) -> list[list[str]]:
        return [[self.passages.words[word] for word in topic] for topic in self.lda.top_words(count).tolist()]

    def by_meeting(self) -> dict[str, list[float]]:
        totals = np.zeros((len(self.passages.meetings), len(self.coherences)))
        np.add.at(totals, self.passages.owners, self.lda.passages)
        return dict(zip(self.passages.meetings, (totals / totals.sum(axis=1, keepdims=True)).tolist(), strict=True))


def fit_each(passages: Passages, counts: Sequence[int], seed: int = 0) -> list[Topics]:
    """A model for each number of topics that the text has passages for."""
    if not all(2 <= count <= MAX_TOPICS for count in counts):
        raise HarkjeError(f"choose from 2 to {MAX_TOPICS} topics")
    if not (possible := sorted({count for count in counts if count <= len(passages.owners)})):
        raise HarkjeError(f"the text has only {len(passages.owners)} passages; choose fewer topics than that")
    fitted = threaded_map(lambda count: Topics.fit(passages, count, seed), possible, os.cpu_count() or 1)
    return list(progress(fitted, "fitting", total=len(possible)))


def most_coherent(models: Sequence[Topics]) -> Topics:
    """The first that is as good as the best. Past some number coherence levels off, and only chance would choose."""
    best = max(model.coherence for model in models)
    return next(model for model in models if model.coherence >= best - AS_GOOD)


def texts_in(paths: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """The rows of corpus tables, and the sentences of documents, each of which counts as a meeting."""
    for path in paths:
        if path.suffix.lower() in (*FORMATS, *TABLES, *UNPACKERS) and not path.is_dir():
            yield from ((meeting or path.name, text) for meeting, text in read_texts(path))
        else:
            yield from ((str(each), sentence) for each in find_documents(path) for sentence in read_sentences(each))


def _passage_of_each_token(lengths: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Each meeting, of so many tokens, is cut into so many equal parts."""
    meetings = zip(np.cumsum(parts) - parts, lengths, parts, strict=True)
    return np.concatenate([first + np.arange(length) * count // length for first, length, count in meetings])


def _telling(counts: csr_array, words: Sequence[str], stop_words: Collection[str]) -> np.ndarray:
    """The columns of the words that set passages apart: neither rare nor everywhere."""
    uses, passages = np.bincount(counts.indices, minlength=len(words)), counts.shape[0]
    most = max(MAX_SHARE * passages, min(passages, FEW_PASSAGES) / 2)
    is_word = np.array([len(word) >= MIN_LETTERS and word[0] != "<" and word not in stop_words for word in words])
    telling = np.flatnonzero(is_word & (uses >= MIN_USES) & (uses <= most))
    if len(telling) < COHERENT_WORDS:
        raise HarkjeError("too few words set one passage apart from another; add text")
    return np.sort(telling[np.argsort(-uses[telling], kind="stable")[:MAX_WORDS]])


def _word_of(piece: str) -> str:
    """Without capitals and punctuation. A figure or a mark is `<unk>`."""
    return piece if piece[0] == "<" else max(telling_words(piece), key=len, default="<unk>")


def _function_words() -> set[str]:
    """Those of the packs: a language that few speak would keep its own below `MAX_SHARE`."""
    return {word for pack in map(rules, pack_languages()) for word in pack.openers | pack.binders | pack.fillers}
