"""Grapheme-to-phoneme conversion.

Phonetisaurus pairs each letter with its phones. Two models learn from those pairs: a joint n-gram model, which
remembers stretches of known words, and a network, which sees the whole word. A beam search adds their scores.
"""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from harkje.errors import HarkjeError
from harkje.files import atomic_folder, read_json, write_json
from harkje.jit import njit
from harkje.lexicon import network
from harkje.lexicon.alignment import MAX_PHONES, Graphone, Phones, align
from harkje.lexicon.units import MAX_WORD, within_alphabet
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import END, SPECIAL_WORDS, START, NgramModel, Tables, advance
from harkje.progress import progress
from harkje.settings import Settings, check

ORDER = 6
NGRAM_WEIGHT = 0.8 * math.log(10)  # beside the network's natural logarithms
BEAM_SIZE, BEAM_WIDTH = 12, 12.0
BATCH = 256
HEADER = "g2p.json"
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
        graphones = check(_Header, read_json(folder / HEADER), folder / HEADER).graphones
        ngram = NgramModel.load(folder / "ngram")
        try:
            stored = load((folder / "network.safetensors").read_bytes())
            model = cls(graphones, ngram, [stored[str(index)] for index in range(len(stored))])
            shapes = network.shapes(len(model._letters), int(model._labels.max()) + 1)
            if (
                [weight.shape for weight in model.weights] == shapes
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
        batches = [same[start : start + BATCH] for same in by_length.values() for start in range(0, len(same), BATCH)]
        found = {}
        for batch in progress(batches, "pronouncing"):
            letters = np.array([[self._letters[letter] for letter in spelling] for spelling in batch])
            log_probs = network.forward(self.weights, letters.T)[0].swapaxes(0, 1)[..., self._labels]
            for spelling, ids, scores in zip(batch, letters, np.ascontiguousarray(log_probs), strict=True):
                paths = _search(self.ngram.tables, self._first[ids], self._first[ids + 1], scores).tolist()
                said = (tuple(phone for pair in path for phone in self.graphones[pair][1]) for path in paths)
                found[spelling] = list(dict.fromkeys(filter(None, said)))[:count]
        return {word: found[spelling] if spelling else [] for word, spelling in spellings.items()}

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
def _search(tables: Tables, firsts: np.ndarray, ends: np.ndarray, network_scores: np.ndarray) -> np.ndarray:
    """The best paths through a word, best first: a graphone for each letter."""
    paths = np.zeros((1, len(firsts)), np.int64)
    scores, states = np.zeros(1), np.full(1, 1 + START)
    for position in range(len(firsts) - 1, -1, -1):
        first, choices = firsts[position], ends[position] - firsts[position]
        next_scores, next_states = np.empty(len(paths) * choices), np.empty(len(paths) * choices, np.int64)
        for step in range(len(next_scores)):
            parent, graphone = step // choices, first + step % choices
            log_prob, next_states[step] = advance(tables, states[parent], len(SPECIAL_WORDS) + graphone)
            if position == 0:
                log_prob += advance(tables, next_states[step], END)[0]
            next_scores[step] = scores[parent] + network_scores[position, graphone] + NGRAM_WEIGHT * log_prob
        kept = np.argsort(-next_scores)[:BEAM_SIZE]
        kept = kept[next_scores[kept] > next_scores[kept[0]] - BEAM_WIDTH]
        paths, scores, states = paths[kept // choices], next_scores[kept], next_states[kept]
        paths[:, position] = first + kept % choices
    return paths
