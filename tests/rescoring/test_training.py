import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.lm.corpus import Corpus
from harkje.rescoring.sampling import MAX_PASSES, passes, shares
from harkje.rescoring.settings import NeuralLmSettings
from harkje.rescoring.training import train_model

TINY = {"layers": 1, "width": 64, "pieces": 512, "batch_pieces": 256, "learning_rate": 0.01}


@given(st.lists(st.tuples(st.integers(1, 10**7), st.floats(1e-4, 1)), min_size=1, max_size=6), st.integers(1, 10**8))
def test_an_epoch_has_its_size_and_follows_the_shares(texts, epoch_words):
    sizes, weights = np.array(texts).T
    times = np.array(list(passes(dict(enumerate(sizes)), dict(enumerate(weights)), epoch_words).values()))
    assert times @ sizes == pytest.approx(min(epoch_words, sizes.sum()))
    assert times.max() <= MAX_PASSES
    served = times * sizes / weights
    assert served[times < MAX_PASSES - 1e-9] == pytest.approx(served.max())


def test_shares_come_from_each_set_up_of_the_ngram_model():
    sizes = {"a": 10, "b": 30, "dropped": 5}
    assert shares(sizes, {"a": 0.5, "b": 0.25, "generated": 0.25}) == {"a": 0.5, "b": 0.25}
    assert shares(sizes, {"a (fy)": 0.5, "a (nl)": 0.25, "b (nl)": 0.25}) == {"a": 0.75, "b": 0.25}
    assert shares(sizes, {}) == sizes


def test_it_learns_what_no_trigram_can(tmp_path):
    """The last word depends on the first, with three random words between them."""
    middles = np.random.default_rng(0).choice(["it-fy", "hjoed-fy", "oer-fy", "net-fy"], (300, 3)).tolist()
    text = [[first, *middle, last] for middle in middles for first, last in [("hy", "himsels"), ("sy", "harsels")]]
    model = train_model([(Corpus.of(text), 1)], [], ["fy"], NeuralLmSettings(**TINY, epochs=8), tmp_path / "checkpoint")
    first, *_, last, end = np.exp(model.log_probs(text[:20])).mean(0)
    assert first == pytest.approx(0.5, abs=0.1)
    assert min(last, end) > 0.8


def test_one_word_and_no_dev_text_suffice_and_the_seed_decides(tmp_path):
    def trained(seed):
        settings = NeuralLmSettings(**TINY, epochs=2, seed=seed)
        return (
            train_model([(Corpus.of([["ja"]]), 0.3)], [], [], settings, tmp_path / "none").log_probs([["ja"]])[0].sum()
        )

    assert trained(0) == trained(0) != trained(1)
