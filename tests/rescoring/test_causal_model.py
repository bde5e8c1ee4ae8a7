import numpy as np
import pytest
import torch

from harkje.errors import HarkjeError
from harkje.rescoring.language_model import load_language_model


@pytest.mark.parametrize(
    ("kind", "options", "reads_trees"),
    [
        ("gpt2", {}, True),
        ("llama", {"intermediate_size": 32}, True),
        ("bloom", {}, False),
        ("mamba", {"state_size": 4}, False),
    ],
)
def test_scores_are_those_of_transformers(causal_folder, sentences, kind, options, reads_trees):
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder, sentences = causal_folder(kind, **options), sentences[:12]
    network, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    expected = []
    for sentence in sentences:
        tokens = torch.tensor([tokenizer.encode("<end>" + " ".join(word.text for word in sentence).capitalize() + ".")])
        expected.append(-network(tokens, labels=tokens).loss.item() * (tokens.numel() - 1))
    model = load_language_model(folder)
    assert model.reads_trees == reads_trees
    assert model.scores(sentences) == pytest.approx(expected, abs=2e-3)
    assert model.scores([]).shape == (0,)


def test_sentences_may_outgrow_the_positions(causal_folder, sentences):
    model = load_language_model(causal_folder(max_position_embeddings=20))
    assert max(len(model.tokens(sentence)) for sentence in sentences) > 60
    assert np.isfinite(model.scores(sentences)).all()


def test_a_word_is_never_a_special_token(causal_folder, said):
    assert load_language_model(causal_folder()).tokens(said("ja <end>")).count(0) == 1


def test_a_saved_model_scores_the_same(causal_folder, sentences, tmp_path):
    model = load_language_model(causal_folder())
    model.save(tmp_path / "copy")
    assert np.array_equal(load_language_model(tmp_path / "copy").scores(sentences), model.scores(sentences))
    assert {path.suffix for path in (tmp_path / "copy").iterdir()} == {".json", ".safetensors"}


def test_a_model_that_looks_ahead_is_refused(causal_folder):
    with pytest.raises(HarkjeError, match="name a causal language model"):
        load_language_model(causal_folder("bert", intermediate_size=32))


def test_a_folder_without_a_model_or_a_tokenizer_is_refused(causal_folder, tmp_path):
    with pytest.raises(HarkjeError, match="cannot load this model"):
        load_language_model(tmp_path)
    for path in (folder := causal_folder()).glob("tokenizer*"):
        path.unlink()
    with pytest.raises(HarkjeError, match="tokenizer"):
        load_language_model(folder)
