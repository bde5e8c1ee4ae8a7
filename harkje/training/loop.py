"""The training loop. A run that is killed and started again ends with the same weights, on a CPU."""

import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.training.checkpoint import restore_checkpoint, save_checkpoint
from harkje.training.device import best_device, mixed_precision
from harkje.training.settings import Schedule

CHECKPOINT_SECONDS = 30
WARM_UP = 0.08  # of all steps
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


def train(task: Task[Batch], schedule: Schedule, checkpoint: Path) -> None:
    """Train `task.model`, resuming from `checkpoint` if that exists. The model ends on the CPU, ready for use."""
    device = best_device()
    model = task.model.to(device)
    optimizer = _optimizer(model, schedule)
    done = restore_checkpoint(checkpoint, model, optimizer) if checkpoint.exists() else 0
    epoch_steps = len(task.batches(np.random.default_rng(0)))
    steps = schedule.epochs * epoch_steps
    size = sum(parameter.numel() for parameter in model.parameters())
    log.info(
        "%.1fM parameters on %s, %d steps%s", size / 1e6, device, steps, f", resuming after {done}" if done else ""
    )

    saved = time.monotonic()
    with progress(None, "training", total=steps, initial=done, unit="step") as bar:
        for epoch in range(done // epoch_steps, schedule.epochs):
            batches = task.batches(np.random.default_rng([schedule.seed, epoch]))
            total, targets = 0.0, 0
            model.train()
            for step in range(done, (epoch + 1) * epoch_steps):
                torch.manual_seed(schedule.seed * 1_000_003 + step)  # so that a checkpoint needs no random state
                for group in optimizer.param_groups:
                    group["lr"] = schedule.learning_rate * _rate((step + 0.5) / steps)
                loss, count = _step(task, batches[step % epoch_steps], optimizer, device)
                task.after_step(step)
                total, targets, done = total + loss, targets + count, step + 1
                if time.monotonic() - saved > CHECKPOINT_SECONDS:
                    save_checkpoint(checkpoint, model, optimizer, done)
                    saved = time.monotonic()
                bar.update()
            bar.clear()
            log.info("epoch %d: loss %.3f, on dev %.3f", epoch + 1, total / max(targets, 1), dev_loss(task, device))
    model.cpu().eval()


@torch.no_grad()
def dev_loss(task: Task[Batch], device: torch.device) -> float:
    task.model.eval()
    with mixed_precision(device):
        losses = [task.loss(batch, device) for batch in task.dev_batches()]
    return sum(float(loss) for loss, _ in losses) / max(1, sum(count for _, count in losses))


def _optimizer(model: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    matrices = [parameter for parameter in model.parameters() if parameter.ndim > 1]
    others = [parameter for parameter in model.parameters() if parameter.ndim <= 1]
    groups = [{"params": matrices, "weight_decay": schedule.weight_decay}, {"params": others, "weight_decay": 0.0}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)


def _rate(position: float) -> float:
    return min(position / WARM_UP, (1 - position) / (1 - WARM_UP))


def _step(task: Task[Batch], batch: Batch, optimizer: torch.optim.Optimizer, device: torch.device) -> tuple[float, int]:
    with mixed_precision(device):
        loss, count = task.loss(batch, device)
    if not loss.isfinite():
        raise HarkjeError("training diverged; lower the setting learning_rate")
    optimizer.zero_grad()
    (loss / max(count, 1)).backward()
    nn.utils.clip_grad_norm_(task.model.parameters(), MAX_GRADIENT_NORM)
    optimizer.step()
    return loss.item(), count
