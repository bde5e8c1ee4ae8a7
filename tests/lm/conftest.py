from pathlib import Path

import numpy as np
import pytest

from harkje.lm.arpa import write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import advance
from harkje.lm.perplexity import perplexity


def _generate(seed, sentences=400, words=60, name="w{}", grammar=0):
    """Text from a second-order chain with Zipf-like choices. Texts with the same `grammar` are alike."""
    random, chances = np.random.default_rng(seed), 1 / np.arange(1, words + 1) ** 1.5
    orders = np.random.default_rng(grammar).permuted(np.tile(np.arange(words), (words, 1)), axis=1)
    lines = []
    for length in random.integers(1, 12, sentences):
        line = [0, 0]
        for rank in random.choice(words, length, p=chances / chances.sum()):
            line.append(rank if random.random() < 0.3 else orders[(line[-1] + line[-2] % 2) % words, rank])
        lines.append([name.format(word) for word in line[2:]])
    return Corpus.of(lines)


@pytest.fixture(scope="session")
def generate():
    return _generate


@pytest.fixture(scope="session")
def distribution():
    def after(model, history):
        state = model.start_state
        for word in model.ids(history):
            state = advance(model.tables, state, word)[1]
        return np.array([10 ** advance(model.tables, state, word)[0] for word in range(len(model.words))])

    return after


@pytest.fixture
def check(distribution, tmp_path):
    """A model sums to one in sampled contexts, and KenLM gives a text the same perplexity."""

    def run(model, text):
        import kenlm

        sentences, random = list(text.sentences())[:60], np.random.default_rng(0)
        seen = [sentence[: random.integers(len(sentence) + 1)] for sentence in sentences[:20]]
        for history in [*seen, *random.choice(model.words, (10, 3)).tolist()]:
            assert distribution(model, history).sum() == pytest.approx(1, abs=1e-4)
        if model.order > 1:  # KenLM reads no unigram model
            write_arpa(model, tmp_path / "checked.arpa")
            peer = kenlm.Model(str(tmp_path / "checked.arpa"))
            scores = [score for each in sentences for score, _, oov in peer.full_scores(" ".join(each)) if not oov]
            assert perplexity(model, Corpus.of(sentences)).perplexity == pytest.approx(10 ** -np.mean(scores), rel=1e-4)

    return run


@pytest.fixture
def write(tmp_path):
    def run(name, content) -> Path:
        if isinstance(content, Corpus):
            content = "".join(" ".join(sentence) + "\n" for sentence in content.sentences())
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return run
