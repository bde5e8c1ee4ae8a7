"""Text as word ids: a sentence a line, words between white space, and otherwise taken as it is."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from unicodedata import is_normalized

import numpy as np

from harkje.errors import HarkjeError
from harkje.jit import njit
from harkje.lm.blocks import NEWLINE, RETURN, SPACE, Vocabulary, WordTable, read_blocks, read_word, word_table
from harkje.lm.ngram import END, START, THREADS, UNKNOWN
from harkje.parallel import threaded_map

MAX_TOKENS = 300_000_000  # keeps the nodes of a 6-gram model within 32 bits
LINE_END = 0  # no word has this number

log = logging.getLogger("harkje")


@dataclass(frozen=True, eq=False)
class Corpus:
    words: list[str]
    tokens: np.ndarray  # int32 indices into `words`, with END after each sentence

    @classmethod
    def read(cls, paths: Iterable[Path]) -> "Corpus":
        vocabulary = Vocabulary()
        parts: list[np.ndarray] = []
        size = 0
        for path in paths:
            for numbers, table in threaded_map(_split_block, read_blocks(path), THREADS):
                parts.append(_tokens(numbers, vocabulary.ids_of(table, path)))
                size += len(parts[-1])
                if size > MAX_TOKENS:
                    raise HarkjeError(f"over {MAX_TOKENS:,} words; train on parts of the text and mix the models", path)
        if not size:
            raise HarkjeError("there are no words here; give text with a sentence on each line", path)
        _warn_of_lookalikes(vocabulary)
        return cls(list(vocabulary), np.concatenate(parts))

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> "Corpus":
        vocabulary = Vocabulary()
        numbers, table = _split_block("\n".join(map(" ".join, sentences)).encode() + b"\n")
        tokens = _tokens(numbers, vocabulary.ids_of(table, None))
        return cls(list(vocabulary), tokens)

    @classmethod
    def joined(cls, corpora: Sequence["Corpus"]) -> "Corpus":
        words = list(Vocabulary(word for corpus in corpora for word in corpus.words))
        return cls(words, np.concatenate([corpus.over(words).tokens for corpus in corpora]))

    def renamed(self, rename: Callable[[str], str]) -> "Corpus":
        vocabulary = Vocabulary()
        ids = np.array([vocabulary[rename(word)] for word in self.words], np.int32)
        return Corpus(list(vocabulary), ids[self.tokens])

    def over(self, words: Iterable[str]) -> "Corpus":
        """The same text in a fixed vocabulary. Other words become `<unk>`."""
        vocabulary = words if isinstance(words, Vocabulary) else Vocabulary(words)
        ids = np.array([vocabulary.get(word, UNKNOWN) for word in self.words], np.int32)
        return Corpus(list(vocabulary), ids[self.tokens])

    def sentences(self) -> Iterator[list[str]]:
        for sentence in np.split(self.tokens, np.flatnonzero(self.tokens == END) + 1)[:-1]:
            yield [self.words[word] for word in sentence[:-1].tolist()]

    def sentence_numbers(self) -> np.ndarray:
        """For each token, the sentence that it is in."""
        ends = self.tokens == END
        return np.cumsum(ends) - ends

    def select(self, sentences: np.ndarray) -> "Corpus":
        """The sentences for which a mask is true."""
        return Corpus(self.words, self.tokens[sentences[self.sentence_numbers()]])

    @property
    def sentence_count(self) -> int:
        return int(np.count_nonzero(self.tokens == END))

    def used_words(self) -> list[str]:
        return [self.words[word] for word in np.flatnonzero(self.word_counts()).tolist()]

    def word_counts(self) -> np.ndarray:
        return np.bincount(self.tokens, minlength=len(self.words))


def _warn_of_lookalikes(words: Iterable[str]) -> None:
    """As in KenLM and SRILM, an accent typed apart makes another word, and a no-break space parts none."""
    for word in filterfalse(str.isascii, words):
        if not is_normalized("NFC", word) or word.split() != [word]:
            log.warning("warning: %a has a loose accent or an unusual space; normalise with `harkje text`", word)
            return


def _split_block(block: bytes) -> tuple[np.ndarray, WordTable]:
    table, numbers = word_table(len(block), len(block) // 2 + 1), np.empty(len(block), np.int32)
    return numbers[: _number_words(np.frombuffer(block, np.uint8), table, numbers)], table


@njit(cache=True, nogil=True, _nrt=False)
def _number_words(block: np.ndarray, table: WordTable, numbers: np.ndarray) -> int:
    position = size = 0
    while position < len(block):
        if block[position] > SPACE:
            numbers[size], position = read_word(table, block, position)
            size += 1
        if block[position] == NEWLINE or block[position] == RETURN:
            numbers[size] = LINE_END
            size += 1
        position += 1
    return size


def _tokens(numbers: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """A line end, `<s>` and `</s>` all end a sentence."""
    ids[LINE_END] = ids[ids == START] = END
    return without_empty_sentences(ids.take(numbers))


def without_empty_sentences(tokens: np.ndarray) -> np.ndarray:
    ends = tokens == END
    return tokens[~(ends & np.roll(ends, 1))]
