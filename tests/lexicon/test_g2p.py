import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lexicon import network
from harkje.lexicon.alignment import align
from harkje.lexicon.evaluation import error_rates, folds
from harkje.lexicon.g2p import G2P
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units


def test_the_network_and_its_gradients_equal_those_of_torch():
    import torch

    random = np.random.default_rng(0)
    weights = [random.normal(0, 0.2, shape).astype(np.float32) for shape in network.shapes(4, 3)]
    letters, of_logits = random.integers(4, size=(5, 2)), random.standard_normal((5, 2, 3), np.float32)
    logits, backward = network.forward(weights, letters, np.random.default_rng(1))

    def one_way(inputs, entry, loop, bias):
        hidden = cell = torch.zeros(2, network.HIDDEN)
        for row in inputs:
            new, take, show = (row @ entry + hidden @ loop + bias).chunk(3, -1)
            cell = torch.lerp(cell, new.tanh(), (2 * take).sigmoid())
            yield (hidden := (2 * show).sigmoid() * cell)

    def dropped(values):
        return values * torch.tensor(dropout.random(values.shape[1:], np.float32) > network.DROPOUT) / 0.9

    dropout, tensors = np.random.default_rng(1), [torch.tensor(weight, requires_grad=True) for weight in weights]
    embedding, output, bias, *layers = tensors
    features = dropped(embedding[letters])
    for layer in layers[:3], layers[3:]:
        rightward = torch.stack([*one_way(features, *(weight[0] for weight in layer))])
        leftward = torch.stack([*one_way(features.flip(0), *(weight[1] for weight in layer))]).flip(0)
        features = dropped(torch.cat([rightward, leftward], -1))
    expected = features @ output + bias[letters]
    expected.backward(torch.tensor(of_logits))
    np.testing.assert_allclose(logits, expected.detach(), atol=1e-5)
    for gradient, tensor in zip(backward(of_logits), tensors, strict=True):
        np.testing.assert_allclose(gradient, tensor.grad, atol=1e-4)


@given(st.lists(st.tuples(st.text("abc", min_size=3, max_size=9), st.text("xyz", max_size=6).map(tuple)), min_size=1))
def test_alignment_keeps_every_letter_and_phone_in_order(entries):
    for (word, phones), graphones in zip(entries, align(entries), strict=True):
        letters, sounds = zip(*graphones, strict=True)
        assert ("".join(letters), sum(sounds, ())) == (word, phones)
        assert max(map(len, sounds)) <= 2


def test_alignment_agrees_with_phonetisaurus(toy_lexicon, write, tmp_path):
    """Except in which letter of `aa` or `oe` gets the phone, for which neither has a reason."""
    if not (package := find_spec("phonetisaurus")):  # importing it beside kaldifst's copy of OpenFst hangs
        pytest.skip("Phonetisaurus does not exist for this platform")
    program = Path(package.origin).with_name("bin") / "phonetisaurus-align"
    entries = [(word, said) for word, (said,) in toy_lexicon.items()]
    lexicon = write("lexicon.tsv", "".join(f"{word}\t{' '.join(said)}\n" for word, said in entries))
    options = "--seq1_max=1", "--seq2_max=2", "--seq1_del=false", "--seq2_del=true"
    subprocess.run([program, f"--input={lexicon}", f"--ofile={tmp_path / 'out'}", *options], check=True)
    theirs = [pair for pair in (tmp_path / "out").read_text().split() if pair[0] not in "aeo"]
    ours = [f"{letter}}}{'|'.join(said)}" for word in align(entries) for letter, said in word if letter not in "aeo"]
    assert ours == theirs


def test_new_words_follow_the_rules(g2p, toy_lexicon):
    unseen = dict(list(toy_lexicon.items())[-30:])
    assert error_rates(unseen, g2p.pronounce(unseen))[0] < 5


def test_unseen_letters_follow_a_rule_or_are_rejected(g2p, harkje, write, tmp_path):
    g2p.save(tmp_path / "model")
    words = write("words.txt", "\ufeffBàŠe\r\n123\r\n\r\nqa-la\r\nbaжa\r\nbama\r\n")
    outcome = harkje("g2p", "apply", tmp_path / "model", words)
    assert outcome.out.splitlines() == ["BàŠe\tb ɑ s ɛ", "qa-la\tk ɑ l ɑ"]
    assert [line.split()[1] for line in outcome.err.splitlines()] == ["123", "baжa", "bama"]


def test_a_tiny_lexicon_in_sampa_trains_without_torch(write, tmp_path):
    lexicon = write("lexicon.tsv", "put\tp } t\npeut\tp | t\ntup\tt } p\nt_t\tt _ t\nw\td u b @ l\n")
    script = "import sys; from harkje.cli import main; sys.modules['torch'] = None; a, b, c = sys.argv[1:]\n"
    script += "sys.exit(main(['g2p', 'train', a, '-o', b]) or main(['g2p', 'apply', b, c]))"
    command = [sys.executable, "-c", script, lexicon, tmp_path / "model", write("words", "put\npeut\nt_t\n")]
    outcome = subprocess.run(command, capture_output=True, text=True, check=True)
    assert outcome.stdout == "put\tp } t\npeut\tp | t\nt_t\tt _ t\n"
    assert "4 of 5" in outcome.stderr


def test_further_pronunciations_differ_and_follow_the_best(g2p):
    words = ["caad", "boecet", "xe"]
    best, several = g2p.pronounce(words), g2p.pronounce(words, 3)
    assert all(several[word][:1] == best[word] for word in words)
    assert all(len(set(said)) == len(said) <= 3 for said in several.values())


def test_a_word_with_two_pronunciations_gets_both():
    both = [("d", "ə"), ("d", "eː")]
    assert sorted(G2P.train({"de": both}).pronounce(["de"], 5)["de"]) == sorted(both)


@pytest.mark.parametrize(
    ("name", "content"), [("network.safetensors", "cut"), ("g2p.json", '{"graphones": [["a", ["a"]]]}')]
)
def test_a_damaged_model_is_refused(g2p, tmp_path, name, content):
    g2p.save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(HarkjeError, match="damaged"):
        G2P.load(tmp_path)


@pytest.mark.parametrize(
    ("marker", "command"),
    [
        ("g2p.json", ["g2p", "train", "{}"]),
        ("tagger.json", ["tag", "train", "nl={}"]),
        ("writing/writer.json", ["lexicon", "build", "--text", "nl={}"]),
    ],
)
def test_an_input_inside_an_earlier_output_is_not_lost(harkje, write, tmp_path, marker, command):
    write(f"out/{marker}", "")
    source = write("out/own.txt", "ja\tj a\n")
    outcome = harkje(*(part.format(source) for part in command), "-o", tmp_path / "out")
    assert (outcome.status, "would replace own.txt" in outcome.err, source.exists()) == (2, True, True)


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
        ("DED-bal", ["d ɛ t b a l", "d eː d eː b a l"]),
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
