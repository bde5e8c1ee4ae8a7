"""Grapheme-to-phoneme conversion.

Each letter is paired with its phones. Two models learn from those pairs: a joint n-gram model as in Phonetisaurus,
which remembers stretches of known words, and a network, which sees the whole word. A beam search adds their scores.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save
from threadpoolctl import threadpool_limits

from harkje.errors import HarkjeError
from harkje.files import atomic_folder, read_json, write_json
from harkje.jit import njit
from harkje.lexicon import network
from harkje.lexicon.alignment import MAX_PHONES, Graphone, Phones, align
from harkje.lexicon.units import MAX_WORD, within_alphabet
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import END, SPECIAL_WORDS, START, NgramModel, Tables, advance
from harkje.parallel import threaded_map
from harkje.progress import progress
from harkje.settings import Settings, check

ORDER = 6
NGRAM_WEIGHT = 0.8 * math.log(10)  # beside the network's natural logarithms
BEAM_SIZE, BEAM_WIDTH = 12, 12.0
UNLIKELY = 8.0  # a graphone that the network puts this far below a letter's best is not tried
BATCH_LETTERS, THREADS = 512, 2  # with larger arrays, fetching fresh memory takes a third of the time
HEADER = "g2p.json"
_STEP = np.dtype([("score", float), ("state", int), ("graphone", int), ("parent", int)])
log = logging.getLogger("harkje")


@dataclass(frozen=True, eq=False)
class G2P:
    graphones: Sequence[Graphone]  # sorted; the words of `ngram` are their numbers
    ngram: NgramModel  # reads from right to left, as endings decide the stress
    weights: network.Weights

    @classmethod
    def train(cls, lexicon: Mapping[str, Sequence[Phones]]) -> "G2P":
        """Learn from folded words, each with its pronunciations."""
        entries = [(word, phones) for word in sorted(lexicon) for phones in lexicon[word]]
        usable = [(word, phones) for word, phones in entries if len(phones) / MAX_PHONES <= len(word) <= MAX_WORD]
        words = align(usable) if usable else []
        if not words:
            raise HarkjeError(f"G2P has nothing to learn from; give words with at most {MAX_PHONES} phones a letter")
        log.info("G2P learns from %d of %d pronunciations", len(words), len(entries))
        graphones = sorted({graphone for word in words for graphone in word})
        names = {graphone: str(number) for number, graphone in enumerate(graphones)}
        ngram = estimate(Corpus.of([names[pair] for pair in word[::-1]] for word in words), ORDER, names.values())
        letters, labels = map(_numbered, zip(*graphones, strict=True))
        examples = [[(letters[letter], labels[phones]) for letter, phones in word] for word in words]
        return cls(graphones, ngram, network.train(examples, len(letters), len(labels)))

    @classmethod
    def load(cls, folder: Path) -> "G2P":
        if not (folder / HEADER).is_file():
            raise HarkjeError(f"this is not a G2P model: it has no {HEADER}; make one with `harkje g2p train`", folder)
        graphones = check(_Header, read_json(folder / HEADER), folder / HEADER).graphones
        ngram = NgramModel.load(folder / "ngram")
        try:
            stored = load((folder / "network.safetensors").read_bytes())
            model = cls(graphones, ngram, [stored[str(index)] for index in range(len(stored))])
            shapes = network.shapes(len(model._letters), int(model._labels.max()) + 1)
            if (
                [(weight.shape, weight.dtype) for weight in model.weights] == [(shape, np.float32) for shape in shapes]
                and len(ngram.words) == len(SPECIAL_WORDS) + len(graphones)
                and list(graphones) == sorted(graphones)
            ):
                return model
        except (SafetensorError, KeyError, ValueError):
            pass
        raise HarkjeError("this G2P model is damaged; copy it again or train it again", folder)

    def save(self, folder: Path) -> None:
        with atomic_folder(folder, HEADER) as draft:
            self.ngram.save(draft / "ngram")
            named = {str(index): weight for index, weight in enumerate(self.weights)}
            (draft / "network.safetensors").write_bytes(save(named))
            write_json(draft / HEADER, _Header(graphones=list(self.graphones)).model_dump())

    def pronounce(self, words: Iterable[str], count: int = 1) -> dict[str, list[Phones]]:
        """Up to `count` pronunciations of each word, the best first; none if it has a sign that no rule can read."""
        alphabet = frozenset(self._letters)
        spellings = {word: within_alphabet(word, alphabet) for word in words}
        by_length = defaultdict(list)
        for spelling in dict.fromkeys(filter(None, spellings.values())):
            by_length[len(spelling)].append(spelling)
        batches = []
        for length, same in by_length.items():
            size = math.ceil(BATCH_LETTERS / length)
            batches += [same[start : start + size] for start in range(0, len(same), size)]
        found: dict[str, list[Phones]] = {}
        with threadpool_limits(1):
            for some in threaded_map(partial(self._pronounce_batch, count), progress(batches, "pronouncing"), THREADS):
                found |= some
        return {word: found[spelling] if spelling else [] for word, spelling in spellings.items()}

    def _pronounce_batch(self, count: int, spellings: list[str]) -> dict[str, list[Phones]]:
        """The spellings have one length, and only letters that the model knows."""
        letters = np.array([[self._letters[letter] for letter in spelling] for spelling in spellings])
        logits, _ = network.forward(self.weights, letters.T)
        paths = _search(self.ngram.tables, self._first, self._labels, letters, logits)
        return {spelling: self._said(best, count) for spelling, best in zip(spellings, paths, strict=True)}

    def _said(self, paths: np.ndarray, count: int) -> list[Phones]:
        """The first `count` pronunciations among a word's paths, of which some may sound the same or be silent."""
        found: list[Phones] = []
        for path in paths:
            if len(found) == count or path[0] < 0:
                break
            phones = tuple([phone for graphone in path.tolist() for phone in self.graphones[graphone][1]])
            if phones and phones not in found:
                found.append(phones)
        return found

    @cached_property
    def _letters(self) -> dict[str, int]:
        return _numbered(letter for letter, _ in self.graphones)

    @cached_property
    def _labels(self) -> np.ndarray:
        """The network's output for each graphone."""
        labels = _numbered(phones for _, phones in self.graphones)
        return np.array([labels[phones] for _, phones in self.graphones])

    @cached_property
    def _first(self) -> np.ndarray:
        """Letter n has the graphones from `_first[n]` to `_first[n + 1]`."""
        return np.searchsorted([self._letters[letter] for letter, _ in self.graphones], range(len(self._letters) + 1))


class _Header(Settings):
    format: Literal[1] = 1
    graphones: list[Graphone]


def _numbered(items: Iterable) -> dict:
    return {item: number for number, item in enumerate(sorted(set(items)))}


@njit(cache=True, nogil=True)
def _search(tables: Tables, first: np.ndarray, labels: np.ndarray, words: np.ndarray, logits: np.ndarray) -> np.ndarray:
    """[word, rank, letter]: the graphones of each word's best paths, and -1 where it has fewer.

    Logits need no softmax here: at each letter, that would take the same amount off every path.
    """
    count, length = words.shape
    paths = np.full((count, BEAM_SIZE, length), -1, np.int32)
    beams = np.zeros((length + 1, BEAM_SIZE + 1), _STEP)  # from each letter to the end of the word; the best first
    beams[length, 0].state = 1 + START
    for word in range(count):
        size = 1
        for place in range(length - 1, -1, -1):
            letter = words[word, place]
            choices = first[letter], first[letter + 1]
            size = _extend(
                tables, beams[place + 1, :size], beams[place], choices, labels, logits[place, word], not place
            )
        for rank in range(size):
            parent = rank
            for place in range(length):
                paths[word, rank, place], parent = beams[place, parent].graphone, beams[place, parent].parent
    return paths


@njit(cache=True, nogil=True, _nrt=False)
def _extend(
    tables: Tables,
    old: np.ndarray,
    new: np.ndarray,
    choices: tuple[int, int],
    labels: np.ndarray,
    logits: np.ndarray,
    is_last: bool,
) -> int:
    """Fill the beam `new` with the best ways to add one letter to `old`, and return their number."""
    likeliest, size = -np.inf, 0
    for graphone in range(choices[0], choices[1]):
        likeliest = max(likeliest, logits[labels[graphone]])
    for graphone in range(choices[0], choices[1]):
        if logits[labels[graphone]] < likeliest - UNLIKELY:
            continue
        for parent in range(len(old)):
            log_prob, state = advance(tables, old[parent].state, len(SPECIAL_WORDS) + graphone)
            if is_last:
                log_prob += advance(tables, state, END)[0]
            score = old[parent].score + logits[labels[graphone]] + NGRAM_WEIGHT * log_prob
            rank = size
            while rank and new[rank - 1].score < score:
                new[rank] = new[rank - 1]  # a beam has a spare place for the step that drops out
                rank -= 1
            new[rank].score, new[rank].state, new[rank].graphone, new[rank].parent = score, state, graphone, parent
            size = min(size + 1, BEAM_SIZE)
    while new[size - 1].score < new[0].score - BEAM_WIDTH:
        size -= 1
    return size
