"""Our loading of pretrained models against transformers' own, on tiny instances with random weights."""

import json

import numpy as np
import pytest
import torch
import transformers as hf

from harkje import Recognizer
from harkje.acoustic.encoders import keep_encoder, load_encoder
from harkje.acoustic.pretrained_ctc import PretrainedCtc
from harkje.acoustic.tuning import merge_adapters, unfreeze
from harkje.audio.media import read, write_wav
from harkje.errors import HarkjeError

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
CONV = {**SMALL, "conv_dim": [16] * 7, "num_conv_pos_embeddings": 8, "num_conv_pos_embedding_groups": 2}
XLSR = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
ARCHITECTURES = {
    "wav2vec2": (hf.Wav2Vec2Config, CONV, hf.Wav2Vec2FeatureExtractor, 0.02),
    "xls-r": (hf.Wav2Vec2Config, CONV | XLSR, hf.Wav2Vec2FeatureExtractor, 0.02),
    "mms": (hf.Wav2Vec2Config, CONV | XLSR | {"adapter_attn_dim": 8}, hf.Wav2Vec2FeatureExtractor, 0.02),
    "hubert": (hf.HubertConfig, CONV, hf.Wav2Vec2FeatureExtractor, 0.02),
    "wavlm": (hf.WavLMConfig, CONV, hf.Wav2Vec2FeatureExtractor, 0.02),
    "w2v-bert": (hf.Wav2Vec2BertConfig, SMALL | {"add_adapter": True}, hf.SeamlessM4TFeatureExtractor, 0.04),
}
SOUND = np.random.default_rng(0).uniform(-0.5, 0.5, 40000).astype(np.float32)


def save_ctc(folder, architecture, symbols=("A", "B", "|", "[UNK]", "[PAD]")):
    config, options, extractor, _ = ARCHITECTURES[architecture]
    torch.manual_seed(0)
    model = hf.AutoModelForCTC.from_config(config(**options, vocab_size=5, pad_token_id=4)).eval()
    model.save_pretrained(folder)
    extractor().save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({symbol: number for number, symbol in enumerate(symbols)}))
    hf.Wav2Vec2CTCTokenizer(
        str(folder / "vocab.json"), pad_token="[PAD]", unk_token="[UNK]", word_delimiter_token=symbols[2]
    ).save_pretrained(folder)
    return lambda sound: model(**extractor()(sound, sampling_rate=16000, return_tensors="pt")).logits[0].detach()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_ctc_models_give_the_posteriors_of_transformers(tmp_path, architecture):
    expected = save_ctc(tmp_path, architecture)(SOUND).log_softmax(-1).numpy()
    for precision, tolerance in (("fp32", 1e-4), ("bf16", 0.05), ("int8", 0.05)):
        model = PretrainedCtc(str(tmp_path), precision)
        assert np.abs(model.log_probs([SOUND])[0] - expected).max() < tolerance
    assert (model.frame_shift, model.units.blank, model.units.boundary) == (ARCHITECTURES[architecture][3], 4, 2)
    assert len(model.log_probs([SOUND[:10]])[0]) == 1


@pytest.mark.parametrize("architecture", ["xls-r", "w2v-bert"])
@pytest.mark.parametrize("rank", [0, 2])
def test_the_top_layer_of_an_encoder_learns_and_is_kept(tmp_path, architecture, rank):
    save_ctc(tmp_path, architecture)
    keep_encoder(str(tmp_path), tmp_path / "kept")
    encoder, sound = load_encoder(tmp_path / "kept", None), torch.from_numpy(SOUND)
    before = {name: value.clone() for name, value in encoder.state_dict().items()}
    assert encoder(sound).shape == (pytest.approx(2.5 / encoder.frame_shift, abs=1), encoder.dimension)
    unfreeze(encoder, 1, rank, 1.0)
    encoder(sound)[:, 0].sum().backward()
    with torch.no_grad():
        for parameter in encoder.parameters():
            parameter -= 0 if parameter.grad is None else 0.01 * parameter.grad.sign()
    learnt = encoder(sound)
    merge_adapters(encoder)
    changed = [name for name, value in encoder.state_dict().items() if not torch.equal(value, before[name])]
    assert changed
    assert all("encoder.layers.1." in name for name in changed)
    encoder.save(tmp_path / "tuned")
    assert torch.allclose(load_encoder(tmp_path / "tuned", "fp32")(sound), learnt, atol=0.01)


@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 0.01), ("bf16", 0.1), ("int8", 0.1)])
def test_our_whisper_encoder_equals_the_original(tmp_path, whisper_folder, precision, tolerance):
    keep_encoder(str(whisper_folder), tmp_path / "kept")
    encoder, sound = load_encoder(tmp_path / "kept", precision), torch.from_numpy(SOUND)
    inputs = hf.WhisperFeatureExtractor()(SOUND, sampling_rate=16000, return_tensors="pt").input_features
    with torch.no_grad():
        expected = hf.WhisperModel.from_pretrained(whisper_folder).encoder(inputs)[0][0, :125]
        assert (encoder(sound) - expected).abs().max() < tolerance
        assert [len(encoder(sound.tile(14))), len(encoder(sound, padded=False))] == [35 * 50, 125]


def test_greedy_transcription_equals_the_models_own(tmp_path, spoken):
    logits = save_ctc(tmp_path, "wav2vec2", ("a", "b", "_", "[UNK]", "[PAD]"))
    write_wav(tmp_path / "a.wav", spoken)
    expected = hf.AutoTokenizer.from_pretrained(tmp_path).decode(logits(read(tmp_path / "a.wav")).argmax(-1))
    transcript = Recognizer(tmp_path, search="greedy", precision="fp32").transcribe(tmp_path / "a.wav")
    assert transcript.text.split() == expected.replace("[UNK]", "").replace("_", " ").split() != []


def test_models_that_cannot_transcribe_are_refused(tmp_path):
    hf.BertConfig().save_pretrained(tmp_path / "bert")
    with pytest.raises(HarkjeError, match="this is a bert model"):
        Recognizer(tmp_path / "bert")
    save_ctc(tmp_path, "wav2vec2")
    hf.AutoModel.from_pretrained(tmp_path).save_pretrained(tmp_path)
    with pytest.raises(HarkjeError, match="lacks lm_head"):
        Recognizer(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(HarkjeError, match=r"model\.safetensors"):
        Recognizer(tmp_path)
