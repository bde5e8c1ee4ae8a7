import json

import pytest

from harkje.corpora.manifests import read_manifest

HEADER = ("client_id", "path", "sentence")
FRISIAN = {"name": "cv", "format": "commonvoice", "language": "fy", "path": ["fy-NL", "*/fy-NL"]}


def release(folder, name, splits=("train", "dev", "test")):
    for split in splits:
        folder.table(f"{name}/{split}.tsv", HEADER, ("p", folder.audio(f"{name}/clips/{split}.mp3", 0.5).name, "Ja"))


@pytest.fixture
def stage(harkje, folder, tmp_path):
    def run(*corpora):
        (tmp_path / "recipe.yaml").write_text(json.dumps({"languages": ["fy", "nl"], "data": {"corpora": corpora}}))
        return harkje("run", tmp_path, "--corpus-root", folder.path, "--stop-stage", 0)

    return run


@pytest.fixture
def ids(tmp_path):
    return lambda split: [utterance.id for utterance in read_manifest(tmp_path / f"exp/data/{split}.jsonl")]


def test_corpora_are_pooled_and_each_is_read_once(stage, folder, ids):
    release(folder, "cv-17/fy-NL")
    (folder.path / "fy-NL").symlink_to("cv-17/fy-NL")
    folder.file("text/fy-NL/book.txt", "Ja")
    release(folder, "nl", ["dev"])
    dutch = FRISIAN | {"name": "dutch", "language": "nl", "path": "nl"}
    assert stage(FRISIAN, dutch, {"name": "own", "format": "tsv", "path": "own", "optional": True}).status == 0
    assert (ids("train"), ids("dev")) == (["cv-train"], ["cv-dev", "dutch-dev"])


def test_new_tables_and_restored_audio_run_the_stage_again(stage, folder, ids, tmp_path):
    release(folder, "fy-NL")
    release(folder, "nl", ["dev"])
    corpora = FRISIAN, FRISIAN | {"name": "dutch", "language": "nl", "path": "nl", "skip_unusable": True}
    stage(*corpora)
    folder.table("nl/test.tsv", HEADER, ("p", "late.mp3", "Ja"))
    stage(*corpora)
    assert "test.tsv:2" in (tmp_path / "exp/data/problems.txt").read_text()
    folder.audio("nl/clips/late.mp3")
    stage(*corpora)
    assert ids("test") == ["cv-test", "dutch-late"]


@pytest.mark.parametrize(
    ("corpora", "message"),
    [
        ([FRISIAN | {"path": "x", "optional": True}], "cv: a folder x with clips/"),
        ([FRISIAN | {"path": "x"}], "cv: a folder x with clips/"),
        ([FRISIAN | {"splits": ["train"]}], "no dev or test utterances"),
        ([FRISIAN | {"language": "de"}], "add that to the recipe's `languages`"),
        ([FRISIAN | {"path": ["fy-NL", "old/*/fy-NL"]}], "two releases"),
        ([FRISIAN | {"path": "broken"}], "skip_unusable"),
        ([FRISIAN, FRISIAN | {"name": "again"}], "in both 'cv' and 'again'"),
        ([FRISIAN, FRISIAN], "two corpora are named 'cv'"),
    ],
)
def test_mistakes_are_named(stage, folder, tmp_path, corpora, message):
    for name in "fy-NL", "old/cv-6/fy-NL", "broken":
        release(folder, name)
    (folder.path / "broken/clips/dev.mp3").unlink()
    outcome = stage(*corpora)
    assert outcome.status == 2
    assert message in outcome.err
    assert not (tmp_path / "exp/data").exists()
