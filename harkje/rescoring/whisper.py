"""Whisper's opinion of stretches of sound that its encoder has already heard: texts of its own, and scores of ours."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from harkje.acoustic.encoders import WEIGHTS, load_encoder
from harkje.acoustic.kernels import Int8Linear
from harkje.acoustic.pretrained import from_pretrained, load_network
from harkje.acoustic.settings import Precision
from harkje.acoustic.speed import has_int8, speed_up
from harkje.acoustic.whisper import HOP, Sizes
from harkje.errors import HarkjeError
from harkje.files import read_text
from harkje.rescoring.whisper_decoder import SILENT_FRAMES, Prefix, Tree, WhisperDecoder
from harkje.training.weights import load_weights, write_tensors

BEAM = 3
BEAM_WIDTH = 5.0  # a path that falls this far behind, in log-probability, is dropped
START, END = "<|startoftranscript|>", "<|endoftext|>"


@dataclass
class Hearing:
    """One stretch of sound, in one language."""

    tree: Tree
    prompt: Prefix
    paths: list[tuple[float, Prefix]] = field(default_factory=list)  # that the search goes on with
    ended: list[tuple[float, Prefix]] = field(default_factory=list)


class WhisperJudge:
    def __init__(self, folder: Path, precision: Precision = "auto") -> None:
        try:
            self._tokenizer: Any = Tokenizer.from_str(read_text(folder / "tokenizer.json"))
        except Exception as error:  # the library has no narrower type
            raise HarkjeError(f"this is damaged ({error}); copy the file again", folder / "tokenizer.json") from None
        self._end, sizes = self._tokenizer.token_to_id(END), Sizes.read(folder)
        self._longest = sizes.max_target_positions
        with torch.device("meta"):
            self._decoder, logits = WhisperDecoder(sizes), nn.Linear(sizes.d_model, sizes.vocab_size, bias=False)
        load_weights(self._decoder, folder / WEIGHTS)
        # With so few rows at a time, fetching the weights takes longer than using them, so int8 beats bf16.
        precision = "int8" if precision == "auto" else precision
        speed_up(self._decoder, precision)
        logits.weight = self._decoder.embed_tokens.weight
        self._decoder.logits = Int8Linear(logits) if precision == "int8" and has_int8() else logits

    def knows(self, language: str) -> bool:
        return self._tokenizer.token_to_id(f"<|{language}|>") is not None

    def listen(self, sounds: Sequence[Tensor], languages: Sequence[str]) -> list[Hearing]:
        prompts = ((START, f"<|{language}|>", "<|transcribe|>", "<|notimestamps|>") for language in languages)
        return [
            Hearing(tree, tuple(map(self._tokenizer.token_to_id, prompt)))
            for tree, prompt in zip(self._decoder.listen(sounds), prompts, strict=True)
        ]

    def propose(self, hearings: Sequence[Hearing], expected: Sequence[str]) -> list[list[str]]:
        """The best texts of a beam search, best first. None is much longer or shorter than the `expected` one."""
        lengths = [len(self._tokens(text)) for text in expected]
        for hearing in hearings:
            hearing.paths = [(0.0, hearing.prompt)]
        while any(hearing.paths for hearing in hearings):
            self._decoder.read([(each.tree, (path for _, path in each.paths)) for each in hearings], BEAM)
            for hearing, length in zip(hearings, lengths, strict=True):
                steps = [
                    (score + gain, (*path, token))
                    for score, path in hearing.paths
                    for token, gain in hearing.tree.nodes[path].followers
                    if token != self._end or len(path) - len(hearing.prompt) > length // 2
                ]
                floor = max((score for score, _ in steps + hearing.ended), default=0) - BEAM_WIDTH
                hearing.paths = []
                for score, path in sorted(steps, reverse=True)[:BEAM]:
                    if score > floor:
                        is_over = path[-1] == self._end or len(path) >= min(length * 5 // 4 + 10, self._longest)
                        (hearing.ended if is_over else hearing.paths).append((score, path))
        return [[self._tokenizer.decode(path) for _, path in sorted(each.ended, reverse=True)] for each in hearings]

    def score(self, hearings: Sequence[Hearing], texts: Sequence[Sequence[str]]) -> list[list[float]]:
        """The log-probability that each hearing begins with each of its texts."""
        paths = [
            [(*hearing.prompt, *self._tokens(text))[: self._longest] for text in own]
            for hearing, own in zip(hearings, texts, strict=True)
        ]
        work = list(zip(hearings, paths, strict=True))
        self._decoder.read([(hearing.tree, (path[:-1] for path in own)) for hearing, own in work])
        return [[self._decoder.score(each.tree, path, len(each.prompt)) for path in own] for each, own in work]

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(f" {text}", add_special_tokens=False).ids


def keep_judge(name: str, encoder: Path, folder: Path) -> None:
    """Copy the decoder of the Whisper model whose encoder was kept in `encoder`."""
    from transformers import AutoTokenizer, GenerationConfig, WhisperModel

    tokenizer = from_pretrained(AutoTokenizer, name).backend_tokenizer
    weights: Mapping[str, Tensor] = load_network(WhisperModel, name, torch.float16).decoder.state_dict()
    barred, end = torch.zeros(len(weights["embed_tokens.weight"]), dtype=torch.float16), tokenizer.token_to_id(END)
    # Without digits it writes numbers as they were said, which is how they can be aligned.
    digits = [token for token in range(end) if any(map(str.isdigit, tokenizer.decode([token])))]
    barred[digits + list(from_pretrained(GenerationConfig, name).suppress_tokens or ())] = -torch.inf
    barred[end + 1 :] = -torch.inf
    heard = load_encoder(encoder).encode(torch.zeros(Sizes.read(encoder).max_source_positions * 2 * HOP))
    silence = heard[torch.linspace(0, len(heard) - 1, SILENT_FRAMES).long()].half()
    write_tensors(folder / WEIGHTS, {**weights, "barred": barred, "silence": silence})
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    shutil.copyfile(encoder / "config.json", folder / "config.json")
