import subprocess
import sys

import numpy as np
import pytest

from harkje.errors import HarkjeError
from harkje.lexicon import alignment, network
from harkje.lexicon.evaluation import error_rates, folds
from harkje.lexicon.g2p import G2P
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    weights = [random.normal(0, 0.2, shape) for shape in network.shapes(4, 3)]
    letters, labels = random.integers(4, size=(5, 2)), np.eye(3)[random.integers(3, size=(5, 2))]

    def forward(weights):
        return network.forward(weights, letters, np.random.default_rng(1))

    log_probs, backward = forward(weights)
    for index, gradient in enumerate(backward(np.exp(log_probs) - labels)):
        step = random.normal(0, 1e-7, gradient.shape)
        moved = forward([weight + step if place == index else weight for place, weight in enumerate(weights)])[0]
        assert ((log_probs - moved) * labels).sum() == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_new_words_follow_the_rules(g2p, toy_lexicon):
    unseen = dict(list(toy_lexicon.items())[-30:])
    assert error_rates(unseen, g2p.pronounce(unseen))[0] < 5


def test_unseen_letters_follow_a_rule_or_are_rejected(g2p, harkje, write, tmp_path):
    g2p.save(tmp_path / "model")
    words = write("words.txt", "\ufeffBàŠe\r\n123\r\n\r\nqa-la\r\nbaжa\r\nbama\r\n")
    outcome = harkje("g2p", "apply", tmp_path / "model", words)
    assert outcome.out.splitlines() == ["BàŠe\tb ɑ s ɛ", "qa-la\tk ɑ l ɑ"]
    assert [line.split()[1] for line in outcome.err.splitlines()] == ["123", "baжa", "bama"]


def test_a_tiny_lexicon_with_reserved_signs_trains_without_torch(trainer, write, tmp_path):
    lexicon = write("lexicon.tsv", "put\tp } t\npeut\tp | t\ntup\tt } p\nt_t\tt _ t\nw\td u b @ l\n")
    script = "import sys; from harkje.cli import main; sys.modules['torch'] = None; a, b, c = sys.argv[1:]\n"
    script += "sys.exit(main(['g2p', 'train', a, '-o', b]) or main(['g2p', 'apply', b, c]))"
    command = [sys.executable, "-c", script, lexicon, tmp_path / "model", write("words", "put\npeut\nt_t\n")]
    outcome = subprocess.run(command, capture_output=True, text=True, check=True)
    assert outcome.stdout == "put\tp } t\npeut\tp | t\nt_t\tt _ t\n"
    assert "4 of 5" in outcome.stderr


def test_a_missing_trainer_is_named(harkje, write, tmp_path, monkeypatch):
    monkeypatch.setattr(alignment, "find_spec", lambda name: None)
    outcome = harkje("g2p", "train", write("lexicon.tsv", "ja\tj a\n"), "-o", tmp_path / "model")
    assert (outcome.status, "needs Phonetisaurus" in outcome.err, (tmp_path / "model").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("name", "content"), [("network.safetensors", "cut"), ("g2p.json", '{"graphones": [["a", ["a"]]]}')]
)
def test_a_damaged_model_is_refused(g2p, tmp_path, name, content):
    g2p.save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(HarkjeError, match="damaged"):
        G2P.load(tmp_path)


def test_error_rates_take_the_nearest_pronunciation():
    lexicon = {"a": [tuple("abc"), tuple("ab")], "b": [tuple("abcd")], "c": [tuple("ab")], "d": [tuple("ab")]}
    found = {"a": [tuple("ab")], "b": [tuple("abxd"), tuple("abcd")], "c": [], "d": [tuple("ab")]}
    assert error_rates(lexicon, found) == (50, 30)
    assert all(sorted([*rest, *held]) == list("abcd") for rest, held in folds(lexicon, 3))


@pytest.fixture
def pronouncer(g2p, tmp_path):
    known = {"energie-nl": "e n e r zh i", "strategie-nl": "s t r a t e g i", "raads-nl": "r a t s"}
    known |= {"ûndersteuning-fy": "u n d e r s t eu n i ng", "bal-nl": "b a l"}
    base = Lexicon([Entry(word, tuple(phones.split()), "base") for word, phones in [*known.items(), ("bal-nl", "b o")]])
    Pronouncer(Units.of("ab", "merged-phones"), base, {"fy": g2p, "nl": g2p}).save(tmp_path)
    return Pronouncer.load(tmp_path)


@pytest.mark.parametrize(
    ("word", "pronunciations"),
    [
        ("Bal", ["b a l", "b o"]),
        ("energiestrategie", ["e n e r zh i s t r a t e g i"]),
        ("raadsstrategie", ["r a t s t r a t e g i"]),
        ("energieûndersteuning", ["e n e r zh i u n d e r s t eu n i ng"]),
        ("bal-loeke", ["b a l u k ɛ"]),
        ("bdk", ["b eː d eː k aː"]),
        ("DEC-bal", ["d ɛ k b a l", "d eː s eː b a l"]),
        ("123", []),
    ],
)
def test_phones_for_any_word(pronouncer, word, pronunciations):
    assert [" ".join(phones) for phones in pronouncer.pronounce(word, "nl")] == pronunciations


def test_a_word_keeps_its_own_language_first_though_another_knows_its_parts(g2p):
    base = Lexicon([Entry("raat-nl", ("R", "A"), "base"), Entry("raat-nl", ("R", "A", "T"), "base")])
    base.entries.append(Entry("zeed-nl", ("Z", "E", "T"), "base"))
    pronouncer = Pronouncer(Units.of("ab", "phones"), base, {"fy": g2p, "nl": g2p})
    assert [(" ".join(said), source) for _, said, source in pronouncer.entries([("raatzeed", "fy")])] == [
        (" ".join(g2p.pronounce(["raatzeed"])["raatzeed"][0]), "g2p"),
        ("R A T Z E T", "compound"),
    ]


def test_abbreviations_in_letters_follow_the_language():
    pronouncer = Pronouncer(Units.of("abdefghijklmnoprstuvwz", "letters"))

    def said(word, language):
        return ["".join(letters) for letters in pronouncer.pronounce(word, language)]

    assert said("BZK", "nl") == ["bzk", "beezetkaa"]
    assert said("bzk", "fy") == ["bzk", "beesetkaa"]
    assert said("KING", "nl") == ["king", "kaaieengee"]
    assert said("PvdA", "nl") == ["pvda", "peeveedeeaa"]
    assert said("King", "nl") == said("KING", "xx") == ["king"]
    assert said("z'n", "nl") == ["zn"]
