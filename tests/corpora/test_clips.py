import av
import numpy as np
import pytest

from harkje.audio import media
from harkje.corpora.measuring import measure
from harkje.errors import HarkjeError

HEADER = ("path", "speaker", "text")


def test_common_voice_by_column_name(folder, said):
    for name in "ab":
        folder.audio(f"clips/{name}.mp3", rate=32000)
    header = ("client_id", "path", "sentence_id", "sentence", "locale")
    folder.table("train.tsv", header, ("p", "a.mp3", 1, '"Kom [mar] yn', "fy-NL"), ("q", "b", 2, "Oma’s", "fy-NL"))
    folder.table("validated.tsv", header, ("p", "a.mp3", 1, "Nee", "fy-NL"))
    corpus = folder.load("commonvoice")
    assert said(corpus) == ['"Kom [mar] yn/fy', "Oma’s/fy"]
    assert [(one.id, one.speaker, one.duration) for one in corpus.split("train")] == [("a", "p", 2), ("b", "q", 2)]
    with pytest.raises(HarkjeError, match="this release is in 'fy', not 'nl'"):
        folder.load("commonvoice", ("fy", "nl"), language="nl")


def test_a_table_with_times_languages_and_channels(folder, said):
    folder.audio("in map/Ried 1.wav", 5, channels=2)
    folder.file(
        "Dev.CSV",
        "path;text;start;end;language;channel\n"
        "in map\\Ried 1.wav;it <unk> [nl: plan];0,5;1,5;;\n"
        "in map/Ried 1.wav;het [en: weekend];0:02;5.3;NL;1\n"
        "in map/Ried 1.wav;good morning;1.5;2;en;\n"
        "in map/Ried 1.wav;[applaus];0;0.5;;\n",
    )
    corpus = folder.load("tsv", ("fy", "nl"), language="fy")
    assert said(corpus) == ["it/fy | plan/nl", "het/nl | weekend/"]
    assert [(one.id, one.start, one.duration, one.channel) for one in corpus.split("dev")] == [
        ("Ried_1-00000500", 0.5, 1, None),
        ("Ried_1-00002000", 2, 3, 1),
    ]
    assert corpus.left_out == {"mainly in 'en'": 1, "without words": 1}
    assert len(folder.load("tsv", ("fy", "nl"), language="fy", only_languages=["nl"]).entries) == 1


def test_a_speaker_is_one_in_any_unicode_form_and_times_may_have_exponents(folder):
    folder.audio("a.wav")
    rows = [("a.wav", "\u00c2nne", "ja", 0, "5.0E-01"), ("a.wav", "A\u0302nne", "nee", "1.5e+00", 2)]
    folder.table("dev.tsv", ("path", "speaker", "text", "start", "end"), *rows)
    utterances = folder.load("tsv").split("dev")
    assert [(one.speaker, one.start, one.end) for one in utterances] == [("Ânne", 0, 0.5), ("Ânne", 1.5, 2)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("gone.wav", "", "", ""), "no such file"),
        (("x" * 300, "", "", ""), "no such file"),
        (("", "", "", ""), "no path"),
        (("empty.wav", "", "", ""), "empty"),
        (("cut.wav", "", "", ""), "cut off"),
        (("words.mp3", "", "", ""), "not audio"),
        (("a.wav", "", "", ""), "also listed at"),
        (("a.wav", "1", "3", ""), "past the end"),
        (("a.wav", "2.5", "", ""), "past the end"),
        (("a.wav", "1", "0.5", ""), "does not end after it starts"),
        (("a.wav", "nan", "1", ""), "not a time"),
        (("a.wav", "1", "2", "1"), "no channel 1"),
        (("a.wav", "1", "2", "left"), "not a channel"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_is_read(folder, row, message):
    folder.file("cut.wav", folder.audio("a.wav").read_bytes()[:9000])
    folder.file("empty.wav", "")
    folder.file("words.mp3", "not sound")
    folder.table("train.tsv", ("text", "path", "start", "end", "channel"), ("ja", "a.wav"), ("nee", *row))
    corpus = folder.load("tsv")
    (error,) = corpus.errors
    assert "train.tsv:3: " in error
    assert message in error
    assert [one.text for one in corpus.split("train")] == ["ja"]


def test_ids_differ_where_names_do_not(folder):
    names = ["a/x y.wav", "b/x y.wav", "a/x_y.flac"]
    folder.table("train.tsv", HEADER, *((folder.audio(name), "", "ja") for name in names))
    assert [one.id for one in folder.load("tsv").split("train")] == ["x_y", "x_y@2", "x_y@3"]


def test_a_cap_takes_the_same_sample_in_any_order_and_opens_no_more(folder):
    rows = [(folder.audio(f"{number}.wav", 1).name, "", "ja") for number in range(30)]
    samples = []
    for order in rows, rows[::-1]:
        folder.table("train.tsv", HEADER, *order)
        corpus = folder.load("tsv", max_hours=5.5 / 3600)
        samples.append({one.id for one in corpus.split("train")})
        assert (len(corpus.audio), corpus.left_out) == (6, {"over max_hours": 25})
    assert samples[0] == samples[1] != set("01234")


def test_splits_are_chosen_and_an_undivided_corpus_follows(folder):
    rows = [(folder.audio(f"{number}.wav", 1).name, "", "ja") for number in range(20)]
    folder.table("all.tsv", HEADER, *rows)
    assert [len(folder.load("tsv", divide=True).split(name)) for name in ("train", "dev", "test")] == [16, 2, 2]
    assert len(folder.load("tsv", divide=True, splits=["test"]).split("test")) == 20
    folder.table("train.tsv", HEADER, *rows[:3])
    folder.file("test.tsv", "never read")
    assert len(folder.load("tsv", divide=True, splits=["train"]).entries) == 3
    folder.file("train.csv", "path,text")
    with pytest.raises(HarkjeError, match="same split"):
        folder.load("tsv")


@pytest.mark.parametrize("has_header", [False, True])
@pytest.mark.parametrize("loud_first", [None, False, True])
def test_mp3_is_measured_right_at_a_constant_or_variable_rate(tmp_path, has_header, loud_first):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 64000)
    samples = np.concatenate([noise, 0 * noise] if loud_first else [0 * noise, noise]).astype(np.float32)
    path = tmp_path / "clip.mp3"
    with av.open(path, "w", options={"write_xing": str(int(has_header))}) as container:
        stream = container.add_stream(
            "mp3", 32000, {} if loud_first is None else {"abr": "1", "b": "64k"}, layout="mono"
        )
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = 32000
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert measure(path).duration == pytest.approx(len(media.read(path)) / media.SAMPLE_RATE, abs=0.08)
