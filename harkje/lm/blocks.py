"""Large text files as blocks of bytes, and their words as numbers. Python sees each distinct word of a block once."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harkje.errors import HarkjeError
from harkje.files import NOT_UTF8
from harkje.jit import njit
from harkje.lm.ngram import SPECIAL_WORDS

BLOCK_BYTES = 2 << 20
MAX_LINE_BYTES = 128 << 20
GZIP_MAGIC = b"\x1f\x8b"
NEWLINE, RETURN, TAB, SPACE = b"\n\r\t "  # a space and every byte below it separate words


def read_blocks(path: Path) -> Iterator[bytes]:
    """Yield whole lines of a plain or gzipped file. Every block ends in a newline, which stops compiled loops."""
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        try:
            while block := stream.read(BLOCK_BYTES):
                rest = stream.readline(MAX_LINE_BYTES)
                if len(rest) == MAX_LINE_BYTES:
                    raise HarkjeError(f"a line is over {MAX_LINE_BYTES >> 20} MiB; put a sentence on each line", path)
                block = block.removeprefix(codecs.BOM_UTF8) + rest
                yield block if block.endswith(b"\n") else block + b"\n"
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise HarkjeError("this gzip file is cut off or damaged; copy it again", path) from None


class WordTable(NamedTuple):
    """A hash table that numbers the distinct words of a text, from 1."""

    slots: np.ndarray  # word numbers by hash; 0 is free
    spellings: np.ndarray  # the words' bytes, each followed by a newline
    ends: np.ndarray  # word n is spellings[ends[n - 1] : ends[n]]
    size: np.ndarray  # one element: the number of words


def word_table(size: int, most: int) -> WordTable:
    """With room for `most` distinct words, of `size` bytes together with a separator after each."""
    slots = np.zeros(1 << most.bit_length(), np.uint32)
    return WordTable(slots, np.empty(size, np.uint8), np.zeros(most + 1, np.uint32), np.zeros(1, np.int64))


def words_in(table: WordTable, path: Path | None) -> list[str]:
    try:
        return table.spellings[: table.ends[table.size[0]]].tobytes().decode().split("\n")[:-1]
    except UnicodeDecodeError:
        raise HarkjeError(NOT_UTF8, path) from None


@njit(cache=True, nogil=True, inline="always")
def find_word(table: WordTable, block: np.ndarray, start: int) -> tuple[int, int]:
    """The slot of the word that begins at `start`, or a free one if it is new; and where the word ends."""
    slots, spellings, ends, _ = table
    end, code = start, 2166136261
    while block[end] > SPACE:
        code = (code ^ block[end]) * 16777619  # FNV-1a
        end += 1
    length = end - start
    slot = (code ^ (code >> 24)) & (len(slots) - 1)
    while slots[slot]:
        known, same = np.int64(ends[slots[slot] - 1]), 0
        while same < length and spellings[known + same] == block[start + same]:
            same += 1
        if same == length and spellings[known + length] == NEWLINE:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot, end


@njit(cache=True, nogil=True, inline="always")
def read_word(table: WordTable, block: np.ndarray, start: int) -> tuple[int, int]:
    """The number of the word that begins at `start`, and where it ends. A new word is added."""
    slots, spellings, ends, size = table
    slot, end = find_word(table, block, start)
    if not slots[slot]:
        free, length = np.int64(ends[size[0]]), end - start
        for offset in range(length):
            spellings[free + offset] = block[start + offset]
        spellings[free + length] = NEWLINE
        size[0] += 1
        slots[slot], ends[size[0]] = size[0], free + length + 1
    return slots[slot], end


class Vocabulary(dict[str, int]):
    """Word ids in order of first appearance. Looking a word up adds it."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        super().__init__(zip(dict.fromkeys((*SPECIAL_WORDS, *words)), count()))

    def __missing__(self, word: str) -> int:
        self[word] = len(self)
        return self[word]

    def ids_of(self, table: WordTable, path: Path | None) -> np.ndarray:
        """The id for each word number of a block."""
        return np.array([0, *map(self.__getitem__, words_in(table, path))], np.int32)


def extended(known: list[str], words: Iterable[str]) -> tuple[list[str], dict[str, int]]:
    """`known` followed by those of `words` that it lacks, and the place in that list of each of `words`.

    `known` is often much the longer, so it is not put in a table.
    """
    wanted = dict.fromkeys(words)
    places = {word: place for place, word in enumerate(known) if word in wanted}
    added = [word for word in wanted if word not in places]
    return known + added, places | {word: place for place, word in enumerate(added, len(known))}
