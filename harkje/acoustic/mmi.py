"""The denominator of lattice-free MMI (Povey et al., 2016): all unit sequences, under CTC's topology and an n-gram."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_padded_sequence

from harkje.errors import HarkjeError

MAX_TABLE = 100_000  # n-grams, for the highest order
MAX_UNITS = 4096
SMOOTHING = 0.1  # added to every count


class Denominator:
    """A trigram of the training targets; with many units, a bigram. The blank stands for both ends of an utterance."""

    def __init__(self, targets: Iterable[Sequence[int]], units: int, blank: int) -> None:
        if units > MAX_UNITS:
            raise HarkjeError(f"MMI takes at most {MAX_UNITS} units, and there are {units}; use fewer pieces, or CTC")
        self._units, self._blank = units, blank
        self._order = 3 if units**3 <= MAX_TABLE else 2
        counts = torch.full((units**self._order,), SMOOTHING)
        for target in targets:
            counts.index_add_(0, self._ngrams(target), torch.ones(len(target) + 1))
        counts = counts.view(-1, units, units)  # the older unit, if any; the last unit; the next unit
        self._chances = counts / counts.sum(2, keepdim=True)

    def log_chance(self, target: Sequence[int]) -> float:
        return float(self._chances.flatten()[self._ngrams(target)].log().sum())

    def log_total(self, log_probs: Tensor, lengths: Sequence[int]) -> Tensor:
        """Summed over the utterances in time by utterance by unit."""
        packed = pack_padded_sequence(log_probs, torch.tensor(lengths), enforce_sorted=False)
        with torch.autocast(log_probs.device.type, enabled=False):
            return _AllPaths.apply(packed.data, packed.batch_sizes.tolist(), self._chances.to(log_probs), self._blank)

    def _ngrams(self, target: Sequence[int]) -> Tensor:
        units = torch.tensor([self._blank] * (self._order - 1) + [*target, self._blank])
        return (units.unfold(0, self._order, 1) * self._units ** torch.arange(self._order - 1, -1, -1)).sum(1)


class _AllPaths(torch.autograd.Function):
    """The forward-backward algorithm, rescaled at each frame (Rabiner, 1989). Autograd would take twice as long.

    A state is a history, and whether its last unit still sounds: only after a blank can that unit come again. States
    are laid out as last unit by utterance by older unit. `rows` says how many utterances reach each frame.
    """

    @staticmethod
    def forward(context: Any, log_probs: Tensor, rows: list[int], chances: Tensor, blank: int) -> Tensor:
        olders, units, _ = chances.shape
        others = 1 - torch.eye(units, device=chances.device, dtype=chances.dtype)
        ending, after_blank = chances[:, :, blank].T[:, None], (chances * others[blank]).transpose(0, 1).contiguous()
        after_unit = after_blank * others[:, None]
        frames = log_probs.exp().T[:, :, None].split(rows, 1)

        silent = log_probs.new_zeros(units, rows[0], olders)
        silent[blank, :, blank % olders] = 1
        sounding, past = torch.zeros_like(silent), []
        for frame, count in zip(frames, rows, strict=True):
            silent, sounding = silent[:, :count], sounding[:, :count]
            entered = torch.baddbmm(silent @ after_blank, sounding, after_unit).permute(2, 1, 0)
            silent = (silent + sounding).mul_(frame[blank])
            sounding = (sounding + entered.sum_to_size(sounding.shape)).mul_(frame)
            total = (silent + sounding).sum(0).sum(1, keepdim=True)
            past.append((silent.div_(total), sounding.div_(total), total))

        # Backward: the chance of all that follows each state. With the forward one, that gives each unit's posterior.
        later_silent = later_sounding = silent[:, :0]
        ends, shares = [], []
        for frame, (silent, sounding, total) in zip(reversed(frames), reversed(past), strict=True):
            if (going_on := later_silent.shape[1]) < len(total):
                ends.append(((silent + sounding)[:, going_on:] * ending).sum((0, 2))[:, None])
                last = ending / ends[-1]
                later_silent, later_sounding = torch.cat([later_silent, last], 1), torch.cat([later_sounding, last], 1)
            shares.append((sounding * later_sounding).sum(2))
            scaled = frame / total
            stays_silent, stays_sounding = later_silent * scaled[blank], later_sounding * scaled
            entering = stays_sounding.permute(2, 1, 0).expand(units, -1, -1).contiguous()
            later_silent = torch.baddbmm(stays_silent, entering, after_blank.mT)
            later_sounding = torch.baddbmm(stays_silent + stays_sounding, entering, after_unit.mT)
        context.posteriors = torch.cat(shares[::-1], 1).T
        context.posteriors[:, blank] = 1 - context.posteriors.sum(1)
        return torch.cat([*(total for *_, total in past), *ends]).log().sum()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return gradient * context.posteriors, None, None, None
