"""Files and folders that the user may not read or write."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harkje as package
from harkje.errors import HarkjeError
from harkje.model_folder import seal
from harkje.speakers import resemblyzer

# Root may read and write anything, unless it gives that up.
DROPPED = "=-dac_override,-dac_read_search"
AS_USER = [] if os.geteuid() else ["setpriv", f"--bounding-set{DROPPED}", f"--inh-caps{DROPPED}"]


def as_user(*arguments, folder, **environment):
    if AS_USER and not (shutil.which("setpriv") and subprocess.run([*AS_USER, "true"]).returncode == 0):
        pytest.skip("root cannot give up its rights here")
    command = [*AS_USER, sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


@pytest.fixture
def closed(tmp_path, monkeypatch):
    """A folder of which the system says that it is not ours."""
    (folder := tmp_path / ".harkje").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).resolve() != folder.resolve())
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "transcribe a.wav --model model",
        "adapt model a.txt -o .harkje/new/model",
        "lm train a.txt -o .harkje/a.arpa",
        "score a.txt b.txt --html .harkje/a.html",
        "tune a.tsv --model model --lm a.arpa -o .harkje/a.json",
        "serve --model model --port 0 --data .harkje/meetings",
    ],
)
def test_an_output_that_may_not_be_written_is_refused_before_any_input_is_read(harkje, closed, command):
    outcome = harkje(*command.split())
    assert (outcome.status, ".harkje: you may not write in this folder" in outcome.err) == (2, True)


def test_nothing_is_downloaded_for_a_cache_that_may_not_be_written(closed, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(closed))
    monkeypatch.delattr(resemblyzer, "_download")
    with pytest.raises(HarkjeError, match="XDG_CACHE_HOME"):
        resemblyzer.pretrained_lstm()


def test_papers_that_may_not_be_read_are_not_passed_over(tmp_path, monkeypatch):
    (tmp_path / "papers/secret").mkdir(parents=True)
    (tmp_path / "papers/aginda.txt").write_text("De ried komt byinoar.")
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "secret")
    with pytest.raises(HarkjeError, match="secret: you may not read"):
        package.Recognizer("model", context=tmp_path / "papers")


def test_weights_that_may_not_be_read_are_not_called_missing(tmp_path):
    (tmp_path / "network.safetensors").touch(0)
    seal(tmp_path, ())
    script = "import pathlib, harkje.model_folder as m; m.verify(pathlib.Path())"
    assert "Permission denied: 'network.safetensors'" in as_user("-c", script, folder=tmp_path).stderr


def test_with_no_place_for_compiled_code_the_remedy_is_named(tmp_path):
    (tmp_path / "loop.py").write_text("from harkje.jit import njit\n@njit(cache=True)\ndef loop(): pass")
    tmp_path.chmod(0o500)
    places = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    error = as_user("loop.py", folder=tmp_path, **places).stderr.splitlines()[-1]
    assert ("HarkjeError" in error, "set NUMBA_CACHE_DIR" in error) == (True, True)


def test_the_speech_detector_leaves_no_identifier_for_telemetry(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    script = "import numpy, harkje.audio.activity as a; a.speech_in(numpy.zeros(999, 'f4'))"
    process = as_user("-c", script, folder=tmp_path, HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path))
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])
