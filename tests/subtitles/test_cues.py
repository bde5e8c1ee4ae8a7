import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje import Transcript, Word
from harkje.readable.restorer import Restorer
from harkje.subtitles.check import breaches
from harkje.subtitles.cues import make_cues
from harkje.subtitles.formats import render
from harkje.subtitles.profiles import PROFILES
from harkje.subtitles.words import text_of
from harkje.text.captions import Caption
from harkje.text.normalise import normalise


def captions(transcript, profile="netflix"):
    """The cues as pysubs2 reads them."""
    cues = pysubs2.SSAFile.from_string(render(transcript, "srt", PROFILES[profile]).decode(), format_="srt")
    return [Caption(cue.start / 1000, cue.end / 1000, cue.plaintext.split("\n"), 0) for cue in cues]


def lines(transcript):
    return [cue.lines for cue in captions(transcript)]


@st.composite
def transcripts(draw):
    times = st.sampled_from([0, 0.0004, 0.05, 0.3, 0.9, 2, 9])
    texts = st.text("aêZ'1.,", min_size=1, max_size=12) | st.text("ab", min_size=30, max_size=100)
    words, time = [], 0.0
    for text, step, length, speaker in draw(
        st.lists(st.tuples(texts, times, times, st.sampled_from("aaab")), min_size=1, max_size=60)
    ):
        words.append(Word(text, time := time + step, time + length, speaker=speaker))
    return Transcript(tuple(words), max(word.end for word in words))


@given(transcripts(), st.sampled_from(sorted(PROFILES)))
def test_cues_keep_the_hard_limits_and_every_word(transcript, name):
    cues, profile = captions(transcript, name), PROFILES[name]
    assert {breach.kind for breach in breaches(cues, profile)} <= {"speed", "duration"}
    assert all(cue.end - cue.start <= profile.longest + 1e-6 for cue in cues)
    shown = [word for cue in cues for line in cue.lines for word in line.split()]
    assert "".join(shown) == "".join(word.text for word in transcript.words)
    if all(len(word.text) <= profile.line for word in transcript.words):
        assert shown == transcript.text.split()


@pytest.mark.parametrize("profile", PROFILES)
def test_speech_at_a_usual_pace_meets_every_norm(spoken, profile):
    transcript = spoken(" ".join(["Ja. Wy begjinne mei it earste punt fan de wurklist, dat is de begrutting."] * 20))
    assert breaches(captions(transcript, profile), PROFILES[profile]) == []


def test_cues_break_at_pauses(spoken):
    transcript = spoken(
        "ik iepenje de gearkomste wy begjinne mei it earste punt fan de wurklist", {4: 0.8}, language="fy"
    )
    assert lines(transcript) == [["ik iepenje de gearkomste"], ["wy begjinne mei it earste punt", "fan de wurklist"]]


def test_breaks_follow_the_grammar(spoken):
    text = (
        "Ik geef nu graag het woord aan Jan de Vries. Hij spreekt namens Hart voor Den Haag over de nieuwe begroting."
    )
    assert lines(spoken(text, language="nl")) == [
        ["Ik geef nu graag het woord", "aan Jan de Vries."],
        ["Hij spreekt namens Hart voor Den Haag", "over de nieuwe begroting."],
    ]


def test_no_word_is_left_alone_after_a_full_cue(spoken):
    assert min(len(" ".join(cue).split()) for cue in lines(spoken(" ".join(["foarstel"] * 10), seconds=0.6))) >= 4


def test_a_short_answer_borrows_time_from_its_neighbours():
    words = (Word("Echt?", 1, 2.4, speaker="a"), Word("Ja.", 2.5, 2.8, speaker="b"), Word("Goed.", 2.9, 4, speaker="a"))
    cues = make_cues(Transcript(words, 5), PROFILES["netflix"])
    assert [text_of(cue.lines[0]) for cue in cues] == ["Echt?", "Ja.", "Goed."]
    assert cues[1].end_ms - cues[1].start_ms >= 834
    assert [cue.start_ms for cue in cues] == pytest.approx([1000, 2240, 3160], abs=30)


def test_fast_speech_is_reported_and_loses_no_word(spoken):
    transcript = spoken(" ".join(["bestemmingsplan"] * 80), seconds=0.3)
    cues = captions(transcript)
    assert {breach.kind for breach in breaches(cues, PROFILES["netflix"])} == {"speed"}
    assert " ".join(line for cue in cues for line in cue.lines) == transcript.text


def test_no_cue_outlasts_the_recording():
    (cue,) = captions(Transcript((Word("Ja.", 9.6, 9.9),), 10.0))
    assert cue.start <= 10 - 5 / 6
    assert cue.end == 10


@pytest.mark.parametrize(
    "text",
    [
        *("€ 1.250.000", "3,5%", "artikel 5a", "19.30 uur", "2e lid", "16- en 17-jarigen", "2025"),
        *("zo'n", "dy't", "yn 'e", "oma’s", "sosjaal-ekonomysk"),
    ],
)
def test_figures_and_clitics_are_shown_whole_for_the_time_of_their_words(spoken, text):
    said = spoken(" ".join(["ja", *normalise(text, "nl")]), language="nl")
    (cue,) = make_cues(Restorer()(said), PROFILES["netflix"])
    ((_, *shown),) = cue.lines
    assert text_of(shown) == text.replace("’", "'") + "."
    assert (shown[0].start, shown[-1].end) == (said.words[1].start, said.words[-1].end)
