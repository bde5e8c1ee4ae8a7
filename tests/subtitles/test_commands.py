"""The commands that write files. The recogniser is a stand-in here; tests/test_mini.py runs the real one."""

import os
import sys
from types import SimpleNamespace

import pytest

from harkje import HarkjeError, Transcript, Word
from harkje.readable.restorer import Restorer
from harkje.subtitles.check import read_cues
from harkje.subtitles.formats import FORMATS, read_transcript, write_transcript

SAID = Restorer()(Transcript(tuple(Word("", 0.0, 3.0, "nl").parts(["eh", "vijf", "procent"])), 4.0))


@pytest.fixture
def batch(harkje, tmp_path, monkeypatch):
    """Transcribes a.wav and b.wav, and tells which of them were recognised, with what options."""
    heard, options = [], {}

    class Recognizer:
        def __init__(self, model, **given):
            options.update(given)

        def transcribe_all(self, paths):
            for path in paths:
                if path.read_text() == "interrupt" and not run.patient:
                    raise KeyboardInterrupt
                heard.append(path.stem)
                yield HarkjeError("damaged", path) if path.read_text() == "damaged" else SAID

    def run(*more):
        heard.clear()
        outcome = harkje("transcribe", *more, "a.wav", "b.wav", "--model", "model", "-o", "out")
        return SimpleNamespace(heard="".join(heard), options=options, **vars(outcome))

    monkeypatch.setitem(sys.modules, "harkje.recognizer", SimpleNamespace(Recognizer=Recognizer))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model").mkdir()
    for name in ("a.wav", "b.wav", "model/weights", "terms.txt", "who.rttm"):
        (tmp_path / name).write_text("one")
    run.patient = False
    return run


def test_an_interrupted_batch_resumes(batch, tmp_path):
    (tmp_path / "b.wav").write_text("interrupt")
    assert batch().status == 130
    (tmp_path / "out/a.srt").write_text("corrected")
    batch.patient = True
    outcome = batch()
    assert (outcome.status, outcome.heard, len(outcome.out.splitlines())) == (0, "b", 6)
    assert (tmp_path / "out/a.srt").read_text() == "corrected"
    assert [batch().heard, batch("--format", "srt").heard, batch("--force").heard] == ["", "", "ab"]


@pytest.mark.parametrize(("name", "heard"), [("b.wav", "b"), ("model/weights", "ab"), ("terms.txt", "ab")])
def test_a_changed_file_is_noticed_even_with_its_old_size_and_date(batch, tmp_path, name, heard):
    batch("--terms", "terms.txt")
    before = (path := tmp_path / name).stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:  # the file system's clock ticks slowly
        path.write_text("two")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert batch("--terms", "terms.txt").heard == heard


@pytest.mark.parametrize("options", ["--verbatim", "--profile bbc", "--search greedy", "--precision int8"])
def test_other_options_make_the_files_again(batch, options):
    assert [batch().heard, batch(*options.split(), "--format", "srt").heard, batch().heard] == ["ab"] * 3


def test_a_failed_or_deleted_file_is_made_again(batch, tmp_path):
    (tmp_path / "a.wav").write_text("damaged")
    assert [(outcome.status, outcome.heard) for outcome in (batch(), batch())] == [(2, "ab"), (2, "a")]
    (tmp_path / "out/b.txt").unlink()
    assert batch().heard == "ab"


def test_a_bare_speakers_option_swallows_no_recording(batch):
    outcome = batch("--speakers")
    assert (outcome.heard, outcome.options["speakers"]) == ("ab", True)
    outcome = batch("--speakers", "who.rttm")
    assert (outcome.heard, outcome.options["speakers"].name) == ("ab", "who.rttm")


@pytest.mark.parametrize("options", ["--terms out/a.txt", "--speakers out/a.txt", "--context fy=out/a.txt --fast"])
def test_a_file_that_an_option_names_is_not_overwritten(batch, tmp_path, options):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a.txt").write_text("mine")
    outcome = batch(*options.split())
    assert (outcome.status, outcome.heard, (tmp_path / "out/a.txt").read_text()) == (2, "", "mine")
    assert "overwritten" in outcome.err


def test_outputs_that_cannot_be_written_are_refused_before_the_work(batch, tmp_path, monkeypatch):
    (tmp_path / "out/b.srt").mkdir(parents=True)
    in_the_way = batch()
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    for outcome, cause in (in_the_way, "b.srt: this folder is in the way"), (batch(), "out: you may not write"):
        assert (outcome.status, outcome.heard, cause in outcome.err) == (2, "", True)


def test_a_timeline_names_the_speakers_of_a_saved_transcript(harkje, spoken, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_transcript(spoken("ja nee toch wel", {1: 2, 2: 2, 3: 2}, speaker="S1"), tmp_path / "a.json")
    (tmp_path / "who.csv").write_text("start,naam\n0,De Vries\n5,<b>\n")
    options = "--speakers", "who.csv", "--show-speakers", "--format", "srt,txt"
    assert harkje("subtitles", "render", "a.json", *options).status == 0
    assert [cue.lines for cue in read_cues(tmp_path / "a.srt")] == [
        ["De Vries: Ja."],
        ["Nee."],
        ["<b>: Toch."],
        ["Wel."],
    ]
    assert (tmp_path / "a.txt").read_text().startswith("De Vries: Ja.\n")


def test_verbatim_leaves_the_json_whole(batch, tmp_path):
    batch("--verbatim")
    assert (tmp_path / "out/a.txt").read_text() == "eh vijf procent\n"
    assert read_transcript(tmp_path / "out/a.json") == SAID


def test_a_saved_transcript_renders_as_the_first_time(batch, harkje, tmp_path):
    batch("--format", ",".join(FORMATS))
    assert harkje("subtitles", "render", "out/a.json", "-o", "again", "--format", ",".join(FORMATS)).status == 0
    for kind in FORMATS.keys() - {"docx"}:  # a zip file holds the time
        assert (tmp_path / f"again/a.{kind}").read_bytes() == (tmp_path / f"out/a.{kind}").read_bytes()
    assert (tmp_path / "again/a.txt").read_text() == "5%.\n"


def test_rendering_goes_on_after_a_faulty_file_and_overwrites_no_input(harkje, tmp_path):
    (tmp_path / "bad.json").write_text("{")
    write_transcript(Transcript((Word("ja", 0, 1),), 1), tmp_path / "good.ctm")
    outcome = harkje("subtitles", "render", tmp_path / "bad.json", tmp_path / "good.ctm", "-o", tmp_path)
    assert (outcome.status, outcome.out) == (2, f"{tmp_path}/good.srt\n")
    assert "Ja." in (tmp_path / "good.srt").read_text()
    assert "overwritten" in harkje("subtitles", "render", tmp_path / "good.ctm", "-o", tmp_path, "--format", "ctm").err
