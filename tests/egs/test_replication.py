"""egs/fame and each set-up of egs/council, to the end, with networks too small to recognise anything."""

import json
import re
import runpy
import shutil
import subprocess

import pytest

from harkje.acoustic.settings import TrainSettings
from harkje.corpora.manifests import read_manifest
from harkje.files import write_text
from harkje.recipe.config import parse_config
from harkje.scoring.analysis import analyse
from harkje.share import SHARE

pytestmark = pytest.mark.xdist_group("egs")
COUNCIL = SHARE / "egs/council"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("replication")


@pytest.fixture
def run(harkje, corpora, folder):
    """The runs share a work folder, so that what two of them have in common is done once."""

    def to_the_end(recipe, *configs, root=corpora):
        options = [part for config in (*configs, corpora / "tiny.yaml") for part in ("--config", config)]
        outcome = harkje("run", recipe, "--corpus-root", root, "--work", folder / "exp", *options)
        assert outcome.status == 0, outcome.err
        assert (folder / "exp/model/model.json").exists()
        return outcome.out, folder / "exp"

    return to_the_end


def cells(text, first):
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines())
    return [row[1:] for row in rows if row[0] == first]


def test_fame_uses_its_own_lexicon_and_language_model(run, corpora):
    printed, work = run(SHARE / "egs/fame", root=corpora / "fame")
    assert json.loads((work / "lm/report.json").read_text())["weights"] == {"fame": 1}
    assert "lex.asr" in (work / "lexicon/lexicon.tsv").read_text()
    assert [row[0] for row in cells(printed, "all")] == ["3", "5"]


@pytest.mark.parametrize("setup", ["basic", "speaker", "augmented", "frisian", "modern"])
def test_council(run, setup):
    printed, work = run(COUNCIL, COUNCIL / f"setups/{setup}.yaml")
    *_, rescored = json.loads((work / "score/scores.json").read_text()).values()
    council = rescored["test"]["by"]["corpus"]["council"]
    assert cells(printed, setup)[0][1] == f"{council.get('tagged', council)['wer']:.2f}"
    assert ["all", "27.38", "31.67", f"{council['wer']:.2f}"] in cells(printed, "council")
    assert ["published", "4.87", "0.34", "0.35", "4.18"] in cells(printed, "total")

    train = read_manifest(work / "data/train.jsonl")
    recordings = {one.audio.stem for one in train if one.corpus == "cgn"}
    assert recordings == ({"fn000001"} if setup == "augmented" else set())
    assert {one.language for one in train} == ({"fy"} if setup == "frisian" else {"fy", "nl"})
    assert ("a-fy" in (work / "lexicon/lexicon.tsv").read_text().split()) == (setup != "modern")
    assert ("het-nl" in (work / "lexicon/lexicon.tsv").read_text()) == (setup != "frisian")
    weights = json.loads((work / "lm/report.json").read_text())["weights"]
    assert (weights == {"pooled": 0.5, "fame": 0.5}) == (setup != "modern")


def test_a_lexicon_and_a_language_model_without_tags_are_frisian(harkje, corpora, tmp_path):
    root = shutil.copytree(corpora / "fame", tmp_path / "fame")
    for path in root / "lexicon/lex.asr", root / "lm/LM_FR_IKN3G":
        write_text(path, re.sub(r"-fr\b", "", path.read_text()))
    options = "--corpus-root", root, "--work", tmp_path / "exp", "--stop-stage", "lm"
    assert harkje("run", SHARE / "egs/fame", *options).status == 0
    for name in "lexicon/lexicon.tsv", "lm/lm.arpa":
        assert {"it-fy", "het-nl"} <= set((tmp_path / "exp" / name).read_text().split())


def test_the_modern_set_up_trains_as_the_open_recipe_does():
    modern, best = (
        parse_config({str(path): path.read_text() for path in paths})
        for paths in ([COUNCIL / "recipe.yaml", COUNCIL / "setups/modern.yaml"], [SHARE / "egs/open/recipe.yaml"])
    )
    assert (modern.features, modern.train) == (best.features, TrainSettings())  # egs/open masks more, for its 3 hours


def test_the_papers_tables_take_each_figure_from_its_own_set():
    script = runpy.run_path(COUNCIL / "local/10_score.py")
    said = {"a": "it-fy wijkplatform-nl", "b": "fan-fy hjoed-fy"}
    council = analyse(said, {"a": "it-nl wijk-nl platform-nl", "b": "van-nl hjoed-fy"}, ["fy", "nl"]).figures
    assert script["table_1"](council, "speaker").rows[1:3] == [["basic", 32.16, None], ["speaker", 29.59, 100]]
    by_language = [row[-1] for row in script["table_2"]({"council": council}, "speaker").rows]
    assert by_language == [50, None, 100, 75, *[None] * 4]
    ours = [row[2:] for row in script["table_7"](council).rows[1::2]]
    assert ours == [[50, 25, 0, 25], [25, 0, 0, 25], [0, 0, 0, 0], [75, 25, 0, 50]]


def test_a_set_up_is_one_option(tmp_path):
    recipe = shutil.copytree(COUNCIL, tmp_path / "my copy/egs/council", ignore=shutil.ignore_patterns("exp"))
    write_text(tmp_path / "my copy/bin/harkje", '#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "my copy/bin/harkje").chmod(0o755)
    write_text(tmp_path / "my copy/path.sh", 'PATH="$recipe/../../bin:$PATH"\n')

    def passed(*options):
        done = subprocess.run([recipe / "run.sh", *options], capture_output=True, text=True)
        return done.stdout.splitlines()[2:] if done.returncode == 0 else done.stderr

    overlay = ["--config", f"{recipe}/setups/speaker.yaml"]
    assert passed("--config", "a b", "--setup", "speaker") == [*overlay, "--config", "a b"]
    assert (passed("--setup=speaker"), passed()) == (overlay, [])
    assert "augmented basic frisian modern speaker" in passed("--setup", "best")
    assert "no such set-up" in passed("--setup")
