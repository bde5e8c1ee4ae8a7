import pytest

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
