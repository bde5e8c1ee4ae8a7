"""Training the transformer on a mixture of texts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from harkje.lm.corpus import Corpus
from harkje.rescoring.piece_model import PieceModel
from harkje.rescoring.pieces import BOUNDARY, Pieces
from harkje.rescoring.settings import NeuralLmSettings
from harkje.rescoring.transformer import Transformer
from harkje.rescoring.trees import ROW
from harkje.training.loop import train

DEV_PIECES = 16_384


def train_model(
    texts: Sequence[tuple[Corpus, float]], dev: Sequence[Sequence[str]], languages: Sequence[str],
    settings: NeuralLmSettings, checkpoint: Path,
) -> PieceModel:  # fmt: skip
    """Train on texts of tagged words, each with its number of passes in an epoch. `dev` is only reported on."""
    counts: dict[str, float] = defaultdict(float)
    for corpus, times in texts:
        for word, count in zip(corpus.words[3:], corpus.word_counts()[3:].tolist(), strict=True):
            counts[word] += count * times
    pieces = Pieces.learn(counts, languages, settings.pieces)
    sources = [_Source(_stream(corpus.sentences(), pieces), times) for corpus, times in texts]

    torch.manual_seed(settings.seed)
    network = Transformer(len(pieces), settings.layers, settings.width, settings.dropout)
    frequencies = 1 + sum(each.times * np.bincount(each.symbols, minlength=len(pieces)) for each in sources)
    network.output.bias.data.copy_(torch.from_numpy(np.log(frequencies / np.mean(frequencies))))  # a unigram at first
    train(_NextPiece(network, sources, _stream(dev, pieces)[:DEV_PIECES], settings.batch_pieces), settings, checkpoint)
    return PieceModel(pieces, network)


@dataclass(frozen=True, eq=False)
class _Source:
    symbols: np.ndarray  # with a boundary after each sentence
    times: float

    def sample(self, random: np.random.Generator) -> list[np.ndarray]:
        ends = np.flatnonzero(self.symbols == BOUNDARY) + 1
        starts = np.concatenate([[0], ends[:-1]])
        chosen = np.resize(random.permutation(len(ends)), round(self.times * len(ends)))
        return [self.symbols[start:end] for start, end in zip(starts[chosen], ends[chosen], strict=True)]


@dataclass(frozen=True, eq=False)
class _NextPiece:
    """Shuffled sentences run on through rows of one length. No sentence sees another."""

    model: Transformer
    sources: Sequence[_Source]
    dev: np.ndarray
    batch_pieces: int

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        sentences = [sentence for source in self.sources for sentence in source.sample(random)]
        shuffled = np.concatenate([sentences[index] for index in random.permutation(len(sentences))] or [[BOUNDARY]])
        return self._cut(shuffled, round(sum(source.times * len(source.symbols) for source in self.sources)))

    def dev_batches(self) -> list[np.ndarray]:
        return self._cut(self.dev, len(self.dev))

    def loss(self, batch: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        stream = torch.from_numpy(batch).to(device, torch.int64)
        symbols, targets = stream[:-1].view(-1, ROW), stream[1:].view(-1, ROW, 1)
        sentence, place = (symbols == BOUNDARY).cumsum(1), torch.arange(ROW, device=device, dtype=torch.int16)
        distances = torch.where(sentence[:, :, None] == sentence[:, None], place[:, None] - place, -1)
        return -self.model(symbols, distances).log_softmax(2).gather(2, targets).float().sum(), targets.numel()

    def after_step(self, step: int) -> None:
        pass

    def _cut(self, symbols: np.ndarray, length: int) -> list[np.ndarray]:
        """Batches of about `length` symbols in all; the text starts again to fill the last row."""
        length = -(-length // ROW) * ROW
        stream = np.insert(np.resize(symbols, length), 0, BOUNDARY)
        return [stream[first : first + self.batch_pieces + 1] for first in range(0, length, self.batch_pieces)]


def _stream(sentences: Iterable[Sequence[str]], pieces: Pieces) -> np.ndarray:
    return np.fromiter(chain.from_iterable(chain.from_iterable(map(pieces.of_words, sentences))), np.int32)
