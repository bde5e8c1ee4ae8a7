"""Whisper's decoder over prefix trees: each prefix is read once, whether it is searched or scored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from harkje.acoustic.whisper import Attention, Layer, Sizes

SILENT_FRAMES = 100
Prefix = tuple[int, ...]


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__(width, heads, hidden)
        self.encoder_attn_layer_norm, self.encoder_attn = nn.LayerNorm(width), Attention(width, heads)


class Tree:
    """The prefixes that have been read for one stretch of sound."""

    def __init__(self, sound: list[tuple[Tensor, Tensor]]) -> None:
        self.sound = sound  # the keys and values of each layer
        self.text = [(keys[:, :, :0], values[:, :, :0]) for keys, values in sound]
        self.paths: dict[Prefix, list[int]] = {(): []}  # the nodes of each prefix
        self.outlooks: dict[Prefix, tuple[Tensor, float]] = {}  # the last state, and the log of its logits' total

    def grow(self, prefixes: Iterable[Prefix]) -> list[Prefix]:
        """Add nodes for these prefixes and for what they begin with; return the new ones."""
        new = []
        for prefix in prefixes:
            for start in (prefix[:length] for length in range(1, len(prefix) + 1)):
                if start not in self.paths:
                    self.paths[start] = [*self.paths[start[:-1]], len(self.paths) - 1]
                    new.append(start)
        return new

    def mask(self, new: Sequence[Prefix], like: Tensor) -> Tensor:
        """Lets each new node attend to its own path only."""
        mask = torch.full((len(new), len(self.paths) - 1), -torch.inf, dtype=like.dtype)
        rows = [row for row, prefix in enumerate(new) for _ in prefix]
        mask[rows, [node for prefix in new for node in self.paths[prefix]]] = 0
        return mask.to(like.device)


@dataclass(frozen=True)
class Followers:
    """The likeliest tokens after a prefix, with their log-probabilities."""

    tokens: list[int]
    scores: list[float]


class WhisperDecoder(nn.Module):
    silence: Tensor  # frames from all over a silent window: without any, it repeats itself at the end of a stretch
    barred: Tensor  # minus infinity for the tokens that are never proposed

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width = sizes.d_model
        self.embed_tokens = nn.Embedding.from_pretrained(torch.empty(sizes.vocab_size, width))
        self.embed_positions = nn.Embedding.from_pretrained(torch.empty(sizes.max_target_positions, width))
        self.layers: Any = nn.Sequential(
            *(
                DecoderLayer(width, sizes.decoder_attention_heads, sizes.decoder_ffn_dim)
                for _ in range(sizes.decoder_layers)
            )
        )
        self.layer_norm = nn.LayerNorm(width)
        self.register_buffer("barred", torch.empty(sizes.vocab_size))
        self.register_buffer("silence", torch.empty(SILENT_FRAMES, width))
        self.logits: nn.Module

    def listen(self, sounds: Sequence[Tensor]) -> list[Tree]:
        """An empty tree for each stretch of the encoder's frames."""
        frames = torch.cat([part for sound in sounds for part in (sound.to(self.silence), self.silence)])[None]
        lengths = [len(sound) + SILENT_FRAMES for sound in sounds]
        layers = [[part.split(lengths, 2) for part in layer.encoder_attn.memory(frames)] for layer in self.layers]
        return [
            Tree([(keys[number].contiguous(), values[number].contiguous()) for keys, values in layers])
            for number in range(len(sounds))
        ]

    def read(self, work: Sequence[tuple[Tree, Iterable[Prefix]]], best: int = 0) -> list[dict[Prefix, Followers]]:
        """Read the new prefixes of all trees at once, and give the `best` followers of each."""
        grown = [(tree, tree.grow(prefixes)) for tree, prefixes in work]
        busy = [(tree, new) for tree, new in grown if new]
        if not busy:
            return [{} for _ in work]
        states = self._states(busy)
        totals: list[float] = []
        followers: list[Followers] = []
        for some in states.split(128):
            logits = self.logits(some)
            totals += (total := logits.float().logsumexp(1)).tolist()
            scores, tokens = (logits + self.barred).topk(best)
            followers += map(Followers, tokens.tolist(), (scores - total[:, None]).tolist())
        for (tree, prefix), state, total in zip(((t, p) for t, new in busy for p in new), states, totals, strict=True):
            tree.outlooks[prefix] = (state, total)
        found = iter(followers)
        return [{prefix: next(found) for prefix in new} for _, new in grown]

    def score(self, tree: Tree, tokens: Prefix, given: int) -> float:
        """The log-probability of the tokens after the first `given`. All but the last have been read."""
        states, totals = zip(*(tree.outlooks[tokens[:length]] for length in range(given, len(tokens))), strict=True)
        logits = torch.stack(states).float() * self.embed_tokens.weight[list(tokens[given:])]
        return float(logits.sum()) - sum(totals)

    def _states(self, busy: Sequence[tuple[Tree, list[Prefix]]]) -> Tensor:
        """The linear layers take all nodes together, so their weights pass through the processor once."""
        prefixes, sizes = [prefix for _, new in busy for prefix in new], [len(new) for _, new in busy]
        states = self.embed_tokens.weight[[prefix[-1] for prefix in prefixes]]
        states = (states + self.embed_positions.weight[[len(prefix) - 1 for prefix in prefixes]])[None]
        masks = [tree.mask(new, states) for tree, new in busy]
        for depth, layer in enumerate(self.layers):
            attention, normed = layer.self_attn, layer.self_attn_layer_norm(states)
            parts = (part.split(sizes, 2) for part in (attention.queries(normed), *attention.memory(normed)))
            heads = []
            for (tree, _), mask, queries, *memory in zip(busy, masks, *parts, strict=True):
                keys, values = (torch.cat(pair, 2) for pair in zip(tree.text[depth], memory, strict=True))
                tree.text[depth] = (keys, values)
                heads.append(nn.functional.scaled_dot_product_attention(queries, keys, values, mask))
            states = states + attention.output(torch.cat(heads, 2))
            asked = layer.encoder_attn.queries(layer.encoder_attn_layer_norm(states)).split(sizes, 2)
            heads = [
                nn.functional.scaled_dot_product_attention(queries, *tree.sound[depth])
                for (tree, _), queries in zip(busy, asked, strict=True)
            ]
            states = layer.feed_forward(states + layer.encoder_attn.output(torch.cat(heads, 2)))
        return self.layer_norm(states)[0]
