import numpy as np
import pytest

from harkje.errors import HarkjeError
from harkje.lm.adapt import Adaptation
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.mdi import rescale
from harkje.lm.perplexity import perplexity
from harkje.lm.plsa import Topics
from harkje.lm.traffic import word_frequencies


@pytest.fixture(scope="module")
def about(generate):
    """Text on a subject: half of the words belong to it, and the others to all subjects."""
    return lambda subject, seed, size: generate(seed, size).renamed(
        lambda word: f"{subject}{word[1:]}" if word[-1] in "13579" else word
    )


@pytest.fixture(scope="module")
def collection(about):
    return Corpus.joined([about(subject, seed, 300) for seed, subject in enumerate(["dyk", "skoalle", "jild", "wein"])])


@pytest.fixture(scope="module")
def model(collection):
    return estimate(collection, 3)


@pytest.fixture(scope="module")
def methods(collection):
    plsa = Adaptation("plsa", rate=1, topics=Topics.fit(collection, 8))
    return {"mix": Adaptation(weight=0.3), "mdi": Adaptation("mdi", rate=0.5), "plsa": plsa}


@pytest.mark.parametrize("method", ["mix", "mdi", "plsa"])
def test_a_document_helps_on_its_subject_only(method, methods, model, about, check):
    before = [table.copy() for table in model.tables]
    adapted, same, other = (
        methods[method].apply(model, about("dyk", 10, 300)),
        about("dyk", 11, 200),
        about("jild", 11, 200),
    )
    assert perplexity(adapted, same, model.word_ids).perplexity < 0.95 * perplexity(model, same).perplexity
    assert perplexity(adapted, other, model.word_ids).perplexity > perplexity(model, other).perplexity
    assert all(map(np.array_equal, before, model.tables))
    check(adapted, same)


def test_a_title_raises_words_that_it_lacks(methods, model, distribution):
    adapted = methods["plsa"].apply(model, Corpus.of([["dyk1", "w0", "dyk3", "dyk5"]]))
    ratios = distribution(adapted, []) / distribution(model, [])
    assert ratios[model.word_ids["dyk7"]] > 1.2 > 1 > ratios[model.word_ids["jild7"]]


def test_mdi_is_exact_in_every_context(model, distribution):
    ratios = np.random.default_rng(0).uniform(0.1, 10, len(model.words))
    adapted = rescale(model, ratios, 0.7)
    for history in [[], ["w0"], ["w0", "dyk1"], ["jild3", "dyk1"], ["unseen"]]:
        expected = distribution(model, history) * ratios**0.7
        assert distribution(adapted, history) == pytest.approx(expected / expected.sum(), rel=1e-4, abs=1e-12)


def test_dutch_papers_do_not_make_frisian_rarer(generate):
    model = estimate(Corpus.joined([generate(0, name="w{}-fy"), generate(1, name="w{}-nl")]), 2)
    papers, frisian = generate(2, name="w{}-nl", grammar=1), [word.endswith("-fy") for word in model.words]
    plain, by_language = (
        word_frequencies(Adaptation("mdi", rate=0.7, languages=languages).apply(model, papers))[frisian].sum()
        for languages in ((), ("fy", "nl"))
    )
    assert by_language == pytest.approx(word_frequencies(model)[frisian].sum(), rel=0.15)
    assert plain < by_language / 3


def test_a_short_text_adds_its_words_without_taking_over(model):
    adapted = Adaptation().apply(model, Corpus.of([["omjouwingsfyzje", "sleat"]]))
    first, second, _ = adapted.log_probs(["omjouwingsfyzje", "sleat"])
    assert -6 < first < -3
    assert second > -0.5


@pytest.mark.parametrize("method", ["mdi", "plsa"])
def test_unknown_words_change_nothing(method, methods, model):
    adapted = methods[method].apply(model, Corpus.of([["nearne"]]))
    assert adapted.tables.log_prob == pytest.approx(model.tables.log_prob, abs=1e-4)


def test_no_sentence_helps_itself(methods, model, about):
    text, adaptation = about("dyk", 12, 6), methods["mix"]
    sentences, result = list(text.sentences()), adaptation.left_out(model, text, text)
    expected = sum(
        perplexity(
            adaptation.apply(model, Corpus.of(sentences[:index] + sentences[index + 1 :])),
            Corpus.of([sentence]),
            model.word_ids,
        ).log_prob
        for index, sentence in enumerate(sentences)
    )
    assert result.log_prob == pytest.approx(expected, abs=1e-3)
    assert result.perplexity > 2 * perplexity(adaptation.apply(model, text), text).perplexity
    assert adaptation.left_out(model, text, text, folds=2).words == result.words
    with pytest.raises(HarkjeError, match="6 sentences and the reference 5"):
        adaptation.left_out(model, text, about("dyk", 12, 5))
