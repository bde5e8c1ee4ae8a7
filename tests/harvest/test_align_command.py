import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.harvest.anchors import RUN, find_anchors
from harkje.subtitles.formats import read_transcript

# Model-written.
SAID = "ik open de vergadering van de raad wij spreken over twaalf nieuwe woningen in het dorp"
TEXT = "Ik open de vergadering van de raad. Wij spreken over 12 nieuwe woningen in het dorp."


@pytest.fixture
def align(harkje, stand_in, tmp_path):
    def run(script, text, *options):
        (tmp_path / "ried.txt").write_text(text, encoding="utf-8")
        files = (stand_in.record(script, "ried.wav"), tmp_path / "ried.txt")
        outcome = harkje("align", *files, "--model", stand_in.folder, "--language", "nl", "-o", tmp_path, *options)
        outcome.transcript = None if outcome.status else read_transcript(tmp_path / "ried.json")
        return outcome

    return run


def test_every_word_gets_its_time_and_keeps_its_written_form(align, tmp_path):
    transcript = align(SAID.replace("spreken", "sb?eke"), TEXT, "--format", "json,srt").transcript
    assert (transcript.text, transcript.readable().text) == (SAID, TEXT)
    assert [word.start for word in transcript.words] == pytest.approx([n / 2 for n in range(16)], abs=0.05)
    assert all(word.confidence for word in transcript.words)
    assert "over 12 nieuwe" in " ".join((tmp_path / "ried.srt").read_text().split())


def test_speech_that_the_text_lacks_is_passed_over(align):
    words = align(f"goedemorgen allemaal {SAID} dank u wel", TEXT).transcript.words
    assert [word.start for word in words] == pytest.approx([1 + n / 2 for n in range(16)], abs=0.05)


def test_words_that_were_not_said_or_cannot_be_spelled_have_no_confidence(align):
    outcome = align(SAID, TEXT.replace("Wij", "Dit heeft niemand gezegd. Wij").replace("dorp", "dorp Σπάρτη"))
    words = outcome.transcript.words
    assert [word.text for word in words if not word.confidence] == ["dit", "heeft", "niemand", "gezegd", "σπάρτη"]
    assert [word.start for word in words if word.confidence] == pytest.approx([n / 2 for n in range(16)], abs=0.05)
    assert "5 of 21 words were not heard" in outcome.err


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", (), "no words"),
        ("Quizzy jumpy foxy.", (), "no word of this text"),
        (TEXT, ("--format", "txt"), "overwritten"),
    ],
)
def test_mistakes_are_named(align, tmp_path, text, options, cause):
    outcome = align(SAID, text, *options)
    assert (outcome.status, cause in outcome.err, (tmp_path / "ried.txt").read_text()) == (2, True, text)


def test_a_speech_is_found_among_others_that_share_its_phrases(align):
    other = "dank u wel voorzitter " + "ja goed zo " * 6
    text = f"Ξ. Dank u wel, voorzitter. {TEXT} Dank u wel."
    words = align(f"{other * 2} dank u wel voorzitter {SAID} dank u wel ja {other}", text).transcript.words
    assert [word.start for word in words[1:]] == pytest.approx([22 + n / 2 for n in range(23)], abs=0.05)
    assert (words[0].confidence, words[0].end) == (0, pytest.approx(22, abs=0.05))


def test_words_beside_a_passage_that_is_left_out_stay_with_their_sentences(align):
    script = SAID.replace("raad wij", "ra?t " + "raad ja wij nee " * 10 + "w?i")
    words = align(script, TEXT).transcript.words
    assert [word.start for word in words[6:9]] == pytest.approx([3, 23.5, 24], abs=0.6)


@given(*[st.lists(st.sampled_from("abc"), max_size=40)] * 2)
def test_anchors_are_equal_words_in_the_same_order(text, heard):
    anchors = find_anchors(text, heard)
    assert all(text[written] == heard[said] for written, said in anchors.items())
    assert all(places == sorted(set(places)) for places in (list(anchors), list(anchors.values())))
    assert len(find_anchors(text, ["x", *text, "x"])) == (len(text) if len(text) >= RUN else 0)
