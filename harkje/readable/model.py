"""A small bidirectional LSTM that predicts the mark after each word, and whether the word is a name."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from harkje.files import read_json, write_json
from harkje.readable.examples import PRIOR, Mark
from harkje.readable.vocabulary import ENDINGS, FIRST_COMMON, Vocabulary, name_odds
from harkje.settings import check
from harkje.training.weights import load_weights, write_tensors

VECTOR, STATE, HIDDEN = 64, 96, 128
CHUNK, CONTEXT = 2000, 32  # words at a time, and more on each side of them


class Model(nn.Module):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.words = nn.Embedding(FIRST_COMMON + len(vocabulary.common), VECTOR)
        self.endings = nn.Embedding(ENDINGS, VECTOR)
        self.lstm = nn.LSTM(VECTOR, STATE, batch_first=True, bidirectional=True)
        self.hidden = nn.Linear(4 * STATE, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(Mark) + 1)
        nn.init.normal_(self.words.weight, std=0.1)
        nn.init.normal_(self.endings.weight, std=0.1)
        nn.init.zeros_(self.output.weight)  # with the bias below: a model that learns nothing does no harm
        self.output.bias.data = torch.tensor([*PRIOR, 1.0]).log()

    @classmethod
    def load(cls, folder: Path) -> "Model":
        model = cls(check(Vocabulary, read_json(folder / "vocabulary.json"), folder / "vocabulary.json"))
        load_weights(model, folder / "weights.safetensors")
        return model.eval()

    def save(self, folder: Path) -> None:
        write_json(folder / "vocabulary.json", self.vocabulary.model_dump())
        write_tensors(folder / "weights.safetensors", self.state_dict())

    def forward(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of the marks, and what the context adds to the log odds of a name."""
        states, _ = self.lstm(self.words(codes[..., 0]) + self.endings(codes[..., 1]))
        following = nn.functional.pad(states[:, 1:], (0, 0, 0, 1))
        logits = self.output(self.hidden(torch.cat([states, following], -1)).relu()).float()
        return logits[..., :-1], logits[..., -1]

    @torch.no_grad()
    def predict(self, keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """For each word the log-probabilities of the marks, and the log odds that it is a name."""
        codes, marks, names = torch.from_numpy(self.vocabulary.encode(keys)), [], []
        for start in range(0, len(keys), CHUNK):
            before = min(start, CONTEXT)
            mark, name = self(codes[None, start - before : start + CHUNK + CONTEXT])
            marks.append(mark[0, before : before + CHUNK].log_softmax(-1))
            names.append(name[0, before : before + CHUNK])
        return torch.cat(marks).numpy(), torch.cat(names).numpy() + name_odds(self.vocabulary.case_counts(keys))
