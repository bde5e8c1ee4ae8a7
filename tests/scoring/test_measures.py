"""Language tags, switch points, terms and the paired test."""

import itertools
import re

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from harkje.scoring.alignment import align
from harkje.scoring.errors import Errors
from harkje.scoring.paired import compare
from harkje.scoring.switching import switch_errors, tag_detections

LANGUAGES = ("fy", "nl")


def test_tag_figures_equal_scikit_learns():
    said, heard = np.random.default_rng(0).choice(LANGUAGES, (2, 200), p=[0.7, 0.3])
    texts = ({"a": " ".join(f"w{index}-{code}" for index, code in enumerate(side))} for side in (said, heard))
    ours = [(one.precision, one.recall, one.f1) for one in tag_detections(align(*texts, LANGUAGES)).values()]
    np.testing.assert_allclose(ours, 100 * np.transpose(precision_recall_fscore_support(said, heard)[:3]))


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("x x de begroting fan x", Errors(3)),
        ("wy ha de eh begroting fan hjoed", Errors(3, insertions=1)),
        ("wy ha eh de groting hjoed", Errors(3, 1, 1)),
    ],
)
def test_only_the_words_at_a_switch_count(hypothesis, expected):
    references = {"a": "wy-fy ha-fy de-fy begroting-nl fan-fy hjoed-fy", "b": "goed-nl zo-nl"}
    assert switch_errors(align(references, {"a": hypothesis}, LANGUAGES)) == expected


def test_the_command_reports_tags_and_switches(files, figures):
    files(ref="a de-fy begroting-nl is-fy klear-fy", hyp="a de-nl begroting-nl wie-fy")
    found = figures("score", "ref", "hyp", "--details")
    assert (found["tag_accuracy"], found["switches"]["words"]) == (pytest.approx(200 / 3, abs=1e-3), 3)


def test_terms_are_counted_per_utterance_and_summed_per_meeting(files, figures):
    files(
        both_tsv="meeting\treference\thypothesis\n"
        "1\tClaude Moraes met the EU and the EU\tclaude moraes met the eu and the you\n"
        "1\tthank you\tthank eu\n"
        "2\tMoraes spoke in Súdwest-Fryslân\tclaude moraes spoke in súdwest fryslân\n",
        terms_txt="EU\nClaude Moraes\nMoraes\nSúdwest-Fryslân\nFrontex\n",
    )
    terms = figures("score", "both.tsv", "--terms", "terms.txt", "--by", "meeting")["terms"]
    assert [terms[name] for name in ("said", "heard", "right", "precision", "recall", "f1")] == [5, 5, 3, 60, 60, 60]
    assert [(one["said"], one["right"]) for one in terms["by"]["meeting"].values()] == [(3, 2), (2, 1)]
    assert list(terms["each"]) == ["eu", "claude moraes", "moraes", "súdwest fryslân"]


def test_the_paired_test_finds_the_segments_of_sc_stats(files, figures, sctk):
    random = np.random.default_rng(2)
    said = [[f"w{index}" for index in range(20)] for _ in range(40)]
    systems = {"ref": said}
    for name, chance in ("one", 0.08), ("two", 0.12):
        systems[name] = [[word if random.random() > chance else "x" for word in words] for words in said]
        for words in systems[name][:: 3 + len(systems)]:
            words.insert(random.integers(21), "y")
    for name, utterances in systems.items():
        lines = [(f"s-{index}", " ".join(words)) for index, words in enumerate(utterances)]
        files(**{name: "".join(f"{key} {text}\n" for key, text in lines)})
        files(**{f"{name}_trn": "".join(f"{text} ({key})\n" for key, text in lines)})
    aligned = "".join(
        sctk(f"sclite -r ref.trn trn -h {one}.trn trn -i rm -o sgml stdout -f 0") for one in ("one", "two")
    )
    report = sctk("sc_stats -p -t mapsswe -v -n -", aligned)
    segments, mean = re.search(r"# segs:\s*(\d+)\).*mean:\s*(\S+)\)", report).groups()
    ours = figures("score", "ref", "one", "--against", "two")["against"]
    assert ours["segments"] == int(segments)
    assert ours["difference"] * 8 / ours["segments"] == pytest.approx(float(mean), abs=1e-3)


def test_the_p_value_is_near_that_of_trying_every_sign():
    differences = [2, 1, 1, 3, -1, 1, 2, -2, 1, 1, 2, -1, 1, 3]
    references = dict.fromkeys(range(len(differences)), "a")
    ours, theirs = (
        align(references, {key: "a" + " x" * max(0, sign * more) for key, more in enumerate(differences)}, ())
        for sign in (1, -1)
    )
    sums = np.abs(np.array(list(itertools.product((1, -1), repeat=len(differences)))) @ differences)
    assert np.mean(sums > 14) < compare(ours, theirs).p_value < np.mean(sums >= 14)
    assert compare(ours, ours).p_value == 1


def test_systems_that_are_equally_good_differ_in_one_test_of_twenty(misheard):
    references = {"a": " ".join(words := [f"w{index}" for index in range(200)])}
    systems = [align(references, {"a": " ".join(misheard(words, 0.15))}, ()) for _ in range(400)]
    assert 4 <= sum(compare(*two).p_value < 0.05 for two in zip(systems[::2], systems[1::2], strict=True)) <= 17
