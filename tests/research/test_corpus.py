import csv
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje import Recognizer
from harkje.corpora.manifests import read_manifest
from harkje.files import write_text
from harkje.research.table import Row, read_texts, rows_of, write_corpus
from harkje.subtitles.sentences import MAX_SECONDS
from harkje.transcript import Transcript, Word


@pytest.mark.xdist_group("mini")
def test_a_folder_of_meetings_becomes_one_table(harkje, mini_work, tmp_path, monkeypatch):
    folder, clips = tmp_path / "my meetings", read_manifest(mini_work / "data/test.jsonl")
    write_text(folder / "stikken/aginda 6 maaie 2025.md", "It wurd is oan Wytske Postma.\n")
    write_text(folder / "stikken/2025-05-07.pdf", "no PDF")
    write_text(folder / "ried 2025-05-08.csv", "start,speaker\n0,=Foarsitter\n")
    write_text(folder / "2025-07-01.mp4", "")
    shutil.copy(clips[1].audio, folder / "ried 2025-05-08.wav")
    shutil.copy(clips[-1].audio, folder / "raad.wav")
    command = "corpus", folder, "--model", mini_work / "model", "--no-speakers", "-o"
    outcome = harkje(*command, tmp_path / "corpus.jsonl")
    assert outcome.status == 2
    for note in "dated 2 days before", "2025-07-01.mp4: the file is empty", "raad.wav: it has no date", "skipped":
        assert note in outcome.err
    rows = [json.loads(line) for line in (tmp_path / "corpus.jsonl").read_text().splitlines()]
    assert {(row["meeting"], row["date"], row["speaker"]) for row in rows} == {
        ("raad", "", ""),
        ("ried 2025-05-08", "2025-05-08", "=Foarsitter"),
    }
    assert (rows[-1]["language"], "-fy " in rows[-1]["words"], rows[-1]["text"][-1]) == ("fy", True, ".")
    assert "Wytske Postma" in (tmp_path / "corpus.meetings/ried 2025-05-08.wav.hotwords.tsv").read_text()

    asked, transcribe = [], Recognizer.transcribe
    monkeypatch.setattr(Recognizer, "transcribe", lambda own, path: asked.append(path.name) or transcribe(own, path))
    links = tmp_path / "links.tsv"
    assert harkje("corpus", folder, "--links-only", "-o", links).status == 0
    lines = [line for line in links.read_text().splitlines() if not line.startswith("2025-07-01")]
    links.write_text("\n".join([*lines, "raad.wav\tstikken\\aginda 6 maaie 2025.md"]))
    assert harkje(*command, tmp_path / "corpus.tsv", "--links", links).status == 0
    assert asked == ["raad.wav"]
    with (tmp_path / "corpus.tsv").open(newline="") as stream:
        assert list(csv.DictReader(stream, delimiter="\t"))[-1]["speaker"] == " =Foarsitter"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("{folder} -o {folder}/c.tsv", "--model"),
        ("{folder} --model m -o {folder}/c.csv", ".parquet"),
        ("{folder}/gone --links-only -o {folder}/c.tsv", "not a folder"),
        ("{folder} --links-only -o {folder}/c.tsv", "no recording"),
        ("{folder} --model m --links {folder}/links.tsv -o {folder}/c.tsv", "links.tsv:2: there is no 'a.mp4'"),
        ("{folder} --model m --links {folder}/links.tsv -o {folder}/links.tsv", "is input"),
        ("{folder} --model m --terms {folder}/links.tsv -o {folder}/links.tsv", "is input"),
    ],
)
def test_mistakes_are_named(harkje, tmp_path, arguments, cause):
    write_text(tmp_path / "links.tsv", "recording\tdocument\na.mp4\t\n")
    outcome = harkje("corpus", *(argument.format(folder=tmp_path) for argument in arguments.split()))
    assert (outcome.status, cause in outcome.err, len(list(tmp_path.iterdir()))) == (2, True, 1)


@given(st.lists(st.tuples(st.sampled_from(["ja", "ja.", "", None]), st.sampled_from("AAAB"), st.integers(1, 20))))
def test_rows_hold_every_word_once_and_one_speaker(spoken):
    words, time = [], 0
    for written, speaker, seconds in spoken:
        words.append(Word(f"w{len(words)}", time, time := time + seconds, "fy", speaker=speaker, written=written))
    rows, speakers = list(rows_of(Transcript(tuple(words), time), "m", "")), {w.tagged: w.speaker for w in words}
    assert [token for row in rows for token in row.words.split()] == list(speakers)
    for row in rows:
        assert {speakers[token] for token in row.words.split()} == {row.speaker}
        assert (row.end - row.start <= MAX_SECONDS, "." in row.text[:-1]) == (True, False)


def test_a_figure_stays_in_one_row():
    words = [
        Word("drie", 0, 1, written="3,5%."),
        Word("komma", 1, 2, written="", joined=True),
        Word("ja", 2, 3, written="Ja"),
    ]
    assert [row[2:4] + row[7:] for row in rows_of(Transcript(tuple(words), 3), "m", "")] == [
        (0, 2, "3,5%.", "drie komma"),
        (2, 3, "Ja", "ja"),
    ]


@pytest.mark.parametrize(("last", "texts"), [("nee", ["ja ja", "nee"]), ("nee.", ["ja ja nee."])])
def test_a_pause_ends_a_row_only_where_there_are_no_full_stops(last, texts):
    words = Word("ja", 0, 1), Word("ja", 1.5, 2), Word("nee", 4, 5, written=last)
    assert [row.text for row in rows_of(Transcript(words, 5), "m", "")] == texts


@pytest.mark.parametrize("kind", ["tsv", "jsonl", "parquet"])
def test_each_format_is_read_back(tmp_path, kind):
    rows = [Row("Ried ú", "2025-05-08", 0.5, 2.0, "A", "fy", 0.9, '"Ja", sei er.', "ja-fy sei-fy er-fy")]
    write_corpus(path := tmp_path / f"corpus.{kind}", rows)
    assert list(read_texts(path)) == [("Ried ú", '"Ja", sei er.')]
    if kind == "parquet":
        assert pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist() == [rows[0]._asdict()]
