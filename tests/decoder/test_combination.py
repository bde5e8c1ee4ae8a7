from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.decoder.combination import combine_networks, combine_transcripts
from harkje.errors import HarkjeError
from harkje.scoring.errors import count_errors
from harkje.subtitles.formats import read_transcript, write_transcript
from harkje.transcript import Transcript, Word


def said(text, delay=0.0, **fields):
    """A word every 0.3 s; `_` is a word that the system missed."""
    starts = {delay + 0.3 * index: token for index, token in enumerate(text.split()) if token != "_"}
    return Transcript(tuple(Word(token, start, start + 0.3, **fields) for start, token in starts.items()), 60.0)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["de rie moat", "te ried moat", "de ried mat"], "de ried moat"),
        (["de eh ried", "de _ ried", "de _ ried"], "de ried"),
        (["de _ ried", "de hiele ried", "de hiele ried"], "de hiele ried"),
        (["de ried", "de raad", "de reed"], "de ried"),
        (["oma’s raad", "oma's Ried", "omas ried"], "oma’s Ried"),
        (["", "ja", "ja"], "ja"),
        (["", "", ""], ""),
    ],
)
def test_the_majority_wins_and_the_first_system_breaks_a_tie(texts, expected):
    assert combine_transcripts([said(text) for text in texts]).text == expected


def test_confidence_decides_between_two_systems():
    (word,) = combine_transcripts([said("raad", confidence=0.4), said("ried", confidence=0.9)]).words
    assert (word.text, word.confidence) == ("ried", pytest.approx(0.95 / 2))


def test_the_language_is_voted_on_apart_from_the_word():
    systems = [said("as", language="fy"), said("is"), *(said("is", language=code) for code in ("fy", "nl", "nl"))]
    assert combine_transcripts(systems).words[0].tagged == "is-nl"


def test_words_are_paired_by_text_nearby_but_never_from_afar():
    assert combine_transcripts([said("a x c d"), said("a b c d", 0.4), said("a b c y", 0.7)]).text == "a b c d"
    assert combine_transcripts([said("ja"), said("ja", 10), said("ja", 20)]).text == ""


sentences = st.lists(st.sampled_from("abc_"), max_size=15).map(" ".join)


@given(st.lists(st.tuples(sentences, st.floats(0, 2)), min_size=2, max_size=4))
def test_the_result_is_in_order_of_time(systems):
    words = combine_transcripts([said(*system) for system in systems]).words
    assert all(one.start <= one.end <= other.start for one, other in pairwise(words))
    assert all(0 < word.confidence <= 1 for word in words)


@given(sentences, sentences)
def test_two_systems_that_agree_outvote_a_third(text, other):
    assert combine_transcripts([said(text), said(text), said(other)]).text == said(text).text


def test_independent_errors_cancel_in_a_long_recording():
    random = np.random.default_rng(0)
    truth = [f"w{number}" for number in random.integers(200, size=3000)]
    systems = [
        said(" ".join(random.choice([word, "_", f"x{n}"], p=[0.85, 0.05, 0.1]) for word in truth), 0.05 * n)
        for n in range(3)
    ]
    assert min(count_errors(truth, system.text.split()).wer for system in systems) > 13
    assert count_errors(truth, combine_transcripts(systems).text.split()).wer < 6


def slot(start, **posteriors):
    return tuple(Word(text, start, start + 0.3, confidence=chance) for text, chance in posteriors.items())


def test_networks_can_elect_a_word_that_no_system_put_first():
    one = [slot(0, de=1), slot(0.3, eh=0.6), slot(0.6, raad=0.55, ried=0.45), slot(0.9, wol=0.4)]
    other = [slot(0, de=0.9), slot(0.6, reed=0.6, ried=0.4), slot(0.9, wol=0.9)]
    assert [(word.text, word.confidence) for word in combine_networks([one, other])] == [
        ("de", pytest.approx(0.95)),
        ("ried", pytest.approx(0.425)),
        ("wol", pytest.approx(0.65)),
    ]


def test_words_with_no_real_times_are_refused():
    heap = Transcript((Word("a", 0, 0),) * 500, 1)
    with pytest.raises(HarkjeError, match="its own time"):
        combine_transcripts([heap, heap])


def test_the_command(harkje, tmp_path):
    paths = [tmp_path / name for name in ("a.json", "b.ctm", "c.json")]
    for path, text in zip(paths, ["de rie", "te ried", "de ried"], strict=True):
        write_transcript(said(text, language="fy"), path)
    assert harkje("combine", *paths, "-o", tmp_path / "out.json").status == 0
    assert [word.tagged for word in read_transcript(tmp_path / "out.json").words] == ["de-fy", "ried-fy"]
    assert "would be lost" in harkje("combine", *paths, "-o", paths[0]).err
    assert "two transcripts" in harkje("combine", paths[0], "-o", tmp_path / "out.txt").err
    assert "no format" in harkje("combine", *paths, "-o", tmp_path / "out.doc").err
    assert read_transcript(paths[0]).text == "de rie"
    paths[1].write_text("")
    assert "b.ctm has no words" in harkje("combine", *paths, "-o", tmp_path / "out.json").err
