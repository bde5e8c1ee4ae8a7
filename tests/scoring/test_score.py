import subprocess
import sys

import jiwer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from harkje.errors import HarkjeError
from harkje.scoring.errors import Errors, count_errors, scoring_words, token_words
from harkje.scoring.interval import wer_interval
from harkje.scoring.score import MAX_WORDS, score

LANGUAGES = ("fy", "nl")
REFERENCE = "a it-fy hûs-fy\nb het-nl is-nl goed-nl\nc de-fy begroting-nl\n"
HYPOTHESIS = "a it-fy huis-nl\nb het-nl is-fy goed-nl\nc de-fy begroting-nl ja-nl\n"
words = st.lists(st.sampled_from(["a", "b", "ab", "ça"]), max_size=12)


def by_jiwer(references, hypotheses, process=jiwer.process_words):
    counts = process(references, hypotheses)
    total = counts.hits + counts.substitutions + counts.deletions
    return Errors(total, counts.substitutions, counts.deletions, counts.insertions)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5))
def test_counts_equal_jiwers(pairs):
    references, hypotheses = ([" ".join(side) for side in sides] for sides in zip(*pairs, strict=True))
    ours = score(dict(enumerate(references)), dict(enumerate(hypotheses)), (), characters=True).overall
    assert sum((count_errors(*pair) for pair in pairs), Errors()) == ours.counts == by_jiwer(references, hypotheses)
    assert ours.others["characters"] == by_jiwer(references, hypotheses, jiwer.process_characters)
    rates = [100 * jiwer.wer(said, heard) for said, heard in zip(references, hypotheses, strict=True) if said]
    assert ours.mean == (pytest.approx(np.mean(rates)) if rates else None)


def test_a_whole_meeting_as_one_utterance(misheard):
    reference = [f"w{number}" for number in np.random.default_rng(0).zipf(1.3, 40_000) % 5000]
    hypothesis = misheard(reference, 0.3)
    assert count_errors(reference, hypothesis) == by_jiwer(" ".join(reference), " ".join(hypothesis))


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


@given(st.text(st.characters(max_codepoint=0x17F)) | st.text("az09' àöø÷ÿß"))
def test_text_that_is_taken_to_be_normal_already_is(text):
    by_token = [word for token in text.split() for word in token_words(token, LANGUAGES)[0]]
    assert scoring_words(text, LANGUAGES) == by_token


def test_tags_are_ignored_and_the_tagged_figure_stands_beside(files, figures, harkje):
    files(ref=REFERENCE, hyp=HYPOTHESIS)
    found = figures("score", "ref", "hyp")
    assert (found["errors"], found["words"]) == (2, 7)
    assert (found["wer"], found["tagged"]["wer"]) == pytest.approx((200 / 7, 300 / 7), abs=1e-3)
    assert {name: group["wer"] for name, group in found["by"]["language"].items()} == {"fy": 50, "nl": 0, "mixed": 50}
    cells = [cell.strip() for cell in harkje("score", "ref", "hyp").out.splitlines()[2].split("|")]
    assert cells[1:-1] == ["all", "3", "7", "1", "0", "1", "2", "28.57", "-", "33.33", "42.86"]


def test_a_wrong_tag_costs_each_letter_of_its_word():
    others = score({"a": "it-fy is-fy sa-fy"}, {"a": "it-fy is-nl sa-fy"}, LANGUAGES, characters=True).overall.others
    assert others == {"tagged": Errors(3, 1), "characters": Errors(8), "tagged_characters": Errors(8, 2)}


@pytest.mark.parametrize(
    ("reference", "hypothesis", "count"),
    [
        ("a it-fy hûs-fy", "a It hûs.", 2),
        ("a das-de ist-de goed-fr", "a das ist goed", 3),
        ("a make-up", "a make up", 2),
    ],
)
def test_tags_on_one_side_and_of_languages_with_no_pack(files, figures, reference, hypothesis, count):
    files(ref=reference, hyp=hypothesis)
    found = figures("score", "ref", "hyp")
    assert (found["errors"], found["words"], "tagged" in found) == (0, count, False)


def test_empty_references_and_unpaired_ids(files, figures, harkje):
    files(ref="a\nb ja nee\nc goed\n", hyp="a eh eh\nc goed\nd extra\n", empty="", silent="a\n")
    found = figures("score", "ref", "hyp")
    assert [found[name] for name in ("words", "insertions", "deletions", "errors")] == [3, 2, 2, 4]
    assert (found["missing"], found["unexpected"]) == (["b"], ["d"])
    assert "deleted (1): b" in (warnings := harkje("score", "ref", "hyp").err)
    assert "not scored (1): d" in warnings
    assert figures("score", "ref", "empty")["wer"] == 100
    assert figures("score", "silent", "hyp", "--against", "silent", "--html", "a.html")["insertions"] == 2


def test_order_line_endings_and_a_byte_order_mark_change_nothing(files, figures):
    untidy = "\ufeff" + "\r\n\r\n".join(reversed(REFERENCE.replace(" ", "\t").splitlines()))
    files(ref=REFERENCE, hyp=HYPOTHESIS, untidy=untidy)
    assert figures("score", "untidy", "hyp") == figures("score", "ref", "hyp")


@pytest.mark.parametrize(
    ("reference", "hypothesis", "message"),
    [("", "a ja", "no references"), ("a ja", "b ja", "--plain"), ("a ja\na nee", "a ja", "ref:2")],
)
def test_files_that_cannot_be_paired_are_refused(files, refusal, reference, hypothesis, message):
    files(ref=reference, hyp=hypothesis)
    assert message in refusal("score", "ref", "hyp")


def utterances(random, count):
    """Errors and lengths, from a population whose WER is 25."""
    lengths = random.integers(1, 20, count)
    return random.binomial(lengths, random.beta(1, 3, count)).tolist(), lengths.tolist()


def test_the_interval_is_that_of_scipys_bootstrap_in_any_order():
    errors, lengths = utterances(random := np.random.default_rng(1), 300)

    def wer(errors, lengths, axis):
        return 100 * errors.sum(axis) / lengths.sum(axis)

    expected = bootstrap((errors, lengths), wer, paired=True, method="percentile", random_state=random)
    assert wer_interval(errors, lengths) == pytest.approx(tuple(expected.confidence_interval), abs=0.3)
    assert wer_interval(errors[::-1], lengths[::-1]) == wer_interval(errors, lengths)


def test_nineteen_intervals_of_twenty_hold_the_true_rate():
    random = np.random.default_rng(0)
    intervals = [wer_interval(*utterances(random, 40)) for _ in range(200)]
    assert 182 <= sum(low <= 25 <= high for low, high in intervals) <= 197


def test_intervals_at_the_edges():
    assert wer_interval([1, 2], [10, 10]) is wer_interval([1] * 10, [0] * 10) is None
    assert wer_interval([0] * 10, [3] + [0] * 9) == (0, 0)


def test_the_eu_preset_drops_diacritics_and_hesitations(files, figures):
    files(ref="a Eh, Mr. Orbán isn´t, ehm, here", hyp="a mr orban uh isn't here")
    assert figures("score", "ref", "hyp")["errors"] == 4
    assert [figures("score", "ref", "hyp", "--preset", "eu")[name] for name in ("errors", "words")] == [0, 4]


def test_figures_are_spelled_out_in_their_own_language(files, figures, refusal):
    files(ref="a drie komma vijf procent\nb trije-fy kear-fy", hyp="a 3,5%\nb 3-fy kear-fy")
    assert figures("score", "ref", "hyp", "--spell-out", "nl")["errors"] == 0
    assert "no language pack" in refusal("score", "ref", "hyp", "--spell-out", "dutch")


def test_plain_scoring_imports_nothing_heavy(files):
    files(text=REFERENCE)
    code = "import sys, harkje.cli; harkje.cli.main(['score', 'text', 'text']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"torch", "numpy", "pydantic", "rapidfuzz"}.intersection(loaded) == {"rapidfuzz"}
