import numpy as np
import pytest
import torch

from harkje.rescoring.piece_model import PieceModel
from harkje.rescoring.pieces import Pieces
from harkje.rescoring.transformer import Transformer
from harkje.tags import split_tag
from harkje.transcript import Word

LANGUAGES = ("fy", "nl")
WORDS = ["de-fy", "de-nl", "ried-fy", "raad-nl", "riedslid-fy", "hûs-fy", "huis-nl", "is-fy", "is-nl", "make-up"]


@pytest.fixture
def said():
    return lambda text: [Word(word, 0, 1, tag) for word, tag in (split_tag(each, LANGUAGES) for each in text.split())]


@pytest.fixture
def sentences(said):
    """Many begin alike, some are the same, and one is empty."""
    random = np.random.default_rng(0)
    stems = [list(random.choice(WORDS, length)) for length in (0, 3, 12)]
    tails = [list(random.choice(WORDS, random.integers(4))) for _ in range(12)]
    return [said(" ".join(stem + tail)) for tail in [[], *tails, tails[0]] for stem in stems]


@pytest.fixture
def full_precision(monkeypatch):
    monkeypatch.setattr("harkje.training.device.has_bf16", lambda device: False)


@pytest.fixture
def piece_model():
    torch.manual_seed(0)
    pieces = Pieces.learn(dict.fromkeys(WORDS, 5), LANGUAGES, 512)
    return PieceModel(pieces, Transformer(len(pieces), layers=2, width=128, dropout=0.5))


@pytest.fixture
def causal_folder(tmp_path):
    """Make a tiny random Hugging Face model of some architecture, with a token for each byte."""
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

    def make(kind="gpt2", **options):
        letters = ["<end>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
        tokenizer = Tokenizer(models.BPE({letter: index for index, letter in enumerate(letters)}, []))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<end>").save_pretrained(tmp_path / kind)
        sizes = {"vocab_size": len(letters), "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
        config = AutoConfig.for_model(kind, **sizes, initializer_range=0.3, bos_token_id=0, eos_token_id=0, **options)
        torch.manual_seed(0)
        AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path / kind)
        return tmp_path / kind

    return make
