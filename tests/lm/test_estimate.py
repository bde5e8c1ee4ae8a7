import gzip
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lm import blocks
from harkje.lm.arpa import write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.count import count_ngrams
from harkje.lm.estimate import estimate
from harkje.lm.perplexity import perplexity

DATA = Path(__file__).parent / "data"  # generated text, and what `lmplz -o N --discount_fallback` of KenLM 0.3.0 makes
SENTENCES = st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=7), min_size=1, max_size=12)


def entries(path):
    rows = (line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines() if "\t" in line)
    values = {ngram: (float(prob), float(*rest)) for prob, ngram, *rest in rows}
    return {
        (ngram, field): pair[field] for ngram, pair in values.items() for field in (0, 1) if field or ngram != "<s>"
    }


@pytest.mark.parametrize(
    ("name", "order", "cutoffs"), [("1", 1, ()), ("3", 3, ()), ("5", 5, ()), ("cut", 4, (0, 1, 2))]
)
def test_same_as_lmplz(name, order, cutoffs, tmp_path):
    write_arpa(estimate([DATA / "text.txt"], order, cutoffs=cutoffs), tmp_path / "own.arpa.gz")
    assert entries(tmp_path / "own.arpa.gz") == pytest.approx(entries(DATA / f"lmplz-{name}.arpa.gz"), abs=1e-5)


@given(SENTENCES, st.integers(2, 6))
def test_counts_are_those_of_a_plain_counter(sentences, order):
    corpus = Corpus.of(sentences)
    ngrams, bounds = count_ngrams(corpus, order)
    spelled = [()]
    for word, context in zip(ngrams.word[1:], ngrams.context[1:], strict=True):
        spelled.append((*spelled[context], corpus.words[word]))
    lines = [("<s>", *sentence, "</s>") for sentence in sentences]
    expected = Counter(line[i : i + n] for line in lines for n in range(2, order + 1) for i in range(len(line) - n + 1))
    assert dict(zip(spelled[bounds[2] :], ngrams.frequency[bounds[2] :], strict=True)) == expected
    assert [spelled[node] for node in ngrams.suffix[1:]] == [ngram[1:] for ngram in spelled[1:]]


@given(SENTENCES, st.integers(1, 6), st.lists(st.sampled_from("abcde"), max_size=5))
def test_any_small_text_sums_to_one(distribution, sentences, order, history):
    assert distribution(estimate(Corpus.of(sentences), order), history).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("order", range(1, 7))
def test_four_sentences(order, check):
    text = Corpus.of(map(str.split, ["de ried komt", "de ried beslút", "ja", "it kolleezje komt net"]))
    check(estimate(text, order), text)


def test_fixed_vocabulary(generate, check):
    text, words = generate(0), ["w0", "w1", "w2", "unseen"]
    model = estimate(text, 3, words)
    assert model.words[3:] == words
    assert model.log_probs(["w50"])[0] > model.log_probs(["unseen"])[0] > -10
    result = perplexity(model, text)
    assert result.unknown == sum(word not in words for sentence in text.sentences() for word in sentence)
    check(model, text)


@pytest.mark.parametrize(("order", "cutoffs"), [(0, ()), (7, ()), (3, (1, 1)), (3, (0, 2, 1)), (2, (0, 0, 1))])
def test_impossible_options(order, cutoffs, generate):
    with pytest.raises(HarkjeError):
        estimate(generate(0, 5), order, cutoffs=cutoffs)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffit hûs\r\nde ried\r\n",
        "it hûs\rde ried",
        "\n\n  it \t hûs \n\nde ried",
        "<s> it hûs </s>\n<s> de ried </s>\n",
        gzip.compress("it hûs\nde ried\n".encode(), mtime=0),
    ],
)
def test_text_as_people_save_it(content, write):
    assert list(Corpus.read([write("text", content)]).sentences()) == [["it", "hûs"], ["de", "ried"]]


def test_blocks_leave_no_seams(generate, write, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    text = generate(0, 60)
    assert list(Corpus.read([write("text", text)]).sentences()) == list(text.sentences())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n\n", "no words"),
        ("hûs".encode("latin-1"), "UTF-8"),
        ("it hûs".encode("utf-16"), "UTF-8"),
        (gzip.compress(b"de ried", mtime=0)[:-6], "cut off"),
    ],
)
def test_unusable_text(content, cause, write):
    with pytest.raises(HarkjeError, match=cause):
        Corpus.read([write("text", content)])
