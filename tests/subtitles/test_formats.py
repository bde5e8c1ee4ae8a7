import json
from html.parser import HTMLParser

import av
import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.subtitles.formats import FORMATS, read_transcript, write_transcript
from harkje.transcript import Transcript, Word

MEETING = Transcript(
    (
        Word("it", 0.5, 0.7, "fy", 0.9),
        Word("kostet", 0.7, 1.1, "fy"),
        Word("€ 250", 1.2, 2.0, "fy", 0.5),
        Word("één", 3725.0, 3725.4, "nl", 0.25, "b"),
    ),
    3730.0,
)


def spoken(text, pauses=()):
    """Words of 0.3 s; `pauses` gives the silence before some of them."""
    words, time = [], 0.0
    for index, token in enumerate(text.split(" ")):
        time += dict(pauses).get(index, 0.04)
        words.append(Word(token, time, time := time + 0.3))
    return Transcript(tuple(words), time + 5)


def cues(transcript):
    return pysubs2.SSAFile.from_string(FORMATS["srt"](transcript), format_="srt")


@st.composite
def transcripts(draw):
    times = st.sampled_from([0, 0.0004, 0.05, 0.3, 0.9, 2, 9])
    texts = st.text("aêz'1", min_size=1, max_size=12) | st.text("ab", min_size=30, max_size=100)
    words, time = [], 0.0
    for text, step, length in draw(st.lists(st.tuples(texts, times, times), min_size=1, max_size=60)):
        words.append(Word(text, time := time + step, time + length))
    return Transcript(tuple(words), max(word.end for word in words))


@given(transcripts())
def test_cues_keep_the_limits_and_every_word(transcript):
    shown, previous_end = [], 0
    for cue in cues(transcript):
        lines = cue.plaintext.split("\n")
        assert len(lines) <= 2
        assert max(map(len, lines)) <= 42
        assert previous_end <= cue.start < cue.end <= cue.start + 7000
        shown += cue.plaintext.split()
        previous_end = cue.end
    assert "".join(shown) == "".join(word.text for word in transcript.words)
    if all(len(word.text) <= 42 for word in transcript.words):
        assert shown == transcript.text.split()


def test_cues_break_at_pauses_and_balance_their_lines():
    transcript = spoken("ik iepenje de gearkomste wy begjinne mei it earste punt fan de wurklist", {4: 0.5})
    assert [cue.plaintext for cue in cues(transcript)] == [
        "ik iepenje de gearkomste",
        "wy begjinne mei it earste\npunt fan de wurklist",
    ]


def test_no_word_is_left_alone_after_a_full_cue():
    assert [len(cue.plaintext.split()) for cue in cues(spoken(" ".join(["foarstel"] * 10)))] == [5, 5]


def test_srt_gives_time_to_read():
    assert FORMATS["srt"](MEETING) == (
        "1\n00:00:00,500 --> 00:00:02,000\nit kostet € 250\n\n2\n01:02:05,000 --> 01:02:06,000\néén\n\n"
    )


def test_a_new_speaker_gets_a_new_cue():
    assert len(cues(Transcript((Word("ja", 0, 0.3, speaker="a"), Word("nee", 0.3, 0.6, speaker="b")), 1))) == 2


@pytest.mark.parametrize(
    "text",
    ["<script>", "<i>x</i>", "-->", "R&D", "&amp;", r"{\an8}", "{y:i}", r"a\Nb", "00:00:01,000 --> 00:00:02,000"],
)
def test_markup_stays_text_for_pysubs2_ffmpeg_and_browsers(text, tmp_path):
    transcript = spoken(f"a {text} b")
    write_transcript(transcript, tmp_path / "a.srt")
    (cue,) = cues(transcript)
    with av.open(tmp_path / "a.srt") as container:
        (ffmpeg,) = (part for packet in container.demux() if packet.size for part in packet.decode())
    browser, pieces = HTMLParser(), []
    browser.handle_data = pieces.append
    browser.feed(FORMATS["srt"](transcript).split("\n")[2])
    browser.close()
    for shown in (cue.plaintext, ffmpeg.dialogue.decode(), "".join(pieces)):
        assert shown.translate(str.maketrans("｛｝", "{}", "\u2060")) == transcript.text


def test_a_line_break_in_a_word_starts_no_cue():
    assert [cue.plaintext for cue in cues(spoken("a\n\n2\r\nb\0c"))] == ["a 2 b c"]


def test_silence_gives_no_text_and_no_cues():
    assert [FORMATS[kind](Transcript((), 600.0)) for kind in ("txt", "srt", "ctm")] == ["", "", ""]


def test_text_has_a_line_for_each_passage_and_no_tags():
    assert FORMATS["txt"](MEETING) == "it kostet € 250\néén\n"


def test_json_is_read_back(tmp_path):
    write_transcript(MEETING, tmp_path / "a.json")
    assert read_transcript(tmp_path / "a.json") == MEETING


def test_ctm_has_six_fields_and_is_read_back(tmp_path):
    path = tmp_path / "Ried Súdwest 2.ctm"
    write_transcript(MEETING, path)
    assert path.read_text().splitlines()[2:4] == [
        "Ried_Súdwest_2 1 1.200 0.400 € 0.5000",
        "Ried_Súdwest_2 1 1.600 0.400 250 0.5000",
    ]
    assert read_transcript(path).words[-1] == Word("één", 3725.0, 3725.4, confidence=0.25)


def test_another_systems_ctm_may_be_unsorted_and_lack_confidences(tmp_path):
    (tmp_path / "a.CTM").write_bytes(b"\xef\xbb\xbf;; note\r\nr A 2 1 b\r\n\r\nr\tA\t0\t1\ta\tNA\tlex\r\n")
    assert read_transcript(tmp_path / "a.CTM") == Transcript((Word("a", 0, 1), Word("b", 2, 3)), 3)


def stored(**word):
    return json.dumps({"format": 1, "duration": 1, "words": [{"text": "a", "start": 0, "end": 1, **word}]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "[]", "not a transcript"),
        ("a.json", '{"format": 2}', "format 2"),
        ("a.json", stored(start=2), "ends before it starts"),
        ("a.json", stored(end=float("nan")), "words.0.end"),
        ("a.json", stored(confidence=7), "words.0.confidence"),
        ("a.ctm", "r 1 0 1 a\nr 1 1,5 1 b\n", "a.ctm:2"),
        ("a.ctm", "r 1 0 1 a\ns 1 0 1 b\n", "second recording"),
        ("a.srt", "", "only .json and .ctm"),
    ],
)
def test_a_faulty_transcript_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(HarkjeError, match=message):
        read_transcript(tmp_path / name)
