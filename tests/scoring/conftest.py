"""The sentences in these tests are model-written, but for the examples that are credited to a paper."""

import json
import shutil
import subprocess

import numpy as np
import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Write files into the working folder: `files(ref_stm=...)` makes ref.stm."""
    monkeypatch.chdir(tmp_path)

    def write(**texts):
        for name, text in texts.items():
            (tmp_path / name.replace("_", ".")).write_text(text, encoding="utf-8", newline="")

    return write


@pytest.fixture
def figures(harkje):
    def run(*arguments):
        outcome = harkje(*arguments, "--json")
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return run


@pytest.fixture
def refusal(harkje):
    def run(*arguments):
        outcome = harkje(*arguments)
        assert (outcome.status, outcome.out) == (2, "")
        return outcome.err

    return run


@pytest.fixture
def sctk():
    if not shutil.which("sctk"):
        pytest.skip("needs Debian's sctk")
    return lambda line, text="": (
        subprocess.run(["sctk", *line.split()], input=text, capture_output=True, text=True, check=True).stdout
    )


@pytest.fixture
def misheard():
    """Words, each deleted, replaced or followed by another with this chance."""
    random = np.random.default_rng(0)

    def mishear(words, chance):
        kinds = random.choice(4, len(words), p=[1 - chance, *[chance / 3] * 3])
        return [new for word, kind in zip(words, kinds, strict=True) for new in ([word], [], ["x"], [word, "y"])[kind]]

    return mishear
