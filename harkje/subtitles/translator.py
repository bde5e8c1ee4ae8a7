"""A Hugging Face translation model, told the languages in the way that its family expects."""

from collections.abc import Sequence
from typing import Any

import torch

from harkje.acoustic.pretrained import from_pretrained, load_network
from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.training.device import best_device

BATCH = 16
BEAM = 4


class Translator:
    """Knows T5 (task prefixes), M2M100, MADLAD-400 (`<2de>`) and Marian, for one pair or with `>>deu<<` targets."""

    def __init__(self, model: str, target: str) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        self.name, self.target = model, target
        self._tokenizer = from_pretrained(AutoTokenizer, model)
        self._model = load_network(AutoModelForSeq2SeqLM, model, torch.float32).to(best_device())
        tasks = getattr(self._model.config, "task_specific_params", None) or {}
        self._prefixes = {
            task.split("_")[1]: settings.get("prefix", "")
            for task, settings in tasks.items()
            if task.startswith("translation_") and task.endswith(f"_to_{target}")
        }
        vocabulary = self._tokenizer.get_vocab()
        self._marker = next((f"{token} " for token in (f"<2{target}>", f">>{target}<<") if token in vocabulary), "")
        self._codes: dict[str, int] = getattr(self._tokenizer, "lang_code_to_id", {})
        is_pair = getattr(self._tokenizer, "target_lang", None) == target
        if not (self._prefixes or self._marker or target in self._codes or is_pair):
            raise HarkjeError(f"this model does not translate into '{target}'; name another model or language", model)

    def __call__(self, sentences: Sequence[str], source: str) -> list[str]:
        prefix, options = self._instructions(source)
        order = sorted(range(len(sentences)), key=lambda place: len(sentences[place]))
        results = [""] * len(sentences)
        for first in progress(range(0, len(order), BATCH), "translating", unit="batch"):
            places = order[first : first + BATCH]
            texts = [prefix + sentences[place] for place in places]
            inputs = self._tokenizer(texts, padding=True, truncation=True, return_tensors="pt").to(self._model.device)
            limit = 2 * inputs["input_ids"].shape[1] + 10
            tokens = self._model.generate(**inputs, num_beams=BEAM, do_sample=False, max_length=limit, **options)
            for place, text in zip(places, self._tokenizer.batch_decode(tokens, skip_special_tokens=True), strict=True):
                results[place] = text
        return results

    def _instructions(self, source: str) -> tuple[str, dict[str, Any]]:
        """What to put before each sentence, and what to tell `generate`."""
        if source in self._prefixes:
            return self._prefixes[source], {}
        if source in self._codes:
            self._tokenizer.src_lang = source
            return "", {"forced_bos_token_id": self._codes[self.target]}
        if self._prefixes or self._codes:
            language = f"'{source}'" if source else "an unknown language"
            raise HarkjeError(f"this model does not translate {language} into '{self.target}'; name another", self.name)
        return self._marker, {}
