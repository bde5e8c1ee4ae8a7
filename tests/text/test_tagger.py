import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import precision_recall_fscore_support
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from harkje.text import context
from harkje.text.evaluation import score
from harkje.text.material import Material
from harkje.text.spelling import SpellingModel
from harkje.text.tagger import Tagger


@pytest.fixture
def folder(harkje, texts, tmp_path):
    assert harkje("tag", "train", f"fy={texts['fy']}", f"nl={texts['nl']}", "-o", tmp_path / "tagger").status == 0
    return tmp_path / "tagger"


@pytest.mark.parametrize("method", ["context", "bayes"])
def test_a_shared_word_follows_its_sentence_also_after_saving(materials, tmp_path, method):
    Tagger.train(materials("fy", "nl"), method).save(tmp_path / "tagger")
    tagger = Tagger.load(tmp_path / "tagger")
    assert tagger.tag(["wy", "hawwe", "de", "bestemmingsplan", "net", "lêzen"]) == ["fy", "fy", "fy", "nl", "fy", "fy"]
    assert tagger.tag(["wij", "hebben", "de", "raad", "niet"]) == ["nl"] * 5
    assert (tagger.tag([]), tagger.tag_sentences([])) == ([], [])


@pytest.mark.parametrize("method", ["context", "bayes"])
def test_one_language_and_three(materials, method):
    assert Tagger.train(materials("nl"), method).tag(["the", "hûs"]) == ["nl", "nl"]
    sentences = [["we", "have", "the", "money"], ["wy", "hawwe", "it", "jild"], ["wij", "hebben", "het", "geld"]]
    assert Tagger.train(materials("fy", "nl", "en"), method).main_languages(sentences) == ["en", "fy", "nl"]


def test_a_stated_language_settles_doubt_but_yields_to_evidence(materials):
    tagger = Tagger.train(materials("fy", "nl"))
    assert [tagger.tag(["dat", "is", "goed"], stated)[0] for stated in ("fy", "nl")] == ["fy", "nl"]
    assert set(tagger.tag(["wij", "hebben", "het", "geld", "niet"], "fy")) == {"nl"}


def test_neighbours_settle_doubt(materials):
    tagger = Tagger.train(materials("fy", "nl"))
    for language, neighbour in (("fy", ["wy", "hawwe"]), ("nl", ["wij", "hebben"])):
        assert tagger.main_languages([neighbour, ["goed"], neighbour])[1] == language


def test_sentences_filed_under_the_wrong_language_are_not_learnt(materials):
    both = materials("fy", "nl")
    both["fy"].sentences = both["fy"].sentences * 4 + both["nl"].sentences
    model = Tagger.train(both).model
    assert model.counts[model.words.index("hebben")].tolist() == [0, 2]


def test_word_lists_alone_will_do():
    tagger = Tagger.train({"fy": Material(listed={"hûs", "tsjerke"}), "nl": Material(listed={"huis", "kerk"})})
    assert tagger.main_languages([["tsjerke", "hûs"]]) + tagger.main_languages([["kerk", "huis"]]) == ["fy", "nl"]


def test_the_sentence_classifier_equals_a_scikit_learn_pipeline(materials):
    both = materials("fy", "nl")
    lines = [" ".join(words) for material in both.values() for words in material.sentences]
    peer = make_pipeline(CountVectorizer(analyzer="char_wb", ngram_range=(1, 3)), MultinomialNB())
    peer.fit(lines, ["fy"] * 8 + ["nl"] * 8)
    pairs = list(itertools.combinations(["de", "dat", "is", "goed", "plan", "wy", "het", "ried", "nieuws"], 2))
    assert Tagger.train(both, "bayes").main_languages(pairs) == peer.predict([" ".join(p) for p in pairs]).tolist()


@given(st.integers(0, 1000))
def test_the_markov_model_equals_a_sum_over_all_paths(seed):
    random = np.random.default_rng(seed)
    likelihoods, moves, tokens, bounds = random.random((4, 3)), random.random((3, 3, 3)), np.arange(4), np.array([0, 4])
    tokens, main, beliefs = tokens.astype(np.int32), seed % 3, np.zeros((4, 3))
    for path in itertools.product(range(3), repeat=4):
        beliefs[tokens, path] += moves[main, (main, *path), (*path, main)].prod() * likelihoods[tokens, path].prod()
    assert context._sentence_scores(tokens, bounds, likelihoods, moves)[0, main] == pytest.approx(
        np.log(beliefs[0].sum())
    )
    labels = context._best_languages(tokens, bounds, likelihoods, moves, np.array([main]))
    assert labels.tolist() == beliefs.argmax(axis=1).tolist()


def test_a_words_spelling_score_does_not_depend_on_the_other_words():
    model, words = SpellingModel(["tsjerke", "tsjok", "hûs"]), ["tsjin", "", "a", "jtnis"]
    together = model.log_probabilities(words)
    assert together == pytest.approx([model.log_probabilities([word])[0] for word in words])
    assert together[0] > together[3]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\ufeffHûs\r\n\r\ndy’t\r\n"),
        ("a.tsv", "hûs\th u s\ndy't\td i t\n"),
        ("lex.asr", "hûs h-fr u-fr s-fr\ndy't d-fr i-fr t-fr\n"),
        ("a.csv", "hûs;12\ndy't;3\n"),
        ("a.dic", "hûs/AB\ndy't\n"),
    ],
)
def test_word_lists_are_recognised(write, name, content):
    (material := Material()).add(write(name, content), "fy")
    assert material == Material(listed={"hûs", "dy't"})


@pytest.mark.parametrize("name", ["a.txt", "corpus.fy"])
def test_running_text_is_recognised(write, name):
    (material := Material()).add(write(name, "Ja\nIk bin 2 jier\nIt hûs stiet.\n"), "fy")
    assert material == Material([["ja"], ["ik", "bin", "twa", "jier"], ["it", "hûs", "stiet"]])


def test_apply_leaves_tokens_and_lines_as_they_are(harkje, folder, write):
    outcome = harkje("tag", "apply", folder, write("a.txt", "Wy hawwe 2 “Huzen” !\r\n\nWij hebben (niet)\n"))
    assert outcome.out == "Wy-fy hawwe-fy 2-fy “Huzen”-fy !-fy\n\nWij-nl hebben-nl (niet)-nl\n"


@pytest.mark.parametrize("stated", [(), ("--lang", "fy")])
def test_figures_are_said_in_the_language_of_their_sentence(harkje, folder, write, stated):
    outcome = harkje("text", write("a.txt", "Wy hawwe 3 huzen. Wij hebben 3 huizen."), "--tagger", folder, *stated)
    assert outcome.out == "wy-fy hawwe-fy trije-fy huzen-fy\nwij-nl hebben-nl drie-nl huizen-nl\n"


def test_evaluate_counts_only_words_of_the_taggers_languages(harkje, folder, write):
    rows = [("1-2", "x", "fy"), (1, "wy", "fy"), (2, "hawwe", "fy"), (3, "jild", "nl"), (4, "oui", "fr")]
    path = write(
        "a.conllu", "# a\n" + "".join(f"{n}\t{word}" + "\t_" * 7 + f"\tLang={code}\n" for n, word, code in rows)
    )
    assert "accuracy 66.7" in harkje("tag", "evaluate", folder, path).out
    assert "b.conllu:1" in harkje("tag", "evaluate", folder, write("b.conllu", "1 wy")).err


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("ab")), min_size=1))
def test_scores_equal_scikit_learns(pairs):
    truth, guesses = zip(*pairs, strict=True)
    expected = precision_recall_fscore_support(truth, guesses, labels=["a", "b"], zero_division=0)
    assert np.allclose([row[1:] for row in score(truth, guesses, ["a", "b"]).rows], np.transpose(expected))


def test_the_four_tables(harkje, texts):
    tables = harkje("tag", "tables", f"fy={texts['fy']}", f"nl={texts['nl']}").out.strip().split("\n\n")
    counts = [sum(int(row.split("\t")[-1]) for row in table.splitlines()[2:]) for table in tables]
    assert counts[0] == 48 < counts[2] < counts[1] == counts[3]


@pytest.mark.parametrize(
    ("pair", "message"), [("a.txt", "LANGUAGE=FILE"), ("fy=none.txt", "none.txt"), ("fy={}", "'fy'")]
)
def test_train_names_a_mistake(harkje, write, tmp_path, pair, message):
    outcome = harkje("tag", "train", pair.format(write("empty.txt", "")), "-o", tmp_path / "tagger")
    assert outcome.status == 2 and message in outcome.err


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "counts.npy").unlink(),
        lambda folder: (folder / "tagger.json").unlink(),
        lambda folder: (folder / "counts.npy").write_bytes(b""),
        lambda folder: np.save(folder / "counts.npy", np.array([print])),
        lambda folder: np.save(folder / "counts.npy", np.load(folder / "counts.npy").astype(str)),
        lambda folder: (folder / "words.json").write_text('["a"]'),
        lambda folder: (folder / "tagger.json").write_text(json.dumps({"format": 2})),
    ],
)
def test_a_damaged_tagger_is_refused(harkje, folder, texts, damage):
    damage(folder)
    outcome = harkje("tag", "apply", folder, texts["fy"])
    assert outcome.status == 2 and str(folder) in outcome.err
