"""Formats, how they are paired, and groups."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.audio.media import AudioInfo
from harkje.corpora.manifests import write_manifest
from harkje.corpora.utterance import Utterance
from harkje.scoring.errors import count_errors
from harkje.scoring.pairing import pair
from harkje.scoring.score import score
from harkje.scoring.transcripts import Place, Transcripts
from harkje.subtitles.formats import write_transcript
from harkje.transcript import Transcript, Word

SAID = {
    "srt": "1\n00:00:01,000 --> 00:00:03,000\n<i>Goeie jûn,</i>\n\n"
    "2\n00:00:04,000 --> 00:00:07,000\nwy begjinne [applaus]\n",
    "vtt": "WEBVTT\n\n00:01.000 --> 00:03.000\n<v A>Goeie jûn\n\n"
    "00:04.000 --> 00:07.000\n<v B>wy <lang fy>begjinne</lang>\n",
    "stm": ";; remark\nried A A 1 3 <o,f0,male> goeie jûn\nried A B 4 7 wy begjinne\n",
    "ctm": "ried 1 1 1 goeie\nried 1 2 1 jûn\nried 1 4 1 wy\nried 1 5 1 begjinne\n",
    "txt": "ried goeie jûn wy begjinne\n",
    "tsv": "path\ttext\nried.wav\tGoeie jûn, wy begjinne.\n",
    "csv": 'Title\n\nID;Sentence\nried;"goeie jûn; wy begjinne"\n',
}
HEARD = [Word("goeie", 1, 2, "fy"), Word("jong", 2, 3, "nl"), Word("wy", 4, 5, "fy"), Word("begjinne", 5, 6, "fy")]
words = st.lists(st.sampled_from("abc"), max_size=6)


@pytest.mark.parametrize("heard", [*SAID, "json", "ttml"])
@pytest.mark.parametrize("said", SAID)
def test_any_format_against_any_other(files, figures, said, heard):
    Path("out").mkdir()
    files(**{f"ried_{said}": SAID[said], f"out/ried_{heard}": SAID.get(heard, "").replace("jûn", "jong")})
    if heard not in SAID:
        write_transcript(Transcript(tuple(HEARD), 7), Path(f"out/ried.{heard}"))
    found = figures("score", f"ried.{said}", f"out/ried.{heard}")
    assert [found[name] for name in ("words", "substitutions", "errors", "missing")] == [4, 1, 1, []]


def test_stm_and_ctm_give_the_counts_of_sclite(files, figures, sctk):
    random = np.random.default_rng(0)
    stm, ctm = [], []
    for recording, channel in ("a", "A"), ("a", "B"), ("b", "A"):
        for start in range(1, 200, 10):
            said = [f"w{start + step}" for step in range(7)]
            text = "IGNORE_TIME_SEGMENT_IN_SCORING" if start == 51 else " ".join(said)
            stm.append(f"{recording} {channel} s{start % 3} {start} {start + 7} {text}\n")
        for time in np.flatnonzero(random.random(210) < 0.8):
            ctm.append(f"{recording} {channel} {time + 0.1} 0.9 w{time - (random.random() < 0.1)}\n")
    files(ref_stm="".join(stm), hyp_ctm="".join(ctm))
    report = sctk("sclite -r ref.stm stm -h hyp.ctm ctm -o rsum stdout")
    theirs = {
        row[0]: (int(row[2]), int(row[7]))
        for line in report.splitlines()
        if re.match(r"\s*\| (s\d|Sum) ", line)
        for row in [line.replace("|", " ").split()]
    }
    found = figures("score", "ref.stm", "hyp.ctm", "--by", "speaker")
    assert {
        name: (one["words"], one["errors"]) for name, one in {**found["by"]["speaker"], "Sum": found}.items()
    } == theirs


def test_late_subtitles_make_no_errors(files, figures):
    files(said_vtt=SAID["vtt"], live_srt="1\n00:00:09,000 --> 00:00:12,000\nGoeie jûn, wy begjinne no\n")
    speakers = figures("score", "said.vtt", "live.srt", "--by", "speaker")["by"]["speaker"]
    assert {name: one["errors"] for name, one in speakers.items()} == {"A": 0, "B": 1}


@given(st.lists(words, min_size=1, max_size=4), words)
def test_cutting_a_recording_at_its_cues_adds_no_error(cues, heard):
    references, hypotheses = (Transcripts(Path(), has_own_ids=False) for _ in range(2))
    for start, cue in enumerate(cues):
        references.add(" ".join(cue), Place("r", start))
    hypotheses.add(" ".join(heard), Place("h"))
    paired = pair(references, hypotheses, ())
    whole = count_errors([word for cue in cues for word in cue], heard)
    assert score(references.texts, paired, ()).overall.counts.errors == whole.errors


def test_a_folder_of_transcripts_against_a_table_of_clips(files, figures):
    Path("out").mkdir()
    files(test_tsv="path\tspeaker\ttext\nclips/Ried 1.mp3\ta\tja hear\nclips/2.mp3\tb\tnee\nclips/3.mp3\tb\tsa\n")
    files(**{"out/Ried 1_txt": "Ja\nhear.\n", "out/2_txt": "", "out/4_txt": "sa"})
    found = figures("score", "test.tsv", "out")
    assert [found[name] for name in ("words", "errors", "missing", "unexpected")] == [4, 2, ["3"], ["4"]]


def test_running_text_and_a_table_with_no_header(files, figures):
    files(
        said_txt="Goeie jûn.\n\nWy begjinne.\n", heard_txt="goeie\njong wy begjinne", a_tsv="1\tja nee\n2\ttext\n3\t\n"
    )
    assert [figures("score", "said.txt", "heard.txt", "--plain")[name] for name in ("utterances", "errors")] == [2, 1]
    assert figures("score", "a.tsv", "a.tsv")["words"] == 3


def test_groups_by_any_column_of_any_manifest(files, figures):
    files(
        ref="a ien twa\nb trije fjouwer fiif\nc seis\n",
        hyp="a ien\nb trije fjouwer fiif\nc sân\n",
        utt2spk="a s9\nb s10\nc s9\n",
        utt2dur="a 1\nb 1\nc 1\n",
        spk2gender="s9 f\n",
        people_csv='Speaker,Native speaker,Age\ns9,yes,"29,5"\ns10,no,61\n',
    )
    manifests = [part for name in ("utt2spk", "utt2dur", "spk2gender", "people.csv") for part in ("--manifest", name)]
    groups = [part for name in ("speaker", "gender", "Native speaker", "age:30,60", "rate") for part in ("--by", name)]
    by = figures("score", "ref", "hyp", *manifests, *groups)["by"]
    assert {column: [(name, one["errors"]) for name, one in named.items()] for column, named in by.items()} == {
        "speaker": [("s9", 2), ("s10", 0)],
        "gender": [("f", 2), ("unknown", 0)],
        "native_speaker": [("no", 0), ("yes", 2)],
        "age": [("under 30", 2), ("60 or more", 0)],
        "rate": [("under 110", 1), ("110 to 150", 1), ("150 or more", 0)],
    }


def test_a_name_is_one_group_in_any_unicode_form(files, figures):
    files(both_tsv="speaker\treference\thypothesis\nRen\u00e9\tja\tja\nRene\u0301\tja\tnee\n")
    assert list(figures("score", "both.tsv", "--by", "speaker")["by"]["speaker"]) == ["Ren\u00e9"]


def test_cuts_give_custom_columns_and_the_times_to_divide_a_recording(files, figures):
    files(ref="a goeie jûn\nb wy begjinne\n", ried_ctm=SAID["ctm"].replace("1 2 1 jûn", "1 3.5 0.4 jûn"))
    cuts = [Utterance("a", Path("ried.wav"), 1, 2, speaker="s"), Utterance("b", Path("ried.wav"), 4, 3)]
    write_manifest(Path("cuts.jsonl"), cuts, {Path("ried.wav"): AudioInfo(16000, 1, 128000, 8)})
    first, second = map(json.loads, Path("cuts.jsonl").read_text().splitlines())
    first["supervisions"][0]["custom"]["native"] = True
    files(cuts_jsonl=f"{json.dumps(first)}\n\n{json.dumps(second)}\n")
    by = figures("score", "ref", "ried.ctm", "--manifest", "cuts.jsonl", "--by", "native")["by"]["native"]
    assert (by["True"]["deletions"], by["unknown"]["insertions"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("a_stm", "r 1 s 0 1 ja\nr 1 s 3 2 ja", "a.stm ref", "a.stm:2"),
        ("a_stm", "r 1 s 0 1 { ja / nee }", "a.stm ref", "braces"),
        ("a_ctm", "r 1 nan 1 ja", "ref a.ctm", "a.ctm:1"),
        ("a_tsv", "id\ttext\na\tja\na\tnee", "a.tsv ref", "also on line 2"),
        ("a_tsv", "speaker\ttext\na\tja", "a.tsv ref", "cannot be paired"),
        ("a_tsv", "id\twho\twhat\na\ts\tja", "a.tsv ref", "in a header"),
        ("a_tsv", "id\ttext\na\tja", "a.tsv", "name the hypotheses"),
        ("a_tsv", "id\tage\nz\t3", "ref ref --manifest a.tsv", "use the same ids"),
        ("a_tsv", "id\tage\na\told", "ref ref --manifest a.tsv --by age:3", "needs numbers"),
        ("a_tsv", "id\tage\na\t3", "ref ref --manifest a.tsv --by age:5,3", "rising numbers"),
        ("a_tsv", "id\tage\na\t3", "ref ref --manifest a.tsv --by speaker", "columns: age"),
        ("a", "", "ref ref --by rate", "needs durations"),
        ("a", "", "ref ref --html ref", "end its name with .html"),
    ],
)
def test_bad_input_is_named(files, refusal, name, text, options, message):
    files(ref="a ja", **{name: text})
    assert message in refusal("score", *options.split())
