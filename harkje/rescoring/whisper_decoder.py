"""Whisper's decoder over prefix trees: each prefix is read once, whether it is searched or scored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from harkje.acoustic.whisper import Attention, Layer, Sizes
from harkje.rescoring.attention import attend_few

SILENT_FRAMES = 100
HISTORY = 2  # prefixes end alike if they have this many last tokens in common
DRIFT = 3  # and are in about the same place if their lengths differ by no more than this
LOGIT_ROWS = 128  # at a time
Prefix = tuple[int, ...]


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__(width, heads, hidden)
        self.encoder_attn_layer_norm, self.encoder_attn = nn.LayerNorm(width), Attention(width, heads)


@dataclass(eq=False)
class Node:
    """A token in its place, and what the decoder expects after it."""

    token: int
    path: list[int]  # the numbers of the nodes from the root to this one
    state: Tensor = field(init=False)
    log_total: float = field(init=False)  # of the logits
    followers: list[tuple[int, float]] = field(init=False)  # the likeliest tokens, with their log-probabilities


class Tree:
    """The prefixes that have been read for one stretch of sound.

    Those that end alike in about the same place share a node, as in Kaldi's lattice rescoring (Liu et al., 2014). So a
    text that differs from another in one word costs a few nodes, however long it goes on.
    """

    def __init__(self, sound: list[tuple[Tensor, Tensor]]) -> None:
        self.sound = sound  # the keys and values of each layer
        self.text = [(keys[:, :, :0], values[:, :, :0]) for keys, values in sound]
        self.nodes: dict[Prefix, Node] = {(): Node(0, [])}
        self._by_ending: defaultdict[Prefix, list[Node]] = defaultdict(list)
        self._size = 0

    def grow(self, prefixes: Iterable[Prefix]) -> list[Node]:
        """Give these prefixes, and what they begin with, a node each; return the new nodes."""
        new = []
        for prefix in prefixes:
            for start in (prefix[:length] for length in range(1, len(prefix) + 1)):
                if start in self.nodes:
                    continue
                before, alike = self.nodes[start[:-1]].path, self._by_ending[start[-HISTORY:]]
                near = (node for node in alike if abs(len(node.path) - len(before) - 1) <= DRIFT)
                node = next((node for node in near if node.path[-1] not in before), None)  # a repetition goes on
                if node is None:
                    node = Node(start[-1], [*before, self._size])
                    self._size += 1
                    alike.append(node)
                    new.append(node)
                self.nodes[start] = node
        return new

    def mask(self, new: Sequence[Node], like: Tensor) -> Tensor:
        """Lets each new node attend to its own path only."""
        mask = np.full((len(new), self._size), -np.inf, np.float32)
        for row, node in zip(mask, new, strict=True):
            row[node.path] = 0
        return torch.from_numpy(mask).to(like)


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

    def read(self, work: Sequence[tuple[Tree, Iterable[Prefix]]], best: int = 0) -> None:
        """Read the new prefixes of all trees at once, and note the `best` followers of each."""
        busy = [(tree, new) for tree, prefixes in work if (new := tree.grow(prefixes))]
        if not busy:
            return
        nodes, states = [node for _, new in busy for node in new], self._states(busy)
        for first in range(0, len(nodes), LOGIT_ROWS):
            self._look_ahead(nodes[first : first + LOGIT_ROWS], states[first : first + LOGIT_ROWS], best)

    def score(self, tree: Tree, tokens: Prefix, given: int) -> float:
        """The log-probability of the tokens after the first `given`. All but the last have been read."""
        nodes = [tree.nodes[tokens[:length]] for length in range(given, len(tokens))]
        logits = torch.stack([node.state for node in nodes]).float() * self.embed_tokens.weight[list(tokens[given:])]
        return float(logits.sum()) - sum(node.log_total for node in nodes)

    def _look_ahead(self, nodes: Sequence[Node], states: Tensor, best: int) -> None:
        logits = self.logits(states).float()
        totals = logits.logsumexp(1, keepdim=True)
        for node, state, (total,) in zip(nodes, states, totals.tolist(), strict=True):
            node.state, node.log_total = state, total
        if best:
            scores, tokens = logits.add_(self.barred).topk(best)
            for node, *followers in zip(nodes, tokens.tolist(), (scores - totals).tolist(), strict=True):
                node.followers = list(zip(*followers, strict=True))

    def _states(self, busy: Sequence[tuple[Tree, list[Node]]]) -> Tensor:
        """The linear layers take all nodes together, so their weights pass through the processor once."""
        nodes, sizes = [node for _, new in busy for node in new], [len(new) for _, new in busy]
        states = self.embed_tokens.weight[[node.token for node in nodes]]
        places = [min(len(node.path), len(self.embed_positions.weight)) - 1 for node in nodes]
        states = (states + self.embed_positions.weight[places])[None]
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
            heads = [attend_few(queries, *tree.sound[depth]) for (tree, _), queries in zip(busy, asked, strict=True)]
            states = layer.feed_forward(states + layer.encoder_attn.output(torch.cat(heads, 2)))
        return self.layer_norm(states)[0]
