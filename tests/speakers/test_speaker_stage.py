from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import Utterance
from harkje.speakers.corpus import find_speakers, given_speakers, read_embeddings
from harkje.tables import read_keyed


@pytest.mark.parametrize("settings", [{}, {"unnamed": ["train"], "label": False}])
def test_with_nothing_to_do_nothing_is_written_or_fetched(corpus, tmp_path, settings):
    assert corpus.run_stage(tmp_path, **settings) == 0
    assert not (tmp_path / "exp/speakers").exists()
    assert not (tmp_path / "cache").exists()


def test_unknown_speakers_are_found_and_given_ones_stay(corpus, stand_in, tmp_path):
    assert corpus.run_stage(tmp_path, unnamed=["train"], embedder=stand_in, embed=True) == 0
    output, voice_of = (
        tmp_path / "exp/speakers",
        {path: voice for voice in corpus.clips for path in corpus.clips[voice]},
    )
    truth = {one.id: voice_of[one.audio] for one in read_manifest(tmp_path / "exp/data/train.jsonl")}
    found, vectors = read_keyed(output / "train/utt2spk"), read_embeddings(output / "train")
    assert list(found) == list(vectors) == list(truth)
    assert adjusted_rand_score(list(truth.values()), list(found.values())) == 1
    assert set(read_keyed(output / "dev/utt2spk").values()) == {"ried/m1", "ried/f2", "ried/klatt"}
    assert np.linalg.norm(list(vectors.values()), axis=1) == pytest.approx(1, abs=1e-4)


def test_a_trained_embedder_knows_voices_again_and_goes_with_the_output(corpus, trained, tmp_path):
    assert corpus.run_stage(tmp_path, embedder=str(trained), embed=True) == 0
    output = tmp_path / "exp/speakers"
    dev, test = (np.array(list(read_embeddings(output / split).values())) for split in ("dev", "test"))
    known, asked = (list(read_keyed(output / split / "utt2spk").values()) for split in ("dev", "test"))
    assert [known[nearest] for nearest in (test @ dev.T).argmax(1)] == asked
    assert (output / "embedder/embedder.json").read_text() == (trained / "embedder.json").read_text()


def test_training_needs_speakers(corpus, tmp_path, capsys):
    assert corpus.run_stage(tmp_path, unnamed=["train"], embedder="cnn") == 2
    assert "at least two speakers" in capsys.readouterr().err


def test_labels_hold_within_a_meeting_or_a_recording():
    places = [("1.wav", "may"), ("2.wav", "may"), ("3.wav", "june"), ("4.wav", ""), ("4.wav", ""), ("5.wav", "")]
    utterances = [Utterance(str(n), Path(audio), n, 1, meeting=meeting) for n, (audio, meeting) in enumerate(places)]
    found = find_speakers(utterances, {one.id: np.array([1, 0], np.float32) for one in utterances}, 0.3)
    assert adjusted_rand_score([0, 0, 1, 2, 2, 3], list(found.values())) == 1
    assert list(given_speakers(utterances).values()) == ["0", "1", "2", "3", "3", "5"]
