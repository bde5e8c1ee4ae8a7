import json
from itertools import chain, pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.rescoring.language_model import load_language_model
from harkje.rescoring.pieces import BOUNDARY, Pieces
from harkje.rescoring.trees import log_probs

PIECES = Pieces.learn({"ab-fy": 9, "abba-nl": 5, "ba-fy": 3, "â-fy": 1}, ("fy", "nl"), 512)
TOKENS = st.builds("{}{}".format, st.text("abâ'語", min_size=1, max_size=5), st.sampled_from(["-fy", "-nl", ""]))


@given(st.lists(TOKENS, min_size=2, max_size=12, unique=True), TOKENS)
def test_no_word_is_spelled_as_the_start_of_another(words, before):
    """So the probabilities of the next word sum to one at most, whatever its letters and its language."""
    spellings = sorted(list(PIECES.of_words([before, word]))[1] for word in words)
    assert all(longer[: len(shorter)] != shorter for shorter, longer in pairwise(spellings))
    assert all(BOUNDARY < symbol < len(PIECES) for symbol in chain(*spellings))


def test_too_few_pieces_are_refused():
    with pytest.raises(HarkjeError, match=r"raise neural_lm\.pieces"):
        Pieces.learn({chr(0x4E00 + index): 1 for index in range(600)}, (), 512)


def alone(model, sentence):
    """The plain way: one sentence in one row."""
    symbols = torch.tensor([BOUNDARY, *chain(*model.pieces.of_words(word.tagged for word in sentence))])
    place = torch.arange(len(symbols) - 1)
    with torch.no_grad():
        logits = model.network(symbols[None, :-1], (place[:, None] - place)[None])[0]
    return -torch.nn.functional.cross_entropy(logits, symbols[1:], reduction="sum").item()


def test_sentences_score_together_as_they_do_alone(piece_model, sentences, full_precision):
    assert piece_model.scores(sentences) == pytest.approx([alone(piece_model, each) for each in sentences], abs=1e-3)
    assert piece_model.scores([]).shape == (0,)


def test_the_fastest_precision_is_close(piece_model, sentences):
    assert piece_model.scores(sentences) == pytest.approx([alone(piece_model, each) for each in sentences], rel=0.01)


def test_languages_matter_and_capitals_do_not(piece_model, said, full_precision):
    plain, capital, dutch = piece_model.scores([said("de-fy hûs-fy"), said("De-fy HÛS-fy"), said("de-nl hûs-fy")])
    assert plain == capital != dutch


def test_a_word_scores_the_same_whatever_follows(piece_model, full_precision):
    (short,), (long,) = (piece_model.log_probs([words]) for words in (["de-fy", "nij-fy"], ["de-fy", "nij-fy", "x"]))
    assert (len(short), len(long)) == (3, 4)
    assert short[:2] == pytest.approx(long[:2], abs=1e-4)


@given(st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=40), max_size=6), st.integers(2, 12), st.booleans())
def test_windows_score_each_symbol_once(sequences, context, share):
    table = torch.tensor([[0.1, 0.2, 0.7], [0.5, 0.3, 0.2], [0.25, 0.35, 0.4]]).log()

    def bigram(symbols, distances):
        assert distances.max() < context
        return table[symbols]

    for sequence, found in zip(sequences, log_probs(bigram, 3, sequences, context, share), strict=True):
        assert found == pytest.approx(table[sequence[:-1], sequence[1:]].numpy(), abs=1e-6)


def test_a_shared_start_is_read_once():
    read = []

    def network(symbols, distances):
        read.append(int(symbols.count_nonzero()))
        return torch.zeros(*symbols.shape, 50)

    log_probs(network, 50, [[1] * 20 + [last, 1] for last in range(2, 42)])
    assert sum(read) == 20 + 40


def test_a_very_long_sentence_has_a_score(piece_model, said):
    assert -np.inf < piece_model.scores([said("de-fy ried-fy " * 1000)])[0] < -1000


def test_a_saved_model_scores_the_same(piece_model, sentences, tmp_path):
    piece_model.save(tmp_path)
    assert np.array_equal(load_language_model(tmp_path).scores(sentences), piece_model.scores(sentences))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"pieces": ["a"]}, "another network"), ({"format": 2}, "format"), ({"shape": {"width": 100}}, "shape.width")],
)
def test_a_header_that_does_not_fit_is_refused(piece_model, tmp_path, change, message):
    piece_model.save(tmp_path)
    header = tmp_path / "transformer.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | change))
    with pytest.raises(HarkjeError, match=message):
        load_language_model(tmp_path)
