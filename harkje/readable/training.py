"""Learning capitals and punctuation from written sentences."""

import math
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from harkje.readable.examples import Mark, Token, examples
from harkje.readable.model import Model
from harkje.readable.restorer import Restorer
from harkje.readable.vocabulary import Vocabulary, commonest, name_odds
from harkje.text.capitals import CODE
from harkje.text.normalise import normalise
from harkje.training.loop import train
from harkje.training.settings import Schedule

SCHEDULE = Schedule(epochs=3, learning_rate=0.012)
WINDOW = 48  # words in a row
ROWS = (4, 32)  # in a batch: few for a small text, so that it gets enough steps
BATCHES = (100, 1000)  # in an epoch: what those steps aim for, and the most, however large the text
MIN_WORDS = 5000  # less text teaches only how names are written
MAX_WORDS = 3_000_000
RUN = 200  # sentences
DEV_ROWS = 64


def train_restorer(sentences: Sequence[str], languages: Sequence[str]) -> Restorer:
    """Learn from sentences as they are written, in the order of their documents. Any amount will do, even none."""
    tokens = [token for sentence in examples(_sample(sentences)) for token in sentence]
    # The first word of a sentence has its capital anyway.
    telling = [False, *(token.mark < Mark.STOP for token in tokens)][: len(tokens)]
    with torch.random.fork_rng([]), tempfile.TemporaryDirectory() as folder:
        torch.manual_seed(SCHEDULE.seed)
        model = Model(_vocabulary(tokens, telling, languages))
        if len(tokens) >= MIN_WORDS:
            train(_Task(model, tokens, telling), SCHEDULE, Path(folder) / "checkpoint")
    return Restorer(model.eval())


def _sample(sentences: Sequence[str]) -> Iterator[str]:
    """Runs of sentences, evenly spread, with about `MAX_WORDS` at most."""
    share = MAX_WORDS / max(sum(sentence.count(" ") + 1 for sentence in sentences), MAX_WORDS)
    for run, start in enumerate(range(0, len(sentences), RUN)):
        if math.ceil(share * (run + 1)) > math.ceil(share * run):
            yield from sentences[start : start + RUN]


def _vocabulary(tokens: Sequence[Token], telling: Sequence[bool], languages: Sequence[str]) -> Vocabulary:
    counts = Counter((token.key, token.form) for token, tells in zip(tokens, telling, strict=True) if tells)
    cases: dict[str, tuple[int, int]] = {}
    names: dict[str, str] = {}
    phrases: dict[str, str] = {}
    for (key, form), count in counts.most_common():
        upper, lower = cases.get(key, (0, 0))
        if form == form.lower():
            cases[key] = upper, lower + count
        else:
            cases[key] = upper + count, lower
            names.setdefault(key, form)
        if count > 1 and CODE.fullmatch(form):
            for language in languages:
                phrases.setdefault(" ".join(normalise(form, language)), form)
    return Vocabulary(common=commonest([token.key for token in tokens]), cases=cases, names=names, phrases=phrases)


class _Task:
    """A batch is the places where its rows start. Rows start anywhere, as a recording's windows do."""

    def __init__(self, model: Model, tokens: Sequence[Token], telling: Sequence[bool]) -> None:
        keys = [token.key for token in tokens]
        is_name, tells = np.array([token.form != token.form.lower() for token in tokens]), np.array(telling)
        others = model.vocabulary.case_counts(keys) - np.stack([is_name, ~is_name], 1) * tells[:, None]
        self.model = model
        self._columns = [
            torch.from_numpy(column)
            for column in (model.vocabulary.encode(keys), np.array([token.mark for token in tokens]))
        ] + [torch.from_numpy(column.astype(np.float32)) for column in (is_name, tells, name_odds(others))]
        rows = np.arange(len(tokens) // WINDOW - 1) * WINDOW
        self._dev, self._rows = np.split(rows, [min(DEV_ROWS, len(rows) // 20)])

    def batches(self, random: np.random.Generator) -> list[np.ndarray]:
        size = int(np.clip(len(self._rows) // BATCHES[0], *ROWS))
        count = min(len(self._rows) // size, BATCHES[1])
        rows = random.permutation(self._rows)[: count * size] + random.integers(WINDOW)
        return list(rows.reshape(count, size))

    def dev_batches(self) -> list[np.ndarray]:
        return [self._dev]

    def loss(self, batch: np.ndarray, device: torch.device) -> tuple[Tensor, int]:
        places = torch.from_numpy(batch)[:, None] + torch.arange(WINDOW)
        codes, marks, is_name, tells, odds = (column[places].to(device) for column in self._columns)
        mark_logits, name_logits = self.model(codes)
        of_marks = nn.functional.cross_entropy(mark_logits.flatten(0, 1), marks.flatten(), reduction="sum")
        of_names = nn.functional.binary_cross_entropy_with_logits(name_logits + odds, is_name, tells, reduction="sum")
        return of_marks + of_names, marks.numel()

    def after_step(self, step: int) -> None:
        pass
