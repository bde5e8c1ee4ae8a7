from types import SimpleNamespace

import numpy as np
import pytest
import torch

from harkje import HarkjeError
from harkje.audio.media import SAMPLE_RATE, read, write_wav
from harkje.corpora.espeak import Reading, read_out
from harkje.text.normalise import normalise
from harkje.whisper_recognizer import WhisperRecognizer, is_whisper, whole_words

pytest.importorskip("faster_whisper")
SPECIAL = "endoftext startoftranscript en translate transcribe startoflm startofprev nospeech notimestamps"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A Whisper with random weights, and bytes for tokens."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import WhisperConfig, WhisperForConditionalGeneration, WhisperTokenizer

    folder, special = tmp_path_factory.mktemp("whisper"), [f"<|{name}|>" for name in SPECIAL.split()]
    tokens = [*sorted(ByteLevel.alphabet()), *special]
    vocabulary = {token: place for place, token in enumerate(tokens)}
    WhisperTokenizer(vocab=vocabulary, merges=[], extra_special_tokens=special).save_pretrained(folder)
    sizes = {
        f"{side}_{size}": 1 for side in ("encoder", "decoder") for size in ("layers", "attention_heads", "ffn_dim")
    }
    ids = dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id", "decoder_start_token_id"), 256)
    torch.manual_seed(0)
    network = WhisperForConditionalGeneration(
        WhisperConfig(
            vocab_size=len(tokens) + 1501, d_model=8, begin_suppress_tokens=[256], suppress_tokens=[], **sizes, **ids
        )
    )
    network.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def recognizer(model, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache := tmp_path_factory.mktemp("cache")))
        recognizer = WhisperRecognizer(str(model), language="fy", greedy=True)
    (converted,) = cache.glob("harkje/whisper/*")
    assert is_whisper(str(converted))
    return recognizer


def test_whisper_models_are_told_from_others(model, tmp_path):
    assert is_whisper(str(model))
    assert not is_whisper(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "wav2vec2"}')
    assert not is_whisper(str(tmp_path))


def test_speech_gives_spoken_and_written_words_at_its_own_time(recognizer, tmp_path, monkeypatch):
    (speech,) = read_out([Reading("Goedemorgen allemaal, ik open de vergadering.", "nl", 150)], tmp_path)
    monkeypatch.setattr("harkje.whisper_recognizer.BLOCK", 10)
    write_wav(tmp_path / "a.wav", np.concatenate([np.zeros(12 * SAMPLE_RATE, np.float32), read(speech)]))
    transcript = recognizer.transcribe(tmp_path / "a.wav", (done := []).append)
    assert (len(done), done[-1]) == (2, transcript.duration)
    assert {word.language for word in transcript.words} == {"fy"}
    assert transcript.text.split() == normalise(transcript.readable().text, "fy")
    assert all(11 < word.start <= word.end <= transcript.duration + 1e-6 for word in transcript.words)


def test_silence_gives_no_words_and_an_empty_file_a_message(recognizer, tmp_path):
    write_wav(tmp_path / "a.wav", np.zeros(3 * SAMPLE_RATE, np.float32))
    assert recognizer.transcribe(tmp_path / "a.wav").words == ()
    (tmp_path / "b.wav").touch()
    with pytest.raises(HarkjeError, match="empty"):
        recognizer.transcribe(tmp_path / "b.wav")


def test_terms_become_the_hotwords_of_a_copy(recognizer, tmp_path, monkeypatch):
    write_wav(tmp_path / "a.wav", np.zeros(SAMPLE_RATE, np.float32))
    given = []
    monkeypatch.setattr(
        "faster_whisper.BatchedInferencePipeline.transcribe",
        lambda *_, hotwords, **__: (given.append(hotwords) or [], None),
    )
    for one in recognizer.with_terms(["FNP"]).with_terms(["De Fryske Marren"]), recognizer:
        one.transcribe(tmp_path / "a.wav")
    assert given == ["FNP, De Fryske Marren", None]


def test_words_that_whisper_cuts_are_mended():
    texts = [" Zo", "'n", " 3", ",5", "%", " sociaal", "-economisch."]
    pieces = [SimpleNamespace(word=text, start=at, end=at + 1, probability=0.5) for at, text in enumerate(texts)]
    words = [(word.text, word.start, word.end) for word in whole_words(pieces, 10, 16.5, "nl")]
    assert words == [("Zo'n", 10, 12), ("3,5%", 12, 15), ("sociaal-economisch.", 15, 16.5)]
