"""A back-off n-gram model as an automaton over flat arrays.

Every n-gram is a node. Node 0 is the empty context and node 1 + w the unigram of word w. Longer n-grams follow by
order, then by context, then by last word, so the children of a node lie side by side. Values are log10, as in ARPA.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harkje.arrays import damaged, read_array
from harkje.errors import HarkjeError
from harkje.files import atomic_folder, read_json, write_json
from harkje.jit import njit

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")  # the first words of every model
UNKNOWN, START, END = range(3)
NEVER = -99.0  # ARPA's way to write a probability of zero
MAX_ORDER = 6
FORMAT_VERSION = 1
HEADER = "ngram.json"
THREADS = 2  # for reading, linking and writing


class Tables(NamedTuple):
    word: np.ndarray  # int32: the last word of the n-gram
    log_prob: np.ndarray  # float32
    backoff: np.ndarray  # float32
    first_child: np.ndarray  # int32: node n has the children first_child[n] : first_child[n + 1]
    suffix: np.ndarray  # int32: the longest n-gram of the model that ends this one and is shorter


@njit(cache=True, nogil=True, inline="always")
def find_child(tables: Tables, node: int, word: int) -> int:
    """The node of this n-gram with `word` appended, or -1."""
    if node == 0:
        return 1 + word
    low, end = np.int64(tables.first_child[node]), np.int64(tables.first_child[node + 1])
    high = end
    while low < high:
        middle = (low + high) >> 1
        if tables.word[middle] < word:
            low = middle + 1
        else:
            high = middle
    return low if low < end and tables.word[low] == word else -1  # type: ignore[return-value]


@njit(cache=True, nogil=True, inline="always")
def back_off(tables: Tables, state: int, word: int) -> tuple[float, int]:
    """The log10 probability of `word` after `state`, and the longest n-gram that matched."""
    log_prob = 0.0
    node = find_child(tables, state, word)
    while node < 0:
        log_prob += tables.backoff[state]
        state = tables.suffix[state]
        node = find_child(tables, state, word)
    return log_prob + tables.log_prob[node], node


@njit(cache=True, nogil=True, _nrt=False)  # counting references to the five arrays would take most of the time
def advance(tables: Tables, state: int, word: int) -> tuple[float, int]:
    """The log10 probability of `word` after `state`, and the shortest state that predicts as the new history does."""
    log_prob, node = back_off(tables, state, word)
    while node and tables.first_child[node] == tables.first_child[node + 1] and tables.backoff[node] == 0:
        node = tables.suffix[node]
    return log_prob, node


@dataclass(frozen=True, eq=False)
class NgramModel:
    words: list[str]
    counts: tuple[int, ...]  # the number of n-grams of each order
    tables: Tables

    @property
    def order(self) -> int:
        return len(self.counts)

    @property
    def start_state(self) -> int:
        return 1 + START

    @cached_property
    def word_ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    def ids(self, words: Sequence[str]) -> np.ndarray:
        """The id of each word, with that of `<unk>` for a word that the model lacks."""
        return np.array([self.word_ids.get(word, UNKNOWN) for word in words], np.int32)

    def nodes(self, order: int) -> slice:
        """Where the n-grams of one order are. Order 0 is the empty context."""
        sizes = (1, *self.counts)
        return slice(sum(sizes[:order]), sum(sizes[: order + 1]))

    def contexts(self) -> np.ndarray:
        """For each node, the node of its n-gram without the last word."""
        children = np.diff(self.tables.first_child)
        children[0] += 1  # the empty context stands as its own
        return np.repeat(np.arange(len(children), dtype=np.int32), children)

    def log_probs(self, sentence: Sequence[str]) -> list[float]:
        """The log10 probability of each word of a sentence, and of its end."""
        state, log_probs = self.start_state, []
        for word in (*sentence, SPECIAL_WORDS[END]):
            log_prob, state = advance(self.tables, state, self.word_ids.get(word, UNKNOWN))
            log_probs.append(log_prob)
        return log_probs

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, HEADER) as draft:
            for name, array in self.tables._asdict().items():
                np.save(draft / f"{name}.npy", array)
            write_json(draft / HEADER, {"format_version": FORMAT_VERSION, "counts": self.counts, "words": self.words})

    @classmethod
    def load(cls, folder: Path) -> "NgramModel":
        """Map a saved model into memory."""
        header = read_json(folder / HEADER)
        if not isinstance(header, dict) or header.get("format_version") != FORMAT_VERSION:
            raise HarkjeError(f"not a language model of format {FORMAT_VERSION}; make it again", folder / HEADER)
        words, counts = header.get("words"), header.get("counts")
        if not (
            isinstance(words, list)
            and isinstance(counts, list)
            and ({*map(type, words)}, {*map(type, counts)}) == ({str}, {int})
            and (tuple(words[:3]), len(words)) == (SPECIAL_WORDS, counts[0])
            and min(counts) >= 0
        ):
            raise damaged(folder / HEADER)
        parts = zip(Tables._fields, ("i4", "f4", "f4", "i4", "i4"), strict=True)
        model = cls(words, tuple(counts), Tables(*(read_array(folder / f"{name}.npy", dtype) for name, dtype in parts)))
        if name := model._unsound_table():
            raise damaged(folder / f"{name}.npy")
        return model

    def _unsound_table(self) -> str | None:
        """Compiled code checks no bounds, so every index must be known to stay inside its array."""
        word, _, _, first_child, suffix = self.tables
        size = 1 + sum(self.counts)
        for name, array in self.tables._asdict().items():
            if len(array) != size + (name == "first_child"):
                return name
        if word.view(np.uint32).max() >= len(self.words):
            return "word"
        if (first_child[0], first_child[-1]) != (1, size) or (first_child[:-1] > first_child[1:]).any():
            return "first_child"
        orders = map(self.nodes, range(1, self.order + 1))
        if suffix[0] or any(suffix[nodes].view(np.uint32).max(initial=0) >= nodes.start for nodes in orders):
            return "suffix"
        return None
