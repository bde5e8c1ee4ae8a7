import json
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.audio.media import AudioInfo
from harkje.corpora.manifests import write_manifest
from harkje.corpora.utterance import Utterance
from harkje.errors import HarkjeError
from harkje.files import write_text
from harkje.scoring.bootstrap import wer_interval
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.scoring.score import MAX_WORDS, score
from harkje.share import SHARE

LANGUAGES = ("fy", "nl")
REFERENCE = "a it-fy hûs-fy\nb het-nl is-nl goed-nl\nc de-fy begroting-nl\n"
HYPOTHESIS = "a it-fy huis-nl\nb het-nl is-fy goed-nl\nc de-fy begroting-nl ja-nl\n"
words = st.lists(st.sampled_from("abcd"), max_size=12)


def by_jiwer(references, hypotheses):
    counts = jiwer.process_words(references, hypotheses)
    total = counts.hits + counts.substitutions + counts.deletions
    return Errors(total, counts.substitutions, counts.deletions, counts.insertions)


@pytest.fixture
def run(harkje, tmp_path):
    def score_texts(reference, hypothesis, *options):
        (tmp_path / "ref").write_text(reference, newline="")
        (tmp_path / "hyp").write_text(hypothesis, newline="")
        return harkje("score", tmp_path / "ref", tmp_path / "hyp", *options)

    return score_texts


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5))
def test_counts_equal_jiwers(pairs):
    references, hypotheses = ([" ".join(side) for side in sides] for sides in zip(*pairs, strict=True))
    expected = by_jiwer(references, hypotheses)
    assert sum((count_errors(*pair) for pair in pairs), Errors()) == expected
    assert score(dict(enumerate(references)), dict(enumerate(hypotheses)), ()).overall.counts == expected


def test_a_whole_meeting_as_one_utterance():
    random = np.random.default_rng(0)
    reference = [f"w{number}" for number in random.zipf(1.3, 40_000) % 5000]
    hypothesis = [word for said in reference for word in ([said], [said], [], ["x"], [said, "y"])[random.integers(5)]]
    assert count_errors(reference, hypothesis).errors == by_jiwer(" ".join(reference), " ".join(hypothesis)).errors


def test_an_endless_utterance_is_refused():
    with pytest.raises(HarkjeError, match="divide it"):
        score({"a": "w " * (MAX_WORDS + 1)}, {}, ())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hu\u0302s-fy HUIS-NL", "hûs huis"),
        ("oma’s-nl dy't-fy 'e-fy", "oma's dy't 'e"),
        ("sosjaal-ekonomysk-fy make-up", "sosjaal ekonomysk make up"),
        ("Ja, 3,5% - a_b!", "ja 3 5 a b"),
        ("हिन्दी", "हिन्दी"),
    ],
)
def test_normalisation(text, expected):
    assert scoring_words(text, LANGUAGES) == expected.split()


def test_tags_are_ignored_and_the_tagged_figure_stands_beside(run):
    figures = json.loads(run(REFERENCE, HYPOTHESIS, "--json").out)
    assert (figures["errors"], figures["words"]) == (2, 7)
    assert (figures["wer"], figures["tagged_wer"]) == pytest.approx((200 / 7, 300 / 7), abs=1e-3)
    assert {name: group["wer"] for name, group in figures["languages"].items()} == {"fy": 50, "nl": 0, "mixed": 50}
    cells = [cell.strip() for cell in run(REFERENCE, HYPOTHESIS).out.splitlines()[2].split("|")]
    assert cells[1:9] == ["all", "3", "7", "1", "0", "1", "2", "28.57"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "count"),
    [
        ("a it-fy hûs-fy", "a It hûs.", 2),
        ("a das-de ist-de goed-fr", "a das ist goed", 3),
        ("a make-up", "a make up", 2),
    ],
)
def test_tags_on_one_side_and_of_languages_with_no_pack(run, reference, hypothesis, count):
    figures = json.loads(run(reference, hypothesis, "--json").out)
    assert (figures["errors"], figures["words"], figures["tagged_wer"]) == (0, count, None)


def test_empty_references_and_unpaired_ids(run):
    outcome = run("a\nb ja nee\nc goed\n", "a eh eh\nc goed\nd extra\n", "--json")
    figures = json.loads(outcome.out)
    assert [figures[name] for name in ("words", "insertions", "deletions", "errors")] == [3, 2, 2, 4]
    assert (figures["missing"], figures["unexpected"]) == (["b"], ["d"])
    assert "deleted (1): b" in outcome.err
    assert "not scored (1): d" in outcome.err
    assert json.loads(run("a ja\n", "", "--json").out)["wer"] == 100


def test_order_line_endings_and_a_byte_order_mark_change_nothing(run):
    untidy = "\ufeff" + "\r\n\r\n".join(reversed(REFERENCE.replace(" ", "\t").splitlines()))
    assert run(untidy, HYPOTHESIS).out == run(REFERENCE, HYPOTHESIS).out


@pytest.mark.parametrize(
    ("reference", "hypothesis", "message"),
    [("", "a ja", "no references"), ("a ja", "b ja", "no id here"), ("a ja\na nee", "a ja", "ref:2")],
)
def test_files_that_cannot_be_paired_are_refused(run, reference, hypothesis, message):
    outcome = run(reference, hypothesis)
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_the_interval_is_that_of_drawing_utterances_one_by_one():
    random = np.random.default_rng(1)
    lengths = random.integers(1, 20, 300)
    errors = random.binomial(lengths, random.beta(1, 3, 300))
    drawn = random.integers(300, size=(5000, 300))
    expected = np.percentile(100 * errors[drawn].sum(1) / lengths[drawn].sum(1), [2.5, 97.5])
    assert wer_interval(list(map(Errors, lengths, errors))) == pytest.approx(expected, abs=0.3)
    assert wer_interval([Errors(10, 1)]) is None


def test_scoring_does_not_import_torch(tmp_path):
    (tmp_path / "text").write_text(REFERENCE)
    code = (
        "import sys; from harkje.cli import main; sys.exit(main(['score', 'text', 'text']) or 'torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize("systems", [["decode"], ["decode", "rescore"]])
def test_the_stage_scores_each_system_by_corpus(tmp_path, systems):
    utterances = [Utterance(key, Path("a.wav"), 0, 1, corpus="radio" if key == "a" else "ried") for key in "abc"]
    for split in ("dev", "test"):
        write_manifest(tmp_path / f"data/{split}.jsonl", utterances, {Path("a.wav"): AudioInfo(16000, 1, 16000, 1)})
        write_text(tmp_path / f"text/transcripts/{split}.txt", REFERENCE)
        for system, text in zip(systems, (HYPOTHESIS, REFERENCE), strict=False):
            write_text(tmp_path / f"{system}/{split}.txt", text)
    stage = SimpleNamespace(
        languages=LANGUAGES, output=tmp_path, input=tmp_path.joinpath, has=lambda name: (tmp_path / name).exists()
    )
    runpy.run_path(SHARE / "local" / "10_score.py")["run"](stage)
    figures = json.loads((tmp_path / "scores.json").read_text())
    assert [figures[system]["test"]["errors"] for system in figures] == [2, 0][: len(systems)]
    assert {name: group["wer"] for name, group in figures["decode"]["dev"]["corpora"].items()} == {
        "radio": 50,
        "ried": 20,
    }
    assert (tmp_path / "RESULTS.md").read_text().count("| corpus radio") == 2 * len(systems)
