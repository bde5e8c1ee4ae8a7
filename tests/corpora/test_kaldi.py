import pytest

from harkje.errors import HarkjeError

CLEAN = {
    "text": ["a-1 it-fy plan-nl <unk>", "a-2 make-up [noise]", "b-1 ja"],
    "wav.scp": ["r1 wav/Ried 1.wav", "r2 wav/r2.flac"],
    "segments": ["a-1 r1 0 1.5", "a-2 r1 1.5 -1", "b-1 r2 0.25 2.2"],
    "utt2spk": ["a-1 a", "a-2 a", "b-1 b"],
}


def make(folder, name="data/train", write="\n".join, **changes):
    folder.audio("wav/Ried 1.wav", 3)
    folder.audio("wav/r2.flac")
    for file, lines in (CLEAN | changes).items():
        folder.file(f"{name}/{file}", write(lines))
    return lambda **settings: folder.load("kaldi", ("fy", "nl"), language="fy", **settings)


def test_a_folder_is_read_but_not_its_copies(folder, said):
    make(folder, "data/train_sp")
    make(folder, "data/local/train")
    corpus = make(folder)()
    assert said(corpus) == ["it/fy | plan/nl", "make-up/fy", "ja/fy"]
    assert [(one.id, one.speaker, one.start, one.end) for one in corpus.split("train")] == [
        ("a-1", "a", 0, 1.5),
        ("a-2", "a", 1.5, 3),
        ("b-1", "b", 0.25, 2),
    ]
    assert not corpus.errors


def test_unsorted_crlf_and_bom_read_as_the_clean_folder(folder):
    clean = make(folder)().split("train")
    load = make(folder, write=lambda lines: "\ufeff" + "\r\n\r\n".join(reversed(lines)).replace(" ", "\t", 1) + " \r\n")
    assert load().split("train") == clean


def test_a_named_test_set_is_never_divided(folder):
    assert len(make(folder, "test_clean")(below="test_clean", divide=True).split("test")) == 3


def test_files_that_disagree_are_reported_with_their_lines(folder):
    text = ["a-1 ja", "a-2 ja", "c-1 ja"]
    corpus = make(folder, text=text, segments=["a-1 r9 0 1", "a-2 r1 1", "b-1 r2 0 1"])()
    assert [problem.split("train/")[1].partition(";")[0] for problem in corpus.errors + corpus.warnings] == [
        "text:1: `wav.scp` has nothing for 'r9'",
        "segments:2: a segment is four fields",
        "text:3: `segments` has nothing for 'c-1'",
        "segments:3: 'b-1' is not in `text`, so it is left out",
    ]


def test_a_pipe_runs_only_when_asked(folder, tmp_path):
    load = make(folder, **{"wav.scp": ["r1 touch ran; cat 'wav/Ried 1.wav' |", "r2 cat gone.wav |"]})
    with pytest.raises(HarkjeError, match=r"wav.scp:1: this is a shell command"):
        load(scratch=tmp_path, skip_unusable=True)
    assert not list(tmp_path.rglob("ran"))
    corpus = load(scratch=tmp_path, run_pipes=True)
    assert (folder.path / "ran").exists()
    assert [one.end for one in corpus.split("train")] == [1.5, 3]
    assert "wav.scp:2: the command ended with status 1" in corpus.errors[0]
