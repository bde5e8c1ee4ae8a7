import hashlib
import io
import shutil
import zipfile

import numpy as np
import pytest
import torch

from harkje.errors import HarkjeError
from harkje.speakers import resemblyzer
from harkje.speakers.embedder import CLIP, load_embedder
from harkje.speakers.mel import MelPower

NOISE = np.random.default_rng(0).standard_normal(CLIP).astype(np.float32)


@pytest.fixture
def wheel(tmp_path):
    """A stand-in for the published wheel, with random weights, where pip will find it."""
    weights, folder = io.BytesIO(), "Resemblyzer-0.1.4.dist-info"
    torch.manual_seed(0)
    torch.save({"model_state": resemblyzer.VoiceLstm().state_dict() | {"similarity_bias": torch.ones(1)}}, weights)
    with zipfile.ZipFile(path := tmp_path / "Resemblyzer-0.1.4-py3-none-any.whl", "w") as archive:
        archive.writestr("resemblyzer/pretrained.pt", weights.getvalue())
        archive.writestr(f"{folder}/METADATA", "Metadata-Version: 2.1\nName: Resemblyzer\nVersion: 0.1.4\n")
        archive.writestr(f"{folder}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    return path


def test_the_spectrogram_is_that_of_transformers_port_of_librosa():
    from transformers.audio_utils import mel_filter_bank, spectrogram, window_function

    filters = mel_filter_bank(201, 40, 0, 8000, 16000, norm="slaney", mel_scale="slaney")
    expected = spectrogram(NOISE, window_function(400), 400, 160, power=2, pad_mode="constant", mel_filters=filters)
    np.testing.assert_allclose(MelPower()(torch.from_numpy(NOISE)[None])[0].T, expected, rtol=1e-3)


def test_the_default_is_downloaded_once(wheel, monkeypatch):
    monkeypatch.setattr(resemblyzer, "WHEEL_SHA256", hashlib.sha256(wheel.read_bytes()).hexdigest())
    first = load_embedder()([NOISE])
    wheel.unlink()
    softer, silent = load_embedder()([NOISE / 50, np.zeros(10, np.float32)])
    np.testing.assert_allclose(softer, first[0], atol=2e-3)
    assert np.linalg.norm(silent) == pytest.approx(1, abs=1e-3)


def test_another_wheel_is_refused(wheel, tmp_path):
    with pytest.raises(HarkjeError, match="not the published wheel"):
        load_embedder(str(wheel))
    assert not (tmp_path / "cache").exists()


def test_without_a_network_the_remedy_is_given():
    with pytest.raises(HarkjeError, match="pip download --no-deps Resemblyzer"):
        load_embedder()


@pytest.mark.parametrize("name", ["embedder.safetensors", "embedder.json"])
def test_a_missing_file_is_named(harkje, trained, corpus, tmp_path, name):
    (shutil.copytree(trained, tmp_path / "embedder") / name).unlink()
    outcome = harkje("diarize", corpus.clips["m1"][0], "--embedder", tmp_path / "embedder")
    assert outcome.status == 2
    assert name in outcome.err


def test_a_hugging_face_model_gives_its_own_embeddings(tmp_path):
    from transformers import Wav2Vec2Config, Wav2Vec2FeatureExtractor, Wav2Vec2ForXVector

    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = Wav2Vec2Config(conv_dim=(8,) * 7, tdnn_dim=(8,) * 5, xvector_output_dim=8, **sizes)
    torch.manual_seed(0)
    model, extractor = Wav2Vec2ForXVector(config).eval(), Wav2Vec2FeatureExtractor()
    model.save_pretrained(tmp_path / "model")
    extractor.save_pretrained(tmp_path / "model")
    expected = model(**extractor(NOISE, sampling_rate=16000, return_tensors="pt")).embeddings.detach()
    load_embedder(str(tmp_path / "model")).save(tmp_path / "copy")
    np.testing.assert_allclose(load_embedder(str(tmp_path / "copy"))([NOISE]), expected / expected.norm(), atol=1e-3)
