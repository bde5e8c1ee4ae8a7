"""Rounds, with the real stage 0 and a last stage whose model is the number of its training utterances."""

import json
import re

import pytest

from harkje.corpora.manifests import read_manifest

SAID = "ik open de vergadering van de raad"
CORPUS = "languages: [nl]\ndata: {corpora: [{name: own, format: tsv, path: own}]}\n"
EXPORT = """
def run(stage):
    count = len(stage.input("data/train.jsonl").read_text().splitlines())
    (stage.output / "config.json").write_text("{}")
    (stage.output / "scores.json").write_text(str(count))
"""


@pytest.fixture
def run(harkje, stand_in, tmp_path):
    for folder in ("local", "own", "meetings"):
        (tmp_path / folder).mkdir()
    for number in range(1, 12):
        (tmp_path / f"local/{number:02}_own.py").write_text(EXPORT if number == 11 else "def run(stage): pass")
    for split in ("train", "dev", "test"):
        stand_in.record(SAID, f"own/{split}.wav")
        (tmp_path / f"own/{split}.tsv").write_text(f"path\tspeaker\ttext\n{split}.wav\t{split}\t{SAID}\n")
    stand_in.record(SAID, "meetings/a.wav")

    def run_with(harvest, *options):
        (tmp_path / "recipe.yaml").write_text(f"{CORPUS}harvest: {json.dumps(harvest)}")
        outcome = harkje("run", tmp_path, *options)
        assert outcome.status == 0, outcome.err
        outcome.rounds = list(map(int, re.findall(r"round (\d) of \d", outcome.err)))
        outcome.corpora = [each.corpus for each in read_manifest(tmp_path / "exp/data/train.jsonl")]
        return outcome

    return run_with


def test_each_round_is_taught_by_the_model_before_it_and_is_done_once(run, stand_in, tmp_path):
    settings = {"rounds": 1, "recordings": "meetings"}
    first = run(settings)
    assert (first.rounds, first.corpora) == ([1], ["own", "harvested"])
    assert "done in" not in run(settings).err
    assert run(settings | {"rounds": 2}).rounds == [2]
    assert [(tmp_path / f"exp/rounds/{n}/teacher.json").read_text().strip() for n in (1, 2)] == ["1", "2"]
    stand_in.record(SAID, "meetings/b.wav")
    again = run(settings)
    assert (again.rounds, again.corpora.count("harvested")) == ([1], 2)
    assert (tmp_path / "exp/rounds/1/teacher.json").read_text().strip() == "1"
    assert run({}).corpora == ["own"]


def test_a_named_teacher_needs_no_model_and_never_hears_the_test_set(run):
    outcome = run({"rounds": 2, "recordings": ["meetings", "own/*.wav"], "teacher": "model"}, "--stop-stage", 0)
    assert (outcome.rounds, outcome.corpora) == ([1], ["own", "harvested"])
    assert "3 recordings are in a corpus already" in outcome.err
    assert "round 2 of harvesting waits" in outcome.err
