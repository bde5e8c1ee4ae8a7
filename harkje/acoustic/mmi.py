"""The denominator of lattice-free MMI (Povey et al., 2016): all unit sequences, under CTC's topology and an n-gram."""

from collections.abc import Iterable, Sequence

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
        """Summed over the utterances in time by utterance by unit: the forward algorithm, rescaled at each step."""
        device, rows = log_probs.device, log_probs.shape[1]
        frames = pack_padded_sequence(log_probs, torch.tensor(lengths), enforce_sorted=False)
        chances = self._chances.to(log_probs)
        ending = chances[:, :, self._blank].flatten()
        is_unit = torch.arange(self._units, device=device) != self._blank
        # A state is a history, and whether its last unit still sounds: only after a blank can that unit come again.
        steps = torch.cat([chances * is_unit, chances * is_unit * (1 - torch.eye(self._units, device=device))])
        blank = torch.zeros(rows, *chances.shape[:2], device=device, dtype=log_probs.dtype)
        blank[:, self._blank if self._order == 3 else 0, self._blank] = 1
        sounding, totals, ends = torch.zeros_like(blank), [], []
        with torch.autocast(device.type, enabled=False):
            for frame in frames.data.exp()[:, None].split(frames.batch_sizes.tolist()):
                if len(frame) < len(blank):  # the shortest utterances have ended
                    ends.append((blank + sounding)[len(frame) :])
                    blank, sounding = blank[: len(frame)], sounding[: len(frame)]
                entered = torch.einsum("bol,oln->bln", torch.cat([blank, sounding], 1), steps)
                entered = entered if self._order == 3 else entered.sum(1, keepdim=True)
                blank, sounding = (blank + sounding) * frame[:, :, self._blank, None], (entered + sounding) * frame
                total = (blank + sounding).sum((1, 2), keepdim=True)
                blank, sounding = blank / total, sounding / total
                totals.append(total)
            endings = torch.cat([*ends, blank + sounding]).flatten(1) @ ending
            return torch.cat(totals).log().sum() + endings.log().sum()

    def _ngrams(self, target: Sequence[int]) -> Tensor:
        units = torch.tensor([self._blank] * (self._order - 1) + [*target, self._blank])
        return (units.unfold(0, self._order, 1) * self._units ** torch.arange(self._order - 1, -1, -1)).sum(1)
