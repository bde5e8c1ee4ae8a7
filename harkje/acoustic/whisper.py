"""Whisper's layers and encoder (Radford et al., 2022), under the parameter names of transformers.

Unlike the encoder of transformers, this one takes a window of any length, and starts in a fraction of a second.
"""

from pathlib import Path

import torch
from pydantic import BaseModel, Field
from torch import Tensor, nn
from torch.nn.functional import gelu

from harkje.acoustic.kernels import attend
from harkje.files import read_json
from harkje.settings import check

FFT, HOP = 400, 160  # samples


class Sizes(BaseModel):
    """What we need of `config.json`."""

    d_model: int = Field(gt=0)
    num_mel_bins: int = Field(gt=0)
    max_source_positions: int = Field(gt=0)
    encoder_layers: int = Field(gt=0, le=256)
    encoder_attention_heads: int = Field(gt=0)
    encoder_ffn_dim: int = Field(gt=0)
    max_target_positions: int = Field(gt=0)
    decoder_layers: int = Field(gt=0, le=256)
    decoder_attention_heads: int = Field(gt=0)
    decoder_ffn_dim: int = Field(gt=0)
    vocab_size: int = Field(gt=0)

    @classmethod
    def read(cls, folder: Path) -> "Sizes":
        return check(cls, read_json(folder / "config.json"), folder / "config.json")


class Attention(nn.Module):
    """The projections around attention. Heads are laid out as batch by head by time by channel."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.scale = heads, (width // heads) ** -0.5
        self.q_proj, self.k_proj = nn.Linear(width, width), nn.Linear(width, width, bias=False)
        self.v_proj, self.out_proj = nn.Linear(width, width), nn.Linear(width, width)

    def queries(self, states: Tensor) -> Tensor:
        return self._split(self.q_proj(states))

    def memory(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return self._split(self.k_proj(states)), self._split(self.v_proj(states))

    def output(self, heads: Tensor) -> Tensor:
        return self.out_proj(heads.transpose(1, 2).flatten(2))

    def _split(self, states: Tensor) -> Tensor:
        return states.unflatten(2, (self.heads, -1)).transpose(1, 2)


class Layer(nn.Module):
    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.self_attn_layer_norm, self.self_attn = nn.LayerNorm(width), Attention(width, heads)
        self.final_layer_norm = nn.LayerNorm(width)
        self.fc1, self.fc2 = nn.Linear(width, hidden), nn.Linear(hidden, width)

    def forward(self, states: Tensor) -> Tensor:
        attention, normed = self.self_attn, self.self_attn_layer_norm(states)
        heads = attend(attention.queries(normed), *attention.memory(normed), attention.scale)
        return self.feed_forward(states + attention.output(heads))

    def feed_forward(self, states: Tensor) -> Tensor:
        return states + self.fc2(gelu(self.fc1(self.final_layer_norm(states))))


class WhisperEncoder(nn.Module):
    mel_filters: Tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width = sizes.d_model
        self.register_buffer("mel_filters", torch.empty(sizes.num_mel_bins, FFT // 2 + 1))
        self.conv1 = nn.Conv1d(sizes.num_mel_bins, width, 3, padding=1)
        self.conv2 = nn.Conv1d(width, width, 3, stride=2, padding=1)
        self.embed_positions = nn.Embedding.from_pretrained(torch.empty(sizes.max_source_positions, width))
        self.layers = nn.Sequential(
            *(Layer(width, sizes.encoder_attention_heads, sizes.encoder_ffn_dim) for _ in range(sizes.encoder_layers))
        )
        self.layer_norm = nn.LayerNorm(width)

    def forward(self, samples: Tensor) -> Tensor:
        positions = self.embed_positions.weight
        states = gelu(self.conv2(gelu(self.conv1(self._log_mel(samples)[None].to(positions.dtype))))).mT
        return self.layer_norm(self.layers((states + positions[: states.shape[1]]).contiguous()))[0]

    def _log_mel(self, samples: Tensor) -> Tensor:
        window = torch.hann_window(FFT, device=samples.device)
        power = torch.view_as_real(torch.stft(samples, FFT, HOP, window=window, return_complex=True)).square().sum(2)
        level = (self.mel_filters.float() @ power[:, :-1]).clamp(min=1e-10).log10()
        return (torch.maximum(level, level.max() - 8) + 4) / 4
