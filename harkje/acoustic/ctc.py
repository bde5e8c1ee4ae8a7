"""CTC training of a network on stored windows."""

import logging
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from harkje.acoustic.features import Features, StoredWindow
from harkje.acoustic.network import Network, Shape
from harkje.acoustic.settings import TrainSettings
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units
from harkje.tables import read_keyed_lines
from harkje.training.loop import train

MASK_SECONDS = 0.08
Targets = Mapping[str, Sequence[int]]
Batch = tuple[str, Sequence[StoredWindow]]  # a split and some of its windows
log = logging.getLogger("harkje")


def read_targets(path: Path, units: Units) -> Targets:
    targets = {}
    for name, (line, symbols) in read_keyed_lines(path).items():
        try:
            targets[name] = [units.ids[symbol] for symbol in symbols.split()]
        except KeyError as error:
            raise HarkjeError(f"{error} is not one of the units; run stage 3 again", path, line) from None
    return targets


def train_network(
    features: Mapping[str, Features],
    targets: Mapping[str, Targets],
    units: Units,
    settings: TrainSettings,
    checkpoint: Path,
) -> Network:
    """Train on the split `train`, and report the loss on `dev`."""
    torch.manual_seed(settings.seed)
    source = features["train"]
    network = Network(Shape(network=settings.network, inputs=source.dimension, input_shift=source.frame_shift), units)
    sample = torch.cat([source.read(window) for window in source.windows[:: len(source.windows) // 50 + 1]]).float()
    network.module.mean, network.module.scale = sample.mean(0), 1 / sample.std(0).clamp(min=1e-3)
    train(CtcTask(network, features, targets, settings), settings, checkpoint)
    return network


class CtcTask:
    """The network sees whole windows, as it will in decoding; the loss is taken over each utterance's own frames."""

    def __init__(
        self,
        network: Network,
        features: Mapping[str, Features],
        targets: Mapping[str, Targets],
        settings: TrainSettings,
    ) -> None:
        self.model = network.module
        self._blank = network.units.blank
        self._features, self._targets, self._settings = features, targets, settings
        source = features["train"]
        self._batch_size = max(1, round(settings.batch_seconds / (source.windows[0].frames * source.frame_shift)))
        self._mask_frames = max(1, round(MASK_SECONDS / source.frame_shift))
        self._windows = [window for window in source.windows if self._examples("train", window)]
        spans = sum(len(window.spans) for window in source.windows)
        usable = sum(len(self._examples("train", window)) for window in source.windows if window.spans)
        if not usable:
            raise HarkjeError("no training utterance has a transcript that fits its sound; see `harkje data check`")
        if usable < spans:
            log.info("%d of %d clips are left out: they have no target, or one too long to say", spans - usable, spans)

    def batches(self, random: np.random.Generator) -> list[Batch]:
        return self._batched("train", [self._windows[index] for index in random.permutation(len(self._windows))])

    def dev_batches(self) -> list[Batch]:
        return self._batched(
            "dev", [window for window in self._features["dev"].windows if self._examples("dev", window)]
        )

    def loss(self, batch: Batch, device: torch.device) -> tuple[Tensor, int]:
        split, windows = batch
        features = pad_sequence([self._features[split].read(window) for window in windows], batch_first=True).to(device)
        log_probs = self.model(features, self._mask(features) if self.model.training else None)
        examples = [(row, *example) for row, window in enumerate(windows) for example in self._examples(split, window)]
        frames = [log_probs[row, start:end] for row, start, end, _ in examples]
        units = [unit for *_, target in examples for unit in target]
        loss = torch.nn.functional.ctc_loss(
            pad_sequence(frames),
            torch.tensor(units, dtype=torch.long, device=device),
            [len(stretch) for stretch in frames],
            [len(target) for *_, target in examples],
            blank=self._blank,
            reduction="sum",
        )
        return loss, len(units)

    def after_step(self, step: int) -> None:
        if step % 4 == 0:
            self.model.constrain()

    def _batched(self, split: str, windows: Sequence[StoredWindow]) -> list[Batch]:
        return [
            (split, windows[start : start + self._batch_size]) for start in range(0, len(windows), self._batch_size)
        ]

    def _examples(self, split: str, window: StoredWindow) -> list[tuple[int, int, Sequence[int]]]:
        """The output frames and the target of each utterance. A window of noise has an empty target."""
        step, examples = self.model.subsampling, []
        for name, start, end in window.spans:
            if (target := self._targets[split].get(name)) is not None:
                shortest = len(target) + sum(first == second for first, second in pairwise(target))
                if end // step - start // step >= max(1, shortest):
                    examples.append((start // step, end // step, target))
        return examples if window.spans else [(0, window.frames // step, ())]

    def _mask(self, features: Tensor) -> Tensor:
        """Hide short stretches of time, and bands of channels (SpecAugment, Park et al., 2019)."""
        rows, frames, channels = features.shape
        band = 8
        in_time = torch.rand(rows, frames // self._mask_frames + 1, 1) >= self._settings.time_masking
        in_time = in_time.repeat_interleave(self._mask_frames, 1)[:, :frames]
        seconds = 25 * self._mask_frames  # other bands every two seconds
        in_bands = torch.rand(rows, frames // seconds + 1, channels // band + 1) >= self._settings.channel_masking
        in_bands = in_bands.repeat_interleave(band, 2)[..., :channels].repeat_interleave(seconds, 1)[:, :frames]
        return (in_time & in_bands).to(features.device)
