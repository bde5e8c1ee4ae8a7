"""What rescoring asks of a language model, and how one is opened."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from harkje.rescoring.causal_model import CausalModel
from harkje.rescoring.piece_model import HEADER, PieceModel
from harkje.transcript import Word


class LanguageModel(Protocol):
    def scores(self, sentences: Sequence[Sequence[Word]]) -> np.ndarray:
        """The natural log-probability of each sentence, its end included. Pass many at once: they share prefixes."""

    def save(self, folder: Path) -> None:
        """Write all that `load_language_model` needs."""


def load_language_model(source: str | Path) -> LanguageModel:
    """A folder that stage 7 or `save` wrote, or a Hugging Face causal language model by name or folder."""
    return PieceModel.load(Path(source)) if Path(source, HEADER).is_file() else CausalModel(str(source))
