import subprocess
import sys

import pytest
import torch

from harkje.training.muon import Muon

SCRIPT = """
import os, sys, torch
from pathlib import Path
from harkje.training import loop
from harkje.training.settings import Schedule
from harkje.training.weights import write_tensors

class Line:
    def __init__(self, fatal_step):
        torch.manual_seed(0)
        self.model = torch.nn.Sequential(torch.nn.Linear(4, 16), torch.nn.Dropout(0.3), torch.nn.Linear(16, 1))
        self.points, self.fatal_step = torch.randn(7, 8, 4), fatal_step
    def batches(self, random): return random.permutation(7)
    def dev_batches(self): return [0]
    def loss(self, batch, device):
        points = self.points[batch].to(device)
        return (self.model(points)[:, 0] - points.sum(1)).square().sum(), 8
    def after_step(self, step):
        if step == self.fatal_step: os.kill(os.getpid(), 9)

def run(name, fatal_step):
    task = Line(fatal_step)
    loop.train(task, Schedule(epochs=6, learning_rate=0.1, optimizer="muon", average=6), Path(name + ".checkpoint"))
    assert loop.dev_loss(task, torch.device("cpu")) < 1
    write_tensors(Path(name), task.model.state_dict())

loop.CHECKPOINT_SECONDS = 0
for name, fatal_step in zip(sys.argv[1::2], sys.argv[2::2]):
    run(name, int(fatal_step))
"""


def test_training_that_is_killed_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    def run(*arguments):
        return subprocess.run([sys.executable, "-c", SCRIPT, *arguments], cwd=tmp_path).returncode

    assert run("whole", "-1", "resumed", "10") == -9
    assert run("resumed", "3") == 0  # a run that started afresh would die at step 3
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_muon_steps_as_torchs_own(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.nn.Parameter(torch.ones(shape)) for _ in range(2))
    settings = {"lr": 0.1, "weight_decay": 0.1}
    optimizers = (
        Muon([{"params": [ours], **settings}]),
        torch.optim.Muon([theirs], **settings, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(3):
        ours.grad = torch.randn(shape)
        theirs.grad = ours.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.05 * (ours - 0.99**3).norm()
