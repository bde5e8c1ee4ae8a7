"""The runner, on a recipe whose stages are a few lines each."""

import os
import re
import subprocess
import sys

import pytest
from filelock import FileLock
from hypothesis import given, settings
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.recipe.config import parse_config

SETTINGS = "languages: [fy]\ndata: {corpora: [{name: a, format: tsv, path: a}]}\n"
SCRIPTS = {
    0: "(stage.output / 'n').write_text('clips')",
    1: "(stage.output / 'words').write_text(''.join(stage.source(p).read_text() for p in stage.find(['*.txt']))"
    ".lower())",
    2: "pass",
    3: "(stage.output / 'list').write_text(stage.input('text/words').read_text())",
    4: "(stage.output / 'arpa').write_text(str(stage.settings(LmSettings).order) + stage.input('lexicon').name)",
    5: "(stage.output / 'frames').write_text(stage.input('data/n').read_text())",
}


def write_script(recipe, number, body):
    script = f"from harkje.lm.settings import LmSettings\n\ndef run(stage):\n    {body}\n"
    (recipe / "local" / f"{number:02}_own.py").write_text(script)


@pytest.fixture
def recipe(tmp_path):
    folder = tmp_path / "Ried Súdwest [2]"
    (folder / "local").mkdir(parents=True)
    (folder / "recipe.yaml").write_text(SETTINGS)
    (folder / "a.txt").write_text("hûs")
    for number, body in SCRIPTS.items():
        write_script(folder, number, body)
    return folder


@pytest.fixture
def stages_run(harkje, recipe):
    def run(*options):
        outcome = harkje("run", recipe, "--stop-stage", 5, *options)
        assert outcome.status == 0, outcome.err
        return [int(number) for number in re.findall(r"stage (\d+) \S+: done", outcome.err)]

    return run


def test_exactly_the_stages_that_depend_on_a_change_run(recipe, stages_run):
    assert stages_run() == [0, 1, 2, 3, 4, 5]
    assert stages_run() == []
    os.utime(recipe / "a.txt")
    assert stages_run() == []
    (recipe / "a.txt").write_text("Hûs")
    assert stages_run() == [1]
    (recipe / "a.txt").write_text("rie")
    assert stages_run() == [1, 3, 4]
    (recipe / "b.txt").write_text("aginda")
    assert stages_run() == [1, 3, 4]
    (recipe / "recipe.yaml").write_text(SETTINGS + "lm: {order: 5}")
    assert stages_run() == [4]
    write_script(recipe, 0, "(stage.output / 'n').write_text('more clips')")
    assert stages_run() == [0, 5]
    (recipe / "exp/lexicon/list").unlink()
    assert stages_run() == [3]
    assert stages_run("--stage", "lm", "--force") == [4, 5]
    assert "done in" in (recipe / "exp/log/04_lm.log").read_text()


def test_an_output_edited_by_hand_is_kept_and_used(recipe, stages_run):
    stages_run()
    (recipe / "exp/lexicon/list").write_text("my own words")
    assert stages_run() == [4]
    assert (recipe / "exp/lexicon/list").read_text() == "my own words"


def test_one_stage_runs_alone_and_a_missing_input_names_its_maker(harkje, recipe, stages_run):
    outcome = harkje("run", recipe, "--stage", 3, "--stop-stage", 3)
    assert outcome.status == 2
    assert "stage 1 (text) makes this" in outcome.err
    assert stages_run("--stop-stage", "text") == [0, 1]
    (recipe / "a.txt").write_text("rie")
    outcome = harkje("run", recipe, "--stage", 3, "--stop-stage", 3)
    assert "stage 1 (text) is out of date" in outcome.err
    assert (recipe / "exp/lexicon/list").read_text() == "hûs"
    assert not (recipe / "exp/lm").exists()


def test_the_work_folder_remembers_its_root_and_settings(tmp_path, recipe, stages_run):
    (tmp_path / "c.txt").write_text("boarger")
    (config := tmp_path / "more.yaml").write_text("lm: {order: 2}")
    stages_run("--corpus-root", tmp_path, "--config", config)
    assert (recipe / "exp/text/words").read_text() == "boarger"
    assert stages_run() == []
    config.write_text("lm: {order: 4}")
    assert stages_run() == [4]
    config.unlink()
    assert stages_run() == []


def test_a_second_run_is_refused(harkje, recipe, stages_run):
    stages_run()
    with FileLock(recipe / "exp/.state/lock"):
        outcome = harkje("run", recipe)
    assert (outcome.status, "another run" in outcome.err) == (2, True)


def test_a_folder_of_the_users_own_is_not_taken_for_a_work_folder(harkje, tmp_path, recipe):
    (tmp_path / "data").mkdir()
    outcome = harkje("run", recipe, "--work", tmp_path)
    assert (outcome.status, "would replace its 'data'" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "failure, status, message",
    [
        ("open('/dev/full', 'wb', 0).write(b'x')", 2, "No space left"),
        ("import os; os.kill(os.getpid(), 9)", -9, ""),
    ],
)
def test_half_written_output_is_never_taken_for_finished(recipe, stages_run, failure, status, message):
    if "/dev/full" in failure and not os.path.exists("/dev/full"):  # noqa: PTH110
        pytest.skip("needs /dev/full")
    stages_run()
    (recipe / "a.txt").write_text("rie")
    write_script(recipe, 3, f"(stage.output / 'list').write_text('r'); {failure}")
    process = subprocess.run([sys.executable, "-m", "harkje", "run", recipe], capture_output=True, text=True)
    assert (process.returncode, message in process.stderr, "Traceback" in process.stderr) == (status, True, False)
    assert (recipe / "exp/lexicon/list").read_text() == "hûs"
    write_script(recipe, 3, SCRIPTS[3])
    assert stages_run() == [3, 4]


@pytest.mark.parametrize(
    "text, message",
    [
        ("train: {epoch: 3}", "no setting 'train.epoch'"),
        ("train: {epochs: 0}", "train.epochs: .*greater"),
        ("lm: {order: 3}\nlm: {order: 4}", "more.yaml:2: .*'lm' is set twice"),
        ("lm:\n\torder: 3", "more.yaml:2: not valid YAML"),
        ("- lm", "expected settings"),
        ("extra: !!python/object/apply:print [x]", "not valid YAML"),
        ("extra: &a {b: *a}", "limited to"),
        ("extra: " + "[" * 2000, "limited to"),
        ("#" * 100_001, "limited to"),
        ("lm: {order:3}", "more.yaml:1: 'order:3' has no value"),
        ("features: {copies: 1,5}", "'5' has no value"),
        ("text:\n  sources:\n  - path: *.txt", "more.yaml:3: .*put quotes around"),
        ("languages: [fy, fy]", "each language once"),
        ("languages: fy, nl", r"as in \[fy, nl\]$"),
        ("lm: 3", "lm should hold settings"),
        ("data: {corpora: {name: a}}", "data.corpora should be a list"),
        ("extra: {a: !!binary /w==}", "extra.a"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_settings_name_their_cause(text, message):
    with pytest.raises(HarkjeError, match=message):
        parse_config({"recipe.yaml": SETTINGS, "more.yaml": text})


def test_settings_merge_by_section():
    config = parse_config({"a": SETTINGS + "train: {epochs: 2, seed: 5}", "b": "train: {epochs: 3}\r\nlanguages: [no]"})
    assert (config.train.epochs, config.train.seed, config.languages) == (3, 5, ("no",))


@pytest.mark.parametrize("folder", ["2025", "2025-03-13", "010", "19:30", "no"])
def test_a_name_that_yaml_takes_for_something_else_stays_text(folder):
    config = parse_config({"a": f"languages: fy\ndata:\n  corpora:\n  - {{name: 2025, format: tsv, path: {folder}}}"})
    assert (config.data.corpora[0].name, config.data.corpora[0].path) == ("2025", (folder,))


def test_stages_are_skipped_by_name_or_number(recipe, stages_run):
    (recipe / "recipe.yaml").write_text(SETTINGS + "skip: [2, lm]")
    assert stages_run() == [0, 1, 3, 5]


def test_skipping_a_stage_that_has_run_warns_of_its_output(harkje, recipe, stages_run):
    stages_run()
    (recipe / "recipe.yaml").write_text(SETTINGS + "skip: lm")
    assert "stage 4 (lm) is skipped, but later stages read" in harkje("run", recipe, "--stop-stage", 5).err


def test_a_script_needs_no_leading_zero_and_is_told_of_an_input_that_no_stage_makes(harkje, recipe):
    write_script(recipe, 0, "stage.input('txet/words')")
    (recipe / "local/00_own.py").rename(recipe / "local/0-own.py")
    assert "no stage makes 'txet/words'" in harkje("run", recipe).err


def test_a_path_may_start_at_the_home_folder(monkeypatch, tmp_path, recipe, stages_run):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "c.txt").write_text("boarger")
    write_script(recipe, 1, SCRIPTS[1].replace("*.txt", "~/*.txt"))
    stages_run()
    assert (recipe / "exp/text/words").read_text() == "boarger"


def test_a_recipes_packs_come_before_the_users_other_ones(harkje, monkeypatch, tmp_path, recipe, stages_run):
    for pack in (recipe / "lexicon/de", tmp_path / "packs/de", tmp_path / "packs/da"):
        pack.mkdir(parents=True)
        (pack / "clitics.txt").write_text(pack.parent.name)
    monkeypatch.setenv("HARKJE_PACKS", str(tmp_path / "packs"))
    read = "' '.join(pack_file(code, 'clitics.txt').read_text() for code in ('de', 'da'))"
    write_script(recipe, 2, f"from harkje.share import pack_file; (stage.output / 'read').write_text({read})")
    stages_run()
    assert (recipe / "exp/speakers/read").read_text() == "lexicon packs"
    monkeypatch.setenv("HARKJE_PACKS", "pakcs")
    assert "pakcs: HARKJE_PACKS names this, but there is no such folder" in harkje("run", recipe, "--force").err


_SCRAPS = ["lm", "order", "data", "corpora", "languages", "fy", "3", "-1", "1e999", "null", "true", "&a ", "*a", "<<"]
_SCRAPS += [": ", ", ", "\n", "\n  ", "- ", "? ", *"{}[]'\0", "!!set ", "!!binary ", "!!int ", "2025-13-01", "extra"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(_SCRAPS), max_size=12).map("".join))
def test_any_text_gives_settings_or_a_message_that_names_the_file(text):
    try:
        assert parse_config({"recipe.yaml": SETTINGS, "more.yaml": text}).model_dump(mode="json")["languages"]
    except HarkjeError as error:
        assert "more.yaml" in str(error)
