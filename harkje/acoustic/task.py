"""What the trainer needs to know to train an acoustic network on stored windows."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from harkje.acoustic.encoders import Encoder
from harkje.acoustic.features import Features, StoredWindow
from harkje.acoustic.mmi import Denominator
from harkje.acoustic.network import Network
from harkje.acoustic.settings import TrainSettings
from harkje.acoustic.tdnnf import TdnnfLayer
from harkje.errors import HarkjeError

MASK_SECONDS = 0.08
MMI_SHARE = 0.9  # the rest is CTC, which keeps the outputs near posteriors, as Kaldi's cross-entropy branch does
Targets = Mapping[str, Sequence[int]]
Batch = tuple[str, Sequence[StoredWindow]]  # a split and some of its windows
log = logging.getLogger("harkje")


class AcousticTask:
    """The network sees whole windows, as it will in decoding; the loss is taken over each utterance's own frames.

    With an `encoder`, the windows hold samples, and the encoder learns too.
    """

    def __init__(
        self,
        network: Network,
        encoder: Encoder | None,
        features: Mapping[str, Features],
        targets: Mapping[str, Targets],
        settings: TrainSettings,
    ) -> None:
        self.model = nn.ModuleList([*([encoder] if encoder else []), network.module])
        self._network, self._encoder, self._blank = network.module, encoder, network.units.blank
        self._features, self._targets, self._settings = features, targets, settings
        self._frame_shift = features["train"].frame_shift
        self._denominator = None
        if settings.objective == "mmi":
            self._denominator = Denominator(targets["train"].values(), len(network.units.symbols), self._blank)
        self._windows = {
            split: [window for window in features[split].windows if self._examples(split, window)] for split in features
        }
        spans = sum(len(window.spans) for window in features["train"].windows)
        usable = sum(len(self._examples("train", window)) for window in self._windows["train"] if window.spans)
        if not usable:
            raise HarkjeError("no training utterance has a transcript that fits its sound; see `harkje data check`")
        if usable < spans:
            log.info("%d of %d clips are left out: they have no target, or one too long to say", spans - usable, spans)

    def batches(self, random: np.random.Generator) -> list[Batch]:
        windows = self._windows["train"]
        batches = self._batched("train", [windows[index] for index in random.permutation(len(windows))])
        return [batches[index] for index in random.permutation(len(batches))]

    def dev_batches(self) -> list[Batch]:
        return self._batched("dev", self._windows["dev"])

    def frames(self, split: str, window: StoredWindow) -> Tensor:
        stored = self._features[split].read(window)
        if self._encoder is None:
            return stored
        # Its own dropout and masking stay off: they would draw from NumPy's generator, which is not resumed.
        frames = self._encoder.eval()(stored.float().flatten(), window.padded)
        return nn.functional.pad(frames, (0, 0, 0, window.frames - len(frames)))

    def loss(self, batch: Batch, device: torch.device) -> tuple[Tensor, int]:
        split, windows = batch
        length = self._rounded(max(window.frames for window in windows))
        features = pad_sequence([self.frames(split, window) for window in windows], batch_first=True).to(device)
        features = nn.functional.pad(features, (0, 0, 0, length - features.shape[1]))
        log_probs = self._network(features, self._mask(features) if self._network.training else None)
        examples = [(row, *example) for row, window in enumerate(windows) for example in self._examples(split, window)]
        stretches = pad_sequence([log_probs[row, start:end] for row, start, end, _ in examples])
        lengths, targets = [end - start for _, start, end, _ in examples], [target for *_, target in examples]
        units = torch.tensor([unit for target in targets for unit in target], dtype=torch.long, device=device)
        sizes = torch.tensor(lengths), torch.tensor([len(target) for target in targets])
        loss = nn.functional.ctc_loss(stretches, units, *sizes, self._blank, "sum")
        if self._denominator:
            rivals = self._denominator.log_total(stretches, lengths)
            loss = loss + MMI_SHARE * (rivals - sum(map(self._denominator.log_chance, targets)))
        return loss, len(units)

    def after_step(self, step: int) -> None:
        for layer in self._network.layers:
            if isinstance(layer, TdnnfLayer) and step % 4 == 0:
                layer.constrain()

    def _rounded(self, frames: int) -> int:
        """Up to whole pairs of seconds, since torch prepares its matrix products anew for each shape."""
        return frames + -frames % round(2 / self._frame_shift)

    def _batched(self, split: str, windows: Sequence[StoredWindow]) -> list[Batch]:
        """Windows of like length go together, so that little of a batch is padding."""
        groups: list[list[StoredWindow]] = []
        for window in sorted(windows, key=lambda window: self._rounded(window.frames)):
            seconds = self._rounded(window.frames) * self._frame_shift
            if not groups or (len(groups[-1]) + 0.5) * seconds > self._settings.batch_seconds:
                groups.append([])
            groups[-1].append(window)
        return [(split, group) for group in groups]

    def _examples(self, split: str, window: StoredWindow) -> list[tuple[int, int, Sequence[int]]]:
        """The output frames and the target of each utterance. A window of noise has an empty target."""
        step, examples = self._network.subsampling, []
        for name, start, end in window.spans:
            if (target := self._targets[split].get(name)) is not None:
                shortest = len(target) + sum(first == second for first, second in pairwise(target))
                if end // step - start // step >= max(1, shortest):
                    examples.append((start // step, end // step, target))
        return examples if window.spans else [(0, window.frames // step, ())]

    def _mask(self, features: Tensor) -> Tensor:
        """Hide short stretches of time, and bands of channels (SpecAugment, Park et al., 2019)."""
        rows, frames, channels = features.shape
        band, stretch = 8, max(1, round(MASK_SECONDS / self._frame_shift))
        chances = partial(torch.rand, device=features.device)
        in_time = chances(rows, frames // stretch + 1, 1) >= self._settings.time_masking
        in_time = in_time.repeat_interleave(stretch, 1)[:, :frames]
        stretch *= 25  # other bands every two seconds
        in_bands = chances(rows, frames // stretch + 1, channels // band + 1) >= self._settings.channel_masking
        in_bands = in_bands.repeat_interleave(band, 2)[..., :channels].repeat_interleave(stretch, 1)[:, :frames]
        return in_time & in_bands
