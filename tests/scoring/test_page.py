"""The HTML report, in a real browser."""

import base64
import json
import re
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import lxml.html
import numpy as np
import pytest

from harkje.audio.media import read, write_wav
from harkje.corpora.manifests import write_manifest
from harkje.corpora.utterance import Utterance
from harkje.files import write_text
from harkje.scoring.settings import ScoreSettings
from harkje.share import SHARE

NAME = "<script>alert(1)</script>&\"'" + "f" * 128  # as long as a speaker of Common Voice
STM = f"r 1 {NAME} 0 1 it-fy wijkplatform-nl\nr 1 b 1 2 is-fy goed-fy\nr 1 b 2 4 ja-nl nee-nl dat-nl kan-nl\n"
HEARD = "r it-fy wijk-nl platform-nl is-nl goed-fy <img>-nl\n"


@pytest.fixture
def inputs(files):
    files(r_stm=STM, heard=HEARD)
    pitch = np.repeat([300, 600, 900, 900], 16000)
    write_wav(Path("r.wav"), 0.3 * np.sin(2 * np.pi * pitch * np.arange(64000) / 16000))
    return "score", "r.stm", "heard", "--by", "speaker", "--html", "report.html"


def pitches(page):
    found = []
    for clip in re.findall(r'data-mp3="([^"]+)"', Path(page).read_text()):
        Path("clip.mp3").write_bytes(base64.b64decode(clip))
        samples = read(Path("clip.mp3"))
        found.append((round(np.abs(np.fft.rfft(samples, 16000)).argmax(), -1), round(len(samples) / 16000)))
    return found


def test_the_worst_utterances_get_their_own_audio(inputs, harkje, refusal):
    harkje(*inputs, "--audio", ".")
    assert pitches("report.html") == [(900, 2), (300, 1), (600, 1)]
    harkje(*inputs, "--audio", "r.wav", "--audio-minutes", 3 / 60)
    assert pitches("report.html") == [(900, 2), (300, 1)]
    Path("empty").mkdir()
    assert "no recording named 'r'" in refusal(*inputs, "--audio", "empty")


def test_audio_that_is_gone_costs_only_the_button(files, harkje):
    files(a_tsv="path\treference\thypothesis\ngone.wav\tja\tnee\n")
    outcome = harkje("score", "a.tsv", "--html", "report.html")
    assert (outcome.status, "gone.wav" in outcome.err, pitches("report.html")) == (0, True, [])


def test_a_file_name_stays_text(files, harkje):
    files(**{"<img src=x>&": "a ja"})
    assert harkje("score", "<img src=x>&", "<img src=x>&", "--html", "report.html").status == 0
    page = lxml.html.parse("report.html")
    assert (page.findtext(".//h1"), page.find(".//img")) == ("<img src=x>& against <img src=x>&", None)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Debian's chromium")
def test_in_a_browser(inputs, harkje):
    from playwright.sync_api import sync_playwright

    harkje(*inputs, "--audio", "r.wav")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        events = []
        for event in "pageerror", "console", "dialog":
            page.on(event, lambda happened: events.append(happened))
        page.on("request", lambda request: request.url.startswith("http") and events.append(request))
        page.goto(Path("report.html").absolute().as_uri())
        assert page.get_by_role("cell", name=NAME, exact=True).count() == 1

        assert page.evaluate(
            "[...document.querySelectorAll('.wide .scroll')].every(e => e.scrollWidth <= e.clientWidth)"
        )

        def order():
            return [text[5] for text in page.locator(".id:visible").all_inner_texts()]

        assert order() == ["3", "1", "2"]
        for heading, expected in ("Errors", "213"), ("Id", "123"), ("Id", "321"):
            page.locator("#utterances").get_by_role("button", name=heading).click()
            assert order() == list(expected)
        page.select_option("select", "compound")
        assert order() == ["1"]
        page.select_option("select", "")
        page.fill("input", "GOED")
        assert order() == ["2"]

        def style(selector, name):
            return page.locator(f".alignment {selector}").first.evaluate(f"node => getComputedStyle(node).{name}")

        assert style("[lang=fy]", "color") != style("[lang=nl]", "color")
        kinds = "[data-kind=compound]", "[data-kind=tag]", ".deleted", "[data-kind=other]:not(.deleted)"
        assert len({style(kind, "backgroundColor") for kind in kinds}) == 4

        page.click(".play:visible")
        page.wait_for_selector(".play[aria-pressed=true]")
        page.wait_for_selector(".play:visible[aria-pressed=false]")
        assert page.evaluate("document.querySelector('audio').currentTime") == pytest.approx(1, abs=0.2)
        assert events == []


@pytest.mark.parametrize("systems", [["decode"], ["decode", "rescore"]])
def test_the_stage_scores_each_system_and_logs_one_line(inputs, tmp_path, systems, caplog):
    reference, hypothesis = "a it-fy hûs-fy\nb het-nl is-nl goed-nl\n", "a it-fy huis-nl\nb het-nl is-nl goed-nl\n"
    cuts = [
        Utterance(key, Path("r.wav"), 0, 1, speaker=key, corpus=name) for key, name in [("a", "radio"), ("b", "ried")]
    ]
    for split in ("dev", "test"):
        write_manifest(tmp_path / f"data/{split}.jsonl", cuts)
        write_text(tmp_path / f"text/transcripts/{split}.txt", reference)
        for system, text in zip(systems, (hypothesis, reference), strict=False):
            write_text(tmp_path / f"{system}/{split}.txt", text)
    stage = SimpleNamespace(
        languages=("fy", "nl"),
        output=tmp_path,
        input=tmp_path.joinpath,
        has=lambda name: (tmp_path / name).exists(),
        settings=lambda kind: ScoreSettings(terms="terms.txt"),
        find=lambda patterns: [tmp_path / pattern for pattern in patterns],
        source=lambda path: path,
        use_packs=lambda: None,
    )
    write_text(tmp_path / "terms.txt", "hûs")
    with caplog.at_level("INFO", "harkje"):
        runpy.run_path(SHARE / "local" / "10_score.py")["run"](stage)
    assert len(caplog.text.splitlines()) == 1
    brief, full = (json.loads((tmp_path / name).read_text()) for name in ("scores.json", "test.json"))
    assert [brief[system]["test"]["errors"] for system in brief] == [1, 0][: len(systems)]
    assert {name: one["wer"] for name, one in brief["decode"]["dev"]["by"]["corpus"].items()} == {
        "radio": 50,
        "ried": 0,
    }
    assert (tmp_path / "RESULTS.md").read_text().count("| corpus radio") == 2 * len(systems)
    assert list(full["by"]) == ["language", "corpus", "speaker", "rate"]
    is_rescored = "rescore" in systems
    assert ("against" in full, full["terms"]["recall"]) == (is_rescored, 100 * is_rescored)
    assert len(pitches("test.html")) == 2
