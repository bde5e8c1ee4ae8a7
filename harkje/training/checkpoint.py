"""The state of a training run, in one file."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from harkje.training.weights import read_tensors, write_tensors


@dataclass
class Run:
    model: nn.Module
    optimizers: list[Optimizer]
    step: int = 0  # how many are done
    sums: dict[str, Tensor] = field(default_factory=dict)  # of the weights that are to be averaged

    def weights(self) -> dict[str, Tensor]:
        """All that training changes."""
        frozen = {name for name, parameter in self.model.named_parameters() if not parameter.requires_grad}
        return {name: value for name, value in self.model.state_dict().items() if name not in frozen}

    def add_to_average(self, share: float) -> None:
        for name, value in self.weights().items():
            if value.is_floating_point():
                self.sums[name] = self.sums.get(name, 0) + share * value.cpu()

    def save(self, path: Path) -> None:
        groups = {"model": self.weights(), "sums": self.sums, "run": {"step": torch.tensor(self.step)}}
        for number, optimizer in enumerate(self.optimizers):
            groups |= {f"{number}.{key}": state for key, state in optimizer.state_dict()["state"].items()}
        write_tensors(path, {f"{key}/{name}": value for key, group in groups.items() for name, value in group.items()})

    def restore(self, path: Path) -> None:
        groups: defaultdict[str, dict[str, Tensor]] = defaultdict(dict)
        for key, value in read_tensors(path).items():
            group, _, name = key.partition("/")
            groups[group][name] = value.clone()  # not mapped from a file that is soon replaced
        self.step, self.sums = int(groups["run"]["step"]), groups["sums"]
        self.model.load_state_dict(groups["model"], strict=False)
        for number, optimizer in enumerate(self.optimizers):
            own = {int(key.partition(".")[2]): state for key, state in groups.items() if key.startswith(f"{number}.")}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": own})
