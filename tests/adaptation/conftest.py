import json
import string

import numpy as np
import pytest

from harkje.adaptation.adapter import Adapter
from harkje.decoder.decoder import Decoder
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.units import Units
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate

# Model-written, like all text in these tests.
KNOWN = {
    "fy": [
        "de ried is tsjin it foarstel",
        "wy hawwe it plan sjoen",
        "it hûs stiet yn it doarp",
        "de ried wol in brêge",
    ],
    "nl": [
        "de raad is tegen het voorstel",
        "wij hebben het plan gezien",
        "het bos ligt bij het dorp",
        "de kade is oud",
    ],
}


@pytest.fixture(scope="session")
def units():
    return Units.of(string.ascii_lowercase + "ûê", "letters")


@pytest.fixture(scope="session")
def adapter(units, tmp_path_factory):
    lines = [[f"{word}-{code}" for word in line.split()] for code, lines in KNOWN.items() for line in lines]
    lm, folder = estimate(Corpus.of(lines), 3), tmp_path_factory.mktemp("parts")
    (folder / "readable").mkdir()
    cases = {word: (0, 5) for lines in KNOWN.values() for line in lines for word in line.split()}
    (folder / "readable/vocabulary.json").write_text(json.dumps({"cases": cases}))
    return Adapter(Decoder(units, Lexicon.spelled(lm.words, units, KNOWN), lm, tuple(KNOWN)), folder=folder)


@pytest.fixture(scope="session")
def hear(units):
    """Decodes synthetic posteriors, in which a capital is a letter that sounds a little more like `e`."""

    def words(decoder, text, offset=0.0):
        logits = np.zeros((2 * len(text), len(units.symbols)), np.float32)
        logits[1::2, units.blank] = 15
        for frame, letter in zip(logits[::2], text, strict=True):
            frame[units.ids[letter.lower().replace(" ", "|")]] = 15
            frame[units.ids["e"]] += 17 * letter.isupper()
        return decoder.decode(logits - np.logaddexp.reduce(logits, axis=1)[:, None], 0.02, offset)

    return words


@pytest.fixture(scope="session")
def ctc_folder(tmp_path_factory):
    """A tiny wav2vec 2.0 model with random weights, which writes capitals as the real one does."""
    import torch
    import transformers as hf

    folder, symbols = tmp_path_factory.mktemp("ctc"), ["<pad>", "<unk>", "|", "'", *string.ascii_uppercase]
    (folder / "vocab.json").write_text(json.dumps(dict(zip(symbols, range(30), strict=True))))
    config = hf.Wav2Vec2Config(
        vocab_size=30,
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
        conv_dim=[8] * 7,
        num_conv_pos_embeddings=4,
        num_conv_pos_embedding_groups=1,
        initializer_range=2.0,
    )
    torch.manual_seed(0)
    tokenizer = hf.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"), bos_token=None, eos_token=None)
    for part in hf.Wav2Vec2ForCTC(config), hf.Wav2Vec2FeatureExtractor(), tokenizer:
        part.save_pretrained(folder)
    return folder
