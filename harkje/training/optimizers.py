"""Which optimiser moves which parameter, and how fast."""

from collections import defaultdict

from torch import nn
from torch.optim import AdamW, Optimizer

from harkje.training.muon import Muon
from harkje.training.settings import Schedule

WARM_UP = 0.08  # of all steps


def slow_down(parameter: nn.Parameter, pace: float) -> None:
    """Mark a pretrained parameter: it learns at this share of the rate, and does not decay."""
    parameter.pace = pace  # type: ignore[attr-defined]


def make_optimizers(model: nn.Module, schedule: Schedule) -> list[Optimizer]:
    """Muon takes the matrices of hidden layers, which are all linear layers but the last; AdamW takes the rest."""
    hidden = {part.weight for part in [part for part in model.modules() if isinstance(part, nn.Linear)][:-1]}
    hidden -= {part.weight for part in model.modules() if isinstance(part, nn.Embedding)}
    kinds: defaultdict[tuple[bool, float, float], list[nn.Parameter]] = defaultdict(list)
    for parameter in (parameter for parameter in model.parameters() if parameter.requires_grad):
        pace = getattr(parameter, "pace", None)
        is_muon = schedule.optimizer == "muon" and parameter in hidden and pace is None
        kinds[is_muon, pace or 1.0, schedule.weight_decay * (parameter.ndim > 1 and pace is None)].append(parameter)
    groups: dict[bool, list[dict]] = {False: [], True: []}
    for (is_muon, pace, decay), parameters in kinds.items():
        groups[is_muon].append({"params": parameters, "pace": pace, "weight_decay": decay})
    return [AdamW(groups[False], betas=(0.9, 0.98), fused=True), *([Muon(groups[True])] if groups[True] else [])]


def set_rate(optimizers: list[Optimizer], peak: float, position: float) -> float:
    """The rate rises to its peak, and falls straight to zero as `position` goes to 1."""
    rate = peak * min(position / WARM_UP, (1 - position) / (1 - WARM_UP))
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate * group["pace"]
    return rate
