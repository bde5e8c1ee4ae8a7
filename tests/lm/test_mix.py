import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.mix import mix
from harkje.lm.perplexity import perplexity
from harkje.lm.trie import spell_out
from harkje.lm.weights import Predictions


@pytest.fixture(scope="module")
def models(generate):
    """Of different orders, with vocabularies that overlap in part."""
    return [estimate(generate(0, words=40), 4), estimate(generate(1, words=70, grammar=1), 2)]


@pytest.fixture(scope="module")
def dev(generate):
    return Corpus.joined([generate(2, 150, words=40), generate(3, 50, words=70, grammar=1)])


@pytest.mark.parametrize("by_context", [False, True])
def test_mixture_is_a_proper_model(models, dev, by_context, check):
    mixed = mix(models, [3, 1], by_context)
    assert set(mixed.words) == {*models[0].words, *models[1].words}
    check(mixed, dev)


def test_listed_ngrams_are_interpolated_exactly(models, generate):
    mixed = mix(models, [0.7, 0.3])
    for sentence in list(generate(0, words=40).sentences())[:30]:
        known = np.array([word in models[1].word_ids for word in [*sentence, "</s>"]])
        first, second = (10 ** np.array(model.log_probs(sentence)) for model in models)
        assert mixed.log_probs(sentence) == pytest.approx(np.log10(0.7 * first + 0.3 * second * known), abs=1e-5)


@pytest.mark.parametrize("by_context", [False, True])
def test_weights_are_fitted_for_the_model_that_is_made(models, generate, by_context):
    text = generate(0, words=40)  # the first model lists all its n-grams, so nothing backs off
    predicted = Predictions.of(models, text, by_context).perplexity(np.array([0.6, 0.4]))
    assert perplexity(mix(models, [0.6, 0.4], by_context), text).perplexity == pytest.approx(predicted, rel=1e-4)


@pytest.mark.parametrize("by_context", [False, True])
def test_em_finds_the_bottom_of_the_curve(models, dev, by_context):
    predictions = Predictions.of(models, dev, by_context)
    best, lowest = min(predictions.grid(50), key=lambda point: point[1])
    assert predictions.fit() == pytest.approx(best, abs=0.02)
    assert predictions.perplexity(predictions.fit()) <= lowest + 1e-6
    assert 0.5 < best[0] < 0.95


def listed(model):
    context = model.contexts()
    rows = (spell_out(model, context, order, model.nodes(order)) for order in range(1, model.order + 1))
    return sorted(tuple(model.words[word] for word in row) for ngrams in rows for row in ngrams)


TEXTS = st.lists(st.lists(st.sampled_from([*"abcde", "<unk>"]), min_size=1, max_size=4), min_size=1, max_size=4)


@given(st.lists(st.tuples(TEXTS, st.integers(1, 6)), min_size=1, max_size=3), st.booleans())
def test_a_mixture_lists_each_ngram_of_its_parts_once(distribution, parts, by_context):
    models = [estimate(Corpus.of(text), order) for text, order in parts]
    mixed = mix(models, [1] * len(models), by_context)
    assert listed(mixed) == sorted(set().union(*map(listed, models)))
    assert distribution(mixed, parts[0][0][0]).sum() == pytest.approx(1, abs=1e-4)


def test_a_weight_of_zero_adds_nothing(models):
    assert mix(models, [1, 0]).counts == models[0].counts


@pytest.mark.parametrize("weights", [[1], [0, 0], [-1, 2], [float("nan"), 1], [float("inf"), 1]])
def test_impossible_weights(models, weights):
    with pytest.raises(HarkjeError, match="give 2 weights"):
        mix(models, weights)
