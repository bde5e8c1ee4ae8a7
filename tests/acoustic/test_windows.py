from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from harkje.acoustic.balance import copies_of
from harkje.acoustic.features import Features, extract
from harkje.acoustic.frontends import Filterbank
from harkje.acoustic.packing import Clip, plain_windows, training_windows
from harkje.acoustic.settings import FeatureSettings
from harkje.acoustic.voices import AdaptedFeatures, write_voices
from harkje.audio.media import write_wav
from harkje.corpora.utterance import Utterance
from harkje.errors import HarkjeError

SOUND = np.random.default_rng(0).uniform(-0.5, 0.5, 48000).astype(np.float32)
PLAIN = FeatureSettings()


@pytest.fixture
def said(tmp_path):
    write_wav(tmp_path / "a.wav", SOUND * np.repeat([1, 0.05], 24000))
    return [Utterance(str(number), tmp_path / "a.wav", number % 2 * 1.5, 1.5) for number in range(6)]


@given(st.lists(st.floats(0.1, 40), min_size=1, max_size=30))
def test_every_utterance_is_packed(durations):
    said = [Utterance(str(number), Path(), 0, seconds, language="nl") for number, seconds in enumerate(durations)]
    plain, training = plain_windows(said, 30), training_windows(said, 30, FeatureSettings(copies=2))
    assert [clip.utterance for window in plain for clip in window.clips] == said
    assert Counter(clip.utterance for window in training for clip in window.clips) == dict.fromkeys(said, 2)
    for window in plain + training:
        assert window.seconds <= (30 if window.padded else 8) + 1e-9 or len(window.clips) == 1


def test_750_hours_of_dutch_do_not_drown_40_of_frisian():
    hours = {("fy", "raad"): 40, ("nl", "cgn"): 741, ("nl", "raad"): 9}
    said = [Utterance("", Path(), 0, 3600 * size, language=code, corpus=name) for (code, name), size in hours.items()]
    heard = {key: copies * hours[key] for key, copies in copies_of(said, PLAIN).items()}
    assert heard == pytest.approx({("fy", "raad"): 181, ("nl", "cgn"): 741, ("nl", "raad"): 82}, abs=1)
    assert set(copies_of(said, FeatureSettings(balance=0)).values()) == {1}


def test_a_spliced_clip_loses_its_silent_ends(tmp_path):
    write_wav(tmp_path / "a.wav", np.pad(SOUND, 16000))
    assert len(Clip(Utterance("a", tmp_path / "a.wav", 0, 5), pause=0).samples()) == pytest.approx(48000, abs=1000)


@pytest.mark.parametrize("name", ["frames.f16", "windows.jsonl"])
def test_features_resume_after_an_interruption(tmp_path, said, name):
    windows, folder = training_windows(said, 4, PLAIN), tmp_path / "train"
    extract(windows, Filterbank(), PLAIN, folder)
    whole = {path: path.read_bytes() for path in folder.iterdir()}
    (folder / name).write_bytes(whole[folder / name][: len(whole[folder / name]) // 2 + 7])
    extract(windows, Filterbank(), PLAIN, folder)
    assert {path: path.read_bytes() for path in folder.iterdir()} == whole
    features, (samples, _) = Features(folder), windows[-1].render(PLAIN)
    assert torch.equal(features.read(features.windows[-1]), Filterbank()(torch.from_numpy(samples)).half())


def test_features_that_cannot_fit_on_the_disk_are_refused_at_once(tmp_path, said, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 1000}))
    with pytest.raises(HarkjeError, match="make room"):
        extract(plain_windows(said, 4), Filterbank(), PLAIN, tmp_path / "dev")


def test_each_speaker_loses_their_mean_and_gains_their_embedding(tmp_path, said):
    extract(plain_windows(said, 30), Filterbank(), PLAIN, tmp_path / "dev")
    speakers = {each.id: "AB"[number % 2] for number, each in enumerate(said)}
    embeddings = {name: np.eye(2)["AB".index(speaker)] for name, speaker in speakers.items()}
    write_voices(Features(tmp_path / "dev"), speakers, embeddings, "both", tmp_path / "voices")
    features = AdaptedFeatures(tmp_path / "dev", tmp_path / "voices")
    (window,) = features.windows
    for name, first, last in window.spans:
        expected = [0] * 80 + embeddings[name].tolist()
        assert features.read(window)[first:last].mean(0).tolist() == pytest.approx(expected, abs=0.05)
