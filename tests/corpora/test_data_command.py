import json
import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
import soundfile

from harkje.audio import media
from harkje.cli.data import FORMATS
from harkje.corpora.layouts import LAYOUTS, detect_format
from harkje.corpora.manifests import read_manifest
from harkje.corpora.settings import FormatName
from harkje.errors import HarkjeError
from harkje.tables import read_keyed


@pytest.fixture
def corpus(folder):
    folder.audio("clips/Ried 1.wav", 6, 48000, channels=2)
    folder.audio("clips/b.wav")
    folder.audio("clips/c.opus", format="OGG", subtype="OPUS")
    header = ("path", "speaker", "text", "language", "start", "end", "channel")
    folder.table(
        "train.tsv",
        header,
        ("clips/Ried 1.wav", "Sjoukje de Vries", "It [nl: plan, van] ús", "fy", 0.5, 2.5),
        ("clips/Ried 1.wav", "=SUM(A1)", "- ja", "nl", 3, 5, 1),
        ("clips/b.wav", "Sjoukje", "ja", "fy"),
    )
    folder.table("test.tsv", header, ("clips/c.opus", "Sjoukje", "Ja", "fy"))
    return folder


def test_every_list_of_formats_is_the_same():
    assert (*FORMATS, "synthetic") == get_args(FormatName) == tuple(LAYOUTS)


def test_check_counts(harkje, corpus):
    outcome = harkje("data", "check", corpus.path, "--json", "--decode")
    report = json.loads(outcome.out)
    assert (outcome.status, report["format"], report["warnings"]) == (0, "tsv", [])
    counts = {"utterances": 3, "speakers": 3, "meetings": 0, "switched": 1, "words": {"fy": 3, "nl": 3}}
    assert report["splits"]["train"] == counts | {"hours": pytest.approx(6 / 3600, abs=1e-6)}
    assert len(report["notes"]) == 2


def test_check_lists_every_problem(harkje, folder):
    folder.audio("phone.wav", 61, 8000)
    folder.audio("short.wav", 0.2)
    soundfile.write(folder.path / "silent.wav", np.zeros(16000), 16000)
    rows = [("gone.wav", "ja"), ("phone.wav", "h\ufffds]"), ("short.wav", "fierste folle"), ("silent.wav", "ja")]
    folder.table("dev.tsv", ("path", "text"), *rows, ("other.wav", ""))
    outcome = harkje("data", "check", folder.path, "--decode")
    assert outcome.status == 2
    for line in "2: ", "3: a ']'", "3: the utterance lasts 61", "3: a letter", "3: phone.wav", "4: nobody", "6: the tr":
        assert f"dev.tsv:{line}" in outcome.out
    assert "silent.wav: the recording is silent" in outcome.out
    assert "errors: 2; warnings: 6" in outcome.out


def test_an_unknown_folder_says_what_was_looked_for(harkje, tmp_path):
    outcome = harkje("data", "check", tmp_path)
    assert outcome.status == 2
    assert "fcmc: labels.txt" in outcome.err


@pytest.mark.parametrize("kind", ["tsv", "lhotse"])
def test_converting_loses_nothing(harkje, corpus, kind):
    assert harkje("data", "convert", corpus.path, "--to", kind, "-o", corpus.path / "out").status == 0
    assert detect_format(corpus.path / "out") == kind
    assert [entry[:2] for entry in corpus.load(kind, below="out").entries] == [
        entry[:2] for entry in corpus.load("tsv").entries
    ]


def test_lhotse_validates_the_cuts_and_reads_their_audio(harkje, corpus, tmp_path):
    import lhotse

    harkje("data", "convert", corpus.path, "--to", "lhotse", "-o", tmp_path / "out")
    for split in "test", "train":
        cuts = lhotse.load_manifest(tmp_path / "out" / f"{split}.jsonl")
        lhotse.validate(cuts, read_data=True)
    assert [cut.load_audio().shape for cut in cuts] == [(2, 96000), (1, 96000), (1, 32000)]
    cuts.to_file(tmp_path / "again.jsonl")
    assert read_manifest(tmp_path / "again.jsonl") == read_manifest(tmp_path / "out/train.jsonl")
    cuts.resample(8000).to_file(tmp_path / "changed.jsonl")
    with pytest.raises(HarkjeError, match=r"changed.jsonl:1: this is not a lhotse cut of one audio file"):
        read_manifest(tmp_path / "changed.jsonl")


def test_a_kaldi_folder_is_sorted_and_lhotse_reads_it(harkje, corpus, tmp_path):
    import lhotse

    harkje("data", "convert", corpus.path, "--to", "kaldi", "-o", tmp_path / "out")
    train = tmp_path / "out/train"
    speakers = read_keyed(train / "utt2spk")
    assert (list(speakers), list(speakers.values())) == (sorted(speakers), sorted(speakers.values()))
    assert read_keyed(train / "spk2utt") == {speaker: key for key, speaker in speakers.items()}
    assert str(corpus.path / "clips/b.wav") in read_keyed(train / "wav.scp").values()
    recordings, supervisions, _ = lhotse.load_kaldi_data_dir(train, 16000)
    lhotse.validate_recordings_and_supervisions(recordings, supervisions, read_data=True)
    assert [(one.text, one.language, one.start, one.duration) for one in supervisions] == [
        ("ja-fy", "fy", 0, 2),
        ("it-fy plan-nl van-nl ús-fy", "fy", 0.5, 2),
        ("ja-nl", "nl", 3, 2),
    ]
    right = recordings[supervisions[2].recording_id].load_audio()[0]
    assert right == pytest.approx(media.read(corpus.path / "clips/Ried 1.wav", channel=1), abs=1e-4)


def test_kaldi_folders_from_lhotse_are_read_and_keep_their_ids(harkje, folder, tmp_path):
    import lhotse

    recording = lhotse.Recording.from_file(folder.audio("a.wav"))
    segments = [lhotse.SupervisionSegment(f"s-{at}", "a", at, 0.75, text="it hûs", speaker="s") for at in (0, 1)]
    sets = lhotse.RecordingSet.from_recordings([recording]), lhotse.SupervisionSet.from_segments(segments)
    lhotse.kaldi.export_to_kaldi(*sets, folder.path / "dev")
    assert [(one.id, one.start, one.end) for one in folder.load("kaldi").split("dev")] == [
        ("s-0", 0, 0.75),
        ("s-1", 1, 1.75),
    ]
    harkje("data", "convert", folder.path, "--to", "kaldi", "--untagged", "--language", "fy", "-o", tmp_path / "out")
    assert read_keyed(tmp_path / "out/dev/text") == read_keyed(folder.path / "dev/text")


def test_split(harkje, folder):
    folder.audio("raad.wav", 20)
    folder.table("all.tsv", ("path", "text", "start", "end"), *(("raad.wav", "ja", at, at + 1) for at in range(20)))
    assert harkje("data", "split", folder.path, "-o", folder.path / "out").status == 0
    divided = folder.load("tsv", below="out")
    assert [len(divided.split(name)) for name in ("train", "dev", "test")] == [16, 2, 2]
    assert {entry.utterance for entry in divided.entries} == set(folder.load("tsv").split(""))
    folder.table("all.tsv", ("path", "text"), ("raad.wav", "ja"))
    assert "too few utterances" in harkje("data", "split", folder.path, "-o", folder.path / "out").err


def test_nothing_is_lost_by_default(harkje, corpus, tmp_path):
    out = tmp_path / "out"
    harkje("data", "convert", corpus.path, "--to", "kaldi", "-o", out)
    assert "which is input" in harkje("data", "convert", out, "-o", out).err
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/notes.txt").touch()
    assert "holds other files" in harkje("data", "convert", corpus.path, "-o", tmp_path / "mine").err
    (corpus.path / "clips/b.wav").unlink()
    assert "train.tsv:4" in harkje("data", "convert", corpus.path, "-o", out).err
    assert (out / "train/text").exists()
    assert harkje("data", "convert", corpus.path, "-o", out, "--skip-unusable").status == 0


def test_the_command_does_not_import_torch(corpus):
    script = "import sys; from harkje.cli import main; main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script, "data", "check", corpus.path], check=True, capture_output=True)
