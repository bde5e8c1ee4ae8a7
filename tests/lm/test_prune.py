import numpy as np
import pytest

from harkje.errors import HarkjeError
from harkje.lm import prune as pruning
from harkje.lm.backoff import normalise
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.perplexity import perplexity
from harkje.lm.prune import prune
from harkje.lm.traffic import traffic, word_frequencies
from harkje.lm.trie import select


@pytest.fixture(scope="module")
def model(generate):
    return estimate(generate(0, 1500), 4)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_word_frequencies_are_those_of_the_full_markov_chain(order, generate, distribution):
    small = estimate(generate(0, 40, words=5), order)
    words = [word for word in small.words if word not in ("<s>", "</s>")]
    histories = [(), *((word,) for word in words), *((first, second) for first in words for second in words)]
    predicted = np.array([distribution(small, history) for history in histories])
    moves = np.zeros((len(histories), len(histories)))
    for row, history in enumerate(histories):
        for word in [*words, "</s>"]:
            after = () if word == "</s>" else (*history, word)[-2:]
            moves[row, histories.index(after)] += predicted[row, small.word_ids[word]]
    steady = np.linalg.matrix_power(moves, 200)[0]
    assert word_frequencies(small) == pytest.approx(steady @ predicted, abs=1e-3)


def test_a_word_with_one_context_is_not_rare(generate):
    text = Corpus.joined([generate(0, 200), Corpus.of([["den", "haag"]] * 100)])
    model = estimate(text, 3)
    haag, share = model.word_ids["haag"], 100 / len(text.tokens)
    assert 10 ** model.tables.log_prob[1 + haag] < share / 10
    assert word_frequencies(model)[haag] == pytest.approx(share, rel=0.15)


def test_worth_is_the_relative_entropy_of_dropping_an_ngram(generate, distribution):
    small = estimate(generate(0, 40, words=8), 2)
    usage = traffic(small)
    worth = pruning._worth(small, usage.arrivals)
    for node in range(small.nodes(2).start, small.nodes(2).stop, 5):
        without = select(small, np.arange(len(worth)) != node)
        normalise(without)
        context = small.contexts()[node]
        before, after = (distribution(each, [small.words[context - 1]]) for each in (small, without))
        assert worth[node] == pytest.approx(usage.states[context] * before @ np.log(before / after), abs=1e-6)


@pytest.mark.parametrize("options", [{"threshold": 1e-5}, {"threshold": 1e-3}, {"threshold": 9}, {"size": 900}])
def test_pruned_model_is_proper(model, options, generate, check):
    pruned = prune(model, **options)
    assert pruned.words == model.words
    assert sum(pruned.counts) < sum(model.counts)
    check(pruned, generate(1))


def test_size_is_met_and_refitting_helps(model, generate, monkeypatch):
    pruned, dev = prune(model, size=500), generate(1)
    assert 480 < sum(pruned.counts) <= 500
    monkeypatch.setattr(pruning, "REFIT_STEPS", 0)
    assert perplexity(pruned, dev).perplexity < perplexity(prune(model, size=500), dev).perplexity


def test_dropping_nothing_changes_nothing(model):
    assert prune(model, 0).tables.log_prob == pytest.approx(model.tables.log_prob, abs=1e-4)


@pytest.mark.parametrize("options", [{"threshold": -1}, {"threshold": float("nan")}, {"size": 10}])
def test_impossible_options(model, options):
    with pytest.raises(HarkjeError):
        prune(model, **options)
