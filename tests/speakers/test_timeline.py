import datetime
import math
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.speakers.labels import with_speakers
from harkje.speakers.timeline import Turn, as_rttm, read_timeline
from harkje.transcript import Transcript, Word

MEDIA = Path("Ried Súdwest.mp4")
TURNS = [Turn(1.5, 65, "Foarsitter"), Turn(65, 3700, "Lid, fraksje <A>")]


@pytest.fixture
def timeline(tmp_path):
    def read(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return read_timeline(tmp_path / name, MEDIA)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'start,end,speaker\n15e-1,6.5E+01,Foarsitter\n65,3700,"Lid, fraksje <A>"\n',
        "\ufeffSprekers\r\n\r\nNaam;Start tijd;Eindtijd\r\n"
        "Lid, fraksje <A>;1:05;1:01:40\r\nFoarsitter;0:00:01,5;01:05\r\n",
        "Tijd\tDuur\tSpreker\tPartij\n1.5\t63.5\tFoarsitter\n65\t1:00:35\tLid, fraksje <A>\tA\n",
        "begin;spreker\n1,5;Foarsitter\n65;Lid, fraksje <A>\n3700;\n",
    ],
)
def test_tables_as_councils_publish_them(timeline, text):
    assert timeline("sprekers.csv", text) == TURNS


def test_a_workbook_with_cells_of_time(tmp_path):
    book = openpyxl.Workbook()
    for row in ("Spreker", "Start"), ("A", datetime.time(0, 1, 5)), ("B", datetime.timedelta(seconds=3700)):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_timeline(tmp_path / "a.xlsx", MEDIA) == [Turn(65, 3700, "A"), Turn(3700, math.inf, "B")]


def test_rttm_is_read_back_and_the_recording_is_picked(timeline):
    own, other = as_rttm(TURNS, MEDIA), as_rttm([Turn(0, 1, "x")], Path("other.wav"))
    assert own.splitlines()[0] == "SPEAKER Ried_Súdwest 1 1.500 63.500 <NA> <NA> Foarsitter <NA> <NA>"
    assert timeline("a.RTTM", f";; note\n{other}{own}") == [TURNS[0], Turn(65, 3700, "Lid,_fraksje_<A>")]
    assert timeline("a.rttm", other) == [Turn(0, 1, "x")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "start,speaker\n1,A\nnan,B\n", "a.csv:3: 'nan' is no time"),
        ("a.csv", "start,end,speaker\n5,4,A\n", "a.csv:2: this turn ends before"),
        ("a.csv", "start,speaker\n1,5,A\n", "a.csv:2: this row has more cells"),
        ("a.csv", "1,A\n", "no header"),
        ("a.csv", "start,speaker\n", "names no speaker"),
        ("a.rttm", "SPEAKER a 1 0 -1 <NA> <NA> A <NA> <NA>\n", "a.rttm:1: '-1' is no time"),
        ("a.rttm", "SPEAKER a 1 0\n", "a.rttm:1: expected"),
        ("a.rttm", "start,speaker\n1,A\n", "no SPEAKER lines"),
        ("a.rttm", "SPEAKER a 1 0 1 <NA> <NA> A\nSPEAKER b 1 0 1 <NA> <NA> A\n", "several recordings"),
    ],
)
def test_mistakes(timeline, name, text, message):
    with pytest.raises(HarkjeError, match=message):
        timeline(name, text)


def speakers(turns, *times):
    transcript = Transcript(tuple(Word("ja", time - 0.1, time + 0.1) for time in times), 100)
    return [word.speaker for word in with_speakers(transcript, turns).words]


def test_words_go_to_the_nearest_turn_within_reach():
    turns = [Turn(5, 20, "A"), Turn(8, 9, "B"), Turn(21, math.inf, "C")]
    assert speakers(turns, 1, 4, 8.5, 10, 20.4, 20.6, 99) == ["", "A", "B", "A", "A", "C", "C"]
    assert speakers([], 1) == [""]


def test_a_written_form_has_one_speaker():
    words = Word("twa", 0, 1, written="2%"), Word("prosint", 1, 2, written="", joined=True)
    labelled = with_speakers(Transcript(words, 2), [Turn(0, 1, "A"), Turn(1, 2, "B")])
    assert [word.speaker for word in labelled.words] == ["A", "A"]


def test_a_timeline_that_misses_many_words_gets_a_warning(caplog):
    speakers([Turn(0, 50, "A")], *range(50))
    assert not caplog.text
    speakers([Turn(19 * 60 + 30, math.inf, "A"), Turn(0, 1, "B")], *range(50))
    assert "47 of the 50 words" in caplog.text


def test_times_of_day_are_refused():
    with pytest.raises(HarkjeError, match="times of day"):
        speakers([Turn(19.5 * 3600, math.inf, "A")], 1)


@pytest.mark.xdist_group("mini")
def test_times_of_day_are_refused_before_any_recognition(mini_work, tmp_path, monkeypatch):
    from harkje import Recognizer

    (tmp_path / "who.csv").write_text("start,speaker\n19:30:00,A\n")
    monkeypatch.setattr("harkje.recognizer.windows_of", lambda *_, **__: pytest.fail("the recording was read"))
    recognizer = Recognizer(mini_work / "model", speakers=tmp_path / "who.csv")
    with pytest.raises(HarkjeError, match="times of day"):
        recognizer.transcribe(Path(__file__).parents[1] / "fixtures/format-1/speech.flac")


@given(st.dictionaries(st.integers(0, 30), st.integers(1, 15), min_size=1))
def test_the_last_to_start_has_the_floor(lengths):
    turns = [Turn(start, start + length, f"from {start}") for start, length in lengths.items()]
    for time in range(45):
        if holding := [turn for turn in turns if turn.start <= time < turn.end]:
            assert speakers(turns, time + 0.5) == [max(holding).speaker]
