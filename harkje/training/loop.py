"""The training loop. A run that is killed and started again ends with the same weights, on a CPU."""

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.training.checkpoint import Run
from harkje.training.device import best_device, mixed_precision
from harkje.training.optimizers import make_optimizers, set_rate
from harkje.training.ranks import add_gradients, add_over_ranks, rank, rank_count
from harkje.training.settings import Schedule

CHECKPOINT_SECONDS = 30
MAX_GRADIENT_NORM = 1.0
Batch = TypeVar("Batch")
log = logging.getLogger("harkje")


class Task(Protocol[Batch]):
    """What to learn. A batch is any cheap description of examples; `loss` fetches them."""

    @property
    def model(self) -> nn.Module: ...

    def batches(self, random: np.random.Generator) -> Sequence[Batch]:
        """One epoch. Every epoch has as many batches."""

    def dev_batches(self) -> Sequence[Batch]: ...

    def loss(self, batch: Batch, device: torch.device) -> tuple[Tensor, int]:
        """The summed loss, and the number of targets that it is summed over."""

    def after_step(self, step: int) -> None: ...


def train(task: Task[Batch], schedule: Schedule, checkpoint: Path, curves: Path | None = None) -> None:
    """Train `task.model`, resuming from `checkpoint` if that exists. The model ends on the CPU, ready for use.

    `curves` is a folder for TensorBoard.
    """
    device = best_device()
    run = Run(task.model.to(device), make_optimizers(task.model, schedule))
    if checkpoint.exists():
        run.restore(checkpoint)
    width = max(schedule.accumulate, rank_count())
    epoch_steps = math.ceil(len(task.batches(np.random.default_rng(0))) / width)
    steps, averaged = schedule.epochs * epoch_steps, min(schedule.average, schedule.epochs)
    size = sum(parameter.numel() for parameter in task.model.parameters() if parameter.requires_grad)
    resuming = f", resuming after {run.step}" if run.step else ""
    log.info("%.1fM parameters on %s, %d steps%s", size / 1e6, device, steps, resuming)

    saved = time.monotonic()
    with progress(None, "training", total=steps, initial=run.step, unit="step") as bar, _plots(curves) as plot:
        for epoch in range(run.step // epoch_steps, schedule.epochs):
            batches = list(enumerate(task.batches(np.random.default_rng([schedule.seed, epoch]))))
            total, targets = 0.0, 0.0
            task.model.train()
            for step in range(run.step, (epoch + 1) * epoch_steps):
                if time.monotonic() - saved > CHECKPOINT_SECONDS and not rank():
                    run.save(checkpoint)
                    saved = time.monotonic()
                plot("learning rate", set_rate(run.optimizers, schedule.learning_rate, (step + 0.5) / steps), step)
                # A seed for each batch, so that a checkpoint needs no random state and the ranks need not agree.
                first_seed = schedule.seed * 1_000_003 + epoch * len(batches)
                own = batches[step % epoch_steps * width :][rank() : width : rank_count()]
                loss, count = _step(task, [(first_seed + number, batch) for number, batch in own], run, device)
                task.after_step(step)
                total, targets, run.step = total + loss, targets + count, step + 1
                plot("loss/train", loss / max(count, 1), step)
                bar.update()
            if averaged > 1 and epoch >= schedule.epochs - averaged:
                run.add_to_average(1 / averaged)
            plot("loss/dev", on_dev := dev_loss(task, device), run.step)
            bar.clear()
            log.info("epoch %d: loss %.3f, on dev %.3f", epoch + 1, total / max(targets, 1), on_dev)
    task.model.load_state_dict(run.sums, strict=False)
    task.model.cpu().eval()


@torch.no_grad()
def dev_loss(task: Task[Batch], device: torch.device) -> float:
    task.model.eval()
    sums = torch.zeros(2, device=device)
    with mixed_precision(device):
        for batch in task.dev_batches()[rank() :: rank_count()]:
            loss, count = task.loss(batch, device)
            sums += torch.tensor([float(loss), count], device=device)
    total, targets = add_over_ranks(sums).tolist()
    return total / max(targets, 1)


def _step(task: Task[Batch], batches: Sequence[tuple[int, Batch]], run: Run, device: torch.device) -> list[float]:
    """Learn from seeded batches; return the loss and the number of targets, over all ranks."""
    task.model.zero_grad()
    sums = torch.zeros(2, device=device)
    for seed, batch in batches:
        torch.manual_seed(seed)
        with mixed_precision(device):
            loss, count = task.loss(batch, device)
        loss.backward()
        sums += torch.tensor([loss.item(), count], device=device)
    total, targets = add_over_ranks(sums).tolist()
    if not math.isfinite(total):
        raise HarkjeError("training diverged; lower the setting learning_rate")
    parameters = [parameter for parameter in task.model.parameters() if parameter.requires_grad]
    add_gradients(parameters)
    for parameter in parameters:
        if parameter.grad is not None:
            parameter.grad /= max(targets, 1)
    nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
    for optimizer in run.optimizers:
        optimizer.step()
    return [total, targets]


@contextmanager
def _plots(folder: Path | None) -> Iterator[Callable[[str, float, int], None]]:
    if folder is None or rank():
        yield lambda *_: None
        return
    from tensorboardX import SummaryWriter

    with SummaryWriter(str(folder), flush_secs=10) as writer:
        yield writer.add_scalar
