"""Each way to train, from stage 0 to a transcript, on a few synthetic sentences and for a few steps."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
from tensorboardX.proto.event_pb2 import Event

from harkje import Recognizer
from harkje.cli import main
from harkje.share import SHARE
from harkje.training.weights import read_tensors

pytestmark = pytest.mark.xdist_group("setups")
TINY = {"width": 16, "bottleneck": 4, "layers": 2, "heads": 2}
RECIPE = {
    "languages": ["fy", "nl"],
    "data": {"corpora": [{"name": "mini", "format": "synthetic", "path": "script"}]},
    "train": {"epochs": 2, "batch_seconds": 15, "network": TINY},
    "decode": {"tune": False, "max_tokens": 10, "nbest": 2},
    "rescore": {"hypotheses": 2},
}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("setups")
    script = shutil.copytree(SHARE / "lm/mini", folder / "script")
    for split, count in (("train", 12), ("dev", 2), ("test", 2)):
        lines = (script / f"{split}.txt").read_text().splitlines()
        (script / f"{split}.txt").write_text("\n".join(lines[:: len(lines) // count]))
    (folder / "recipe.yaml").write_text(json.dumps(RECIPE))
    assert main(["run", str(folder)]) == 0
    return folder


@pytest.fixture
def arguments(recipe, tmp_path):
    """For `harkje run` with other settings, in a copy of the work folder."""

    def make(name, **sections):
        (tmp_path / f"{name}.yaml").write_text(json.dumps(sections))
        work = shutil.copytree(recipe / "exp", tmp_path / name)
        return ["run", recipe, "--work", work, "--config", tmp_path / f"{name}.yaml", "--stage", "2"]

    return make


@pytest.fixture
def run(harkje, arguments, tmp_path):
    def finish(name, **sections):
        outcome = harkje(*arguments(name, **sections))
        assert outcome.status == 0, outcome.err
        return tmp_path / name

    return finish


def weights(work, name="train/network.safetensors"):
    return read_tensors(work / name)


def test_a_conformer_learns_with_mmi_and_speaker_input_and_is_plotted(run):
    speakers = {"embed": True, "embedder": "cnn", "cnn": {"epochs": 1, "width": 8, "dimension": 4, "batch_size": 4}}
    train = {"objective": "mmi", "speaker_input": "both", "average": 2, "network": {"kind": "conformer"}}
    work = run("mmi", speakers=speakers, train=train)
    assert weights(work)["first.weight"].shape == (16, 3 * 84)
    assert not (work / "model/acoustic/voices").exists()
    assert Recognizer(work / "model").transcribe(work / "example/joined.wav").duration > 5
    records, losses = max((work / "log/curves/train").iterdir()).read_bytes(), []
    while records:
        length = int.from_bytes(records[:8], "little")
        values, records = Event.FromString(records[12 : 12 + length]).summary.value, records[16 + length :]
        losses += [value.simple_value for value in values if value.tag == "loss/dev"]
    assert losses[0] > losses[1] > 0


def test_a_frozen_whisper_gives_a_second_pass_and_a_tuned_one_changes(run, whisper_folder):
    frozen = run("frozen", features={"encoder": str(whisper_folder)})
    assert (frozen / "model/rescorer/whisper").is_dir()
    tuned = run("tuned", features={"encoder": str(whisper_folder), "tuned_layers": 1, "adapter_rank": 2})
    assert not (tuned / "model/rescorer").exists()
    before, after = (weights(work, "model/acoustic/encoder/model.safetensors") for work in (frozen, tuned))
    assert {name[:8] for name in before if not torch.equal(before[name], after[name])} == {"layers.1"}


def test_training_goes_on_from_a_model_and_refuses_another_front_end(harkje, arguments, run, recipe, whisper_folder):
    train = {"start_from": "exp/model", "learning_rate": 1e-6, "network": {"width": 64}}
    old, new = weights(recipe / "exp"), weights(run("more", train=train))
    assert 0 < (old["first.weight"] - new["first.weight"]).abs().max() < 1e-4
    refused = harkje(*arguments("other", train=train, features={"encoder": str(whisper_folder)}))
    assert (refused.status, "takes other input" in refused.err) == (2, True)


def test_two_processes_learn_what_one_does(run, arguments, tmp_path):
    one = weights(run("one", train={"accumulate": 2}))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "2"]
    subprocess.run(
        [*torchrun, "-m", "harkje", *arguments("two"), "--force", "--stage", "6", "--stop-stage", "6"], check=True
    )
    for name, value in weights(tmp_path / "two").items():
        assert torch.allclose(value, one[name], atol=1e-5), name


def has_slurm():
    return shutil.which("sinfo") and b"idle" in subprocess.run(["timeout", "2", "sinfo"], capture_output=True).stdout


@pytest.mark.skipif(not has_slurm(), reason="no Slurm is running; tools/slurm starts one")
def test_heavy_stages_run_as_slurm_jobs(run):
    expected = weights(run("here", train={"accumulate": 2}, features={"seed": 1}))
    work = run("there", slurm={"cpus": 2, "processes": 2, "minutes": 10}, features={"seed": 1})
    assert len(list((work / "log/slurm").glob("*.err"))) == 2
    assert all(torch.allclose(value, expected[name], atol=1e-5) for name, value in weights(work).items())
