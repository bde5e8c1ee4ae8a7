"""A Hugging Face causal language model as a judge of sentences. It sees no language tags."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from harkje.acoustic.pretrained import from_pretrained, load_network, save_pretrained
from harkje.errors import HarkjeError
from harkje.rescoring.trees import CONTEXT, log_probs
from harkje.training.device import best_device
from harkje.transcript import Word

_FORK = ([1, 2, 3, 4, 5, 6, 7, 8], [1, 2, 9, 8, 7])  # two sequences that begin alike, to try a model on
_ROUNDING = 1e-3


class CausalModel:
    def __init__(self, name: str) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self._device = best_device()
        # Not bfloat16: GPT-2's logits lie near -100, where that type has steps of 0.5.
        self._model = load_network(AutoModelForCausalLM, name, torch.float32).to(self._device)
        self._tokenizer = from_pretrained(AutoTokenizer, name)
        config = self._model.config.get_text_config()
        self._vocabulary = config.vocab_size
        self._context = min(CONTEXT, getattr(config, "max_position_embeddings", CONTEXT))

        starts = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
        self._start: list[int] = [token for token in starts if token is not None][:1]
        if not self._start or len(self._tokenizer) <= len(self._tokenizer.all_special_ids):
            raise HarkjeError("this has no tokenizer with a start or end token; name a causal language model", name)
        alone = self._log_probs(_FORK, share=False)
        if abs(alone[0][0] - alone[1][0]) > _ROUNDING:
            raise HarkjeError("this model sees the words that it should predict; name a causal language model", name)
        self.reads_trees = self._reads_fork_as(alone)

    def save(self, folder: Path) -> None:
        save_pretrained(self._model, folder)
        save_pretrained(self._tokenizer, folder)

    def scores(self, sentences: Sequence[Sequence[Word]]) -> np.ndarray:
        scored = self._log_probs([self.tokens(sentence) for sentence in sentences], self.reads_trees)
        return np.array([tokens.sum() for tokens in scored], float)

    def tokens(self, sentence: Sequence[Word]) -> list[int]:
        """As the model has seen sentences: with a capital and a full stop. Its own end token ends whole documents."""
        text = " ".join(word.text for word in sentence) + "."
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return self._start + self._tokenizer.encode(text[0].upper() + text[1:], **options)

    def _reads_fork_as(self, alone: list[np.ndarray]) -> bool:
        """Whether branches score as they do alone. A recurrent model, or one that ignores given positions, fails."""
        try:
            together = self._log_probs(_FORK, share=True)
        except (IndexError, RuntimeError, TypeError, ValueError):  # it takes no mask of four dimensions
            return False
        return np.allclose(np.concatenate(alone), np.concatenate(together), rtol=0, atol=_ROUNDING)

    def _log_probs(self, sequences: Sequence[list[int]], share: bool) -> list[np.ndarray]:
        return log_probs(self._trees if share else self._lines, self._vocabulary, sequences, self._context, share)

    def _trees(self, symbols: Tensor, distances: Tensor) -> Tensor:
        distances = distances.to(self._device)
        mask = torch.where(distances[:, None] < 0, torch.finfo(torch.float32).min, 0.0)
        depths = distances.amax(2).long()
        return self._model(symbols.to(self._device), attention_mask=mask, position_ids=depths, use_cache=False).logits

    def _lines(self, symbols: Tensor, distances: Tensor) -> Tensor:
        """The padding comes last, so it needs no mask."""
        return self._model(symbols[:, : self._context].to(self._device), use_cache=False).logits
