"""Harkje's own neural language model: a transformer over the pieces of tagged words."""

from collections.abc import Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Literal

import numpy as np
from torch import Tensor

from harkje.files import read_json, write_json
from harkje.rescoring.pieces import BOUNDARY, Pieces
from harkje.rescoring.settings import Shape
from harkje.rescoring.transformer import Transformer
from harkje.rescoring.trees import log_probs
from harkje.settings import Settings, check
from harkje.text.folding import fold
from harkje.training.device import best_device, mixed_precision
from harkje.training.weights import load_weights, write_tensors
from harkje.transcript import Word

HEADER = "transformer.json"
WEIGHTS = "transformer.safetensors"


class _Header(Settings):
    format: Literal[1] = 1
    shape: Shape
    languages: tuple[str, ...]
    pieces: tuple[str, ...]


class PieceModel:
    def __init__(self, pieces: Pieces, network: Transformer) -> None:
        self._device = best_device()
        self.pieces, self.network = pieces, network.to(self._device).eval()

    @classmethod
    def load(cls, folder: Path) -> "PieceModel":
        header = check(_Header, read_json(folder / HEADER), folder / HEADER)
        pieces = Pieces(header.pieces, header.languages)
        network = Transformer(len(pieces), header.shape.layers, header.shape.width)
        load_weights(network, folder / WEIGHTS)
        return cls(pieces, network)

    def save(self, folder: Path) -> None:
        shape = Shape(layers=len(self.network.blocks), width=self.network.width)
        header = _Header(shape=shape, languages=self.pieces.languages, pieces=self.pieces.pieces)
        write_tensors(folder / WEIGHTS, self.network.state_dict())
        write_json(folder / HEADER, header.model_dump())

    def log_probs(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each sentence of tagged words, the natural log-probability of each word and of the end."""
        spelled = [list(self.pieces.of_words(sentence)) for sentence in sentences]
        scored = log_probs(self._logits, len(self.pieces), [[BOUNDARY, *chain(*words)] for words in spelled])
        starts = ([0, *accumulate(map(len, words[:-1]))] for words in spelled)
        return list(map(np.add.reduceat, scored, starts))

    def scores(self, sentences: Sequence[Sequence[Word]]) -> np.ndarray:
        tokens = [fold(" ".join(word.tagged for word in words)).split() for words in sentences]
        return np.array([words.sum() for words in self.log_probs(tokens)], float)

    def _logits(self, symbols: Tensor, distances: Tensor) -> Tensor:
        with mixed_precision(self._device):
            return self.network(symbols.to(self._device), distances.to(self._device))
