import json
import lzma
import math

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import LatentDirichletAllocation

from harkje.research.lda import PASSAGE_PRIOR, WORD_PRIOR, Lda, coherence
from harkje.research.topics import Passages
from harkje.tables import read_table

SUBJECTS = ["wet", "bou", "see", "pad", "ark", "fisk"]


def meetings():
    """Generated text: each meeting is about one subject, between words that all use."""
    random = np.random.default_rng(0)
    for number in range(60):
        own = [f"{SUBJECTS[number % 6]}{letter}" for letter in "abcdefghijklmnop"]
        for _ in range(4):
            yield f"m{number}", " ".join(random.choice([*own, "Foarsitter,", "tank.", "2025", "<s>"], 25))


def test_the_number_of_subjects_is_found_and_each_meeting_gets_its_own(harkje, tmp_path):
    table = "meeting\tstart\ttext\n" + "".join(f"{meeting}\t0\t{text}\n" for meeting, text in meetings())
    (tmp_path / "corpus.tsv.xz").write_bytes(lzma.compress(table.encode()))
    outcome = harkje(
        "topics", tmp_path / "corpus.tsv.xz", "--topics", 2, 3, 6, 18, "--json", "-o", tmp_path / "shares.tsv"
    )
    topics = [{word[:-1] for word in topic["words"]} for topic in json.loads(outcome.out)["topics"]]
    assert sorted(map(sorted, topics)) == sorted([subject] for subject in SUBJECTS)
    column = f"topic_{topics.index({'wet'}) + 1}"
    shares = [float(row[column]) for _, row in read_table(tmp_path / "shares.tsv", [column])]
    assert [share > 0.9 for share in shares] == [number % 6 == 0 for number in range(60)]


def test_documents_are_meetings_and_stop_words_stay_out(harkje, tmp_path):
    for meeting, text in meetings():
        with (tmp_path / f"{meeting}.txt").open("a") as stream:
            print(text, file=stream)
    (tmp_path / ".stop").write_text("Weta, wetb\n")
    out = harkje("topics", tmp_path, "--topics", 6, "--words", 16, "--stop-words", tmp_path / ".stop").out
    assert [word in out for word in ("wetc", "weta", "wetb", "foarsitter")] == [True, False, False, False]


def test_the_fit_is_a_fixed_point_of_scikit_learn_and_as_likely_as_its_own():
    counts = Passages.of(meetings()).counts.astype(np.float64)
    lda = Lda.fit(counts, 6)
    peer = LatentDirichletAllocation(6, doc_topic_prior=PASSAGE_PRIOR, topic_word_prior=WORD_PRIOR, random_state=0)
    theirs = peer.fit(counts).perplexity(counts)
    peer.components_ = lda.words.T.astype(np.float64)
    peer.exp_dirichlet_component_ = peer.components_ / peer.components_.sum(axis=1, keepdims=True)
    assert peer.transform(counts) == pytest.approx(lda.passages / lda.passages.sum(axis=1, keepdims=True), abs=0.01)
    assert peer.perplexity(counts) <= 1.001 * theirs


def test_coherence_is_the_mean_npmi():
    counts = csr_array([[1, 2, 0, 1], [3, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]])
    pairs = [coherence(counts, np.array(words)) for words in ([0, 1], [0, 2], [2, 3])]
    assert pairs == pytest.approx([1, -1, math.log(0.5 / (0.5 * 0.75)) / -math.log(0.5)])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", b"text\nja ja\n", "add text"),
        ("a.tsv", b"text\n", "add text"),
        ("a.tsv", b"words\nja\n", "no column named text"),
        ("a.jsonl", b'{"text": "ja"}\n[1]\n', "a.jsonl:2"),
        ("a.jsonl", b"{", "not JSON"),
        ("a.parquet", b"PAR1", "Parquet"),
        ("a.tsv.xz", lzma.compress(b"text\nja\n")[:30], "cannot unpack"),
        ("a.tsv.xz", lzma.compress(b"words\nja\n"), "a.tsv.xz: found no column"),
    ],
)
def test_mistakes_are_named(harkje, tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    outcome = harkje("topics", tmp_path / name)
    assert (outcome.status, cause in outcome.err) == (2, True)


@pytest.mark.parametrize(("name", "cause"), [("a.tsv", "is input"), ("stop.tsv", "is input"), ("a.xlsx", ".tsv")])
def test_a_wrong_output_is_refused_before_the_work(harkje, tmp_path, name, cause):
    (tmp_path / name).touch()
    outcome = harkje("topics", tmp_path / "a.tsv", "--stop-words", tmp_path / "stop.tsv", "-o", tmp_path / name)
    assert (outcome.status, cause in outcome.err) == (2, True)
