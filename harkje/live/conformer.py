"""A filterbank conformer that keeps its state between pieces of sound, so that no frame is computed twice."""

from copy import deepcopy
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, silu

from harkje.acoustic.conformer import KERNEL, LOOK_BACK
from harkje.acoustic.frontends import Filterbank
from harkje.acoustic.model import AcousticModel, TrainedModel
from harkje.acoustic.network import LogProbs
from harkje.audio.media import SAMPLE_RATE, Samples

_OVERLAP = 2 * round(Filterbank.frame_shift * SAMPLE_RATE)  # a filterbank frame reaches into both its neighbours
_USUAL_FRAMES = 12


def can_stream(model: AcousticModel) -> bool:
    return (
        isinstance(model, TrainedModel)
        and isinstance(model.front_end, Filterbank)
        and model.shape.network.kind == "conformer"
    )


class StreamingConformer:
    """Gives the log-posteriors that the network gives for all the sound at once, as late as its look-ahead."""

    def __init__(self, model: TrainedModel) -> None:
        whole = model.network.module
        layers = nn.Sequential(*map(_CachedLayer, _packed(whole.layers)))
        self._module = deepcopy(whole, memo={id(whole.layers): layers})  # the same, but for the layers
        self._front_end, self._overlap = model.front_end, torch.zeros(_OVERLAP)

    @torch.inference_mode()
    def feed(self, samples: Samples) -> LogProbs:
        """Take a whole number of the network's frames, and at most `LOOK_BACK` of them."""
        sound = torch.cat([self._overlap, torch.from_numpy(samples)])
        self._overlap = sound[-_OVERLAP:]
        return self._module(self._front_end(sound)[None, 1:-1].to(self._module.mean.device))[0].cpu().numpy()


@lru_cache(maxsize=1)
def _packed(layers: nn.Sequential) -> nn.Sequential:
    """A copy that all streams share."""
    if not (torch.backends.mkldnn.is_available() and next(layers.parameters()).is_cpu):
        return layers
    return deepcopy(layers, {id(part): _PackedLinear(part) for part in layers.modules() if type(part) is nn.Linear})


class _PackedLinear(nn.Module):
    """`nn.Linear` lays out its weights anew at each call, which for a dozen frames is most of the work."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_FRAMES)
        self._bias = linear.bias.detach()

    def forward(self, frames: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(frames, self._weight, self._bias, "none", [], "")


class _CachedLayer(nn.Module):
    """`ConformerLayer` for one stream. Frames wait in it until their attention has seen enough of the future."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.before, attention, convolution, self.after = layer.parts
        self.attention_norm, self.attention, _ = attention
        self.convolution_norm, self.convolution, _ = convolution
        self.norm = layer.norm
        self._taps = self.convolution.depthwise.weight.detach()[:, 0, :, 0]
        width = len(self._taps)
        self._waiting = self._taps.new_zeros(0, width)
        self._projected = self._taps.new_zeros(LOOK_BACK, 3 * width)
        self._gated = self._taps.new_zeros(KERNEL - 1, width)

    def forward(self, batch: Tensor) -> Tensor:
        if not batch.shape[1]:
            return batch
        frames = torch.add(batch[0], self.before(batch[0]), alpha=0.5)
        self._waiting = torch.cat([self._waiting, frames])
        self._projected = torch.cat([self._projected, self.attention.project(self.attention_norm(frames))])
        if (ready := len(self._waiting) - self.attention.look_ahead) <= 0:
            return batch[:, :0]
        frames = self._waiting[:ready] + self._attended(ready)
        self._waiting, self._projected = self._waiting[ready:], self._projected[ready:]
        frames = frames + self._convolved(frames)
        return self.norm(torch.add(frames, self.after(frames), alpha=0.5))[None]

    def _attended(self, count: int) -> Tensor:
        queries, keys, values = self._projected.unflatten(1, (3, self.attention.heads, -1)).permute(1, 2, 0, 3)
        bias = self.attention.bias[:, 0, :count, : len(self._projected)]
        scores = torch.baddbmm(bias, queries[:, LOOK_BACK : LOOK_BACK + count], keys.mT, alpha=keys.shape[2] ** -0.5)
        return self.attention.merge((scores.softmax(-1) @ values).transpose(0, 1).flatten(1))

    def _convolved(self, frames: Tensor) -> Tensor:
        convolution = self.convolution
        gated = torch.cat([self._gated, glu(convolution.gate(self.convolution_norm(frames)))])
        self._gated = gated[len(frames) :]
        filtered = (gated.unfold(0, KERNEL, 1) * self._taps).sum(2) + convolution.depthwise.bias
        return convolution.merge(silu(convolution.norm(filtered)))
