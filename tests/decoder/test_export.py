import kaldi_decoder
import kaldifst
import numpy as np
import pytest

from harkje.decoder.decoder import Decoder
from harkje.decoder.export import export_graph
from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units
from harkje.lm.estimate import estimate

LANGUAGES = ("fy", "nl")
# Homophones, prefixes, doubled letters, a word with no language, and last, one that the language model lacks.
WORDS = ["de-fy", "de-nl", "ried-fy", "raad-nl", "der-fy", "er-nl", "dier-nl", "rie-fy", "daar-nl", "eer", "reed-nl"]
INVENTORIES = {
    "letters": Units.of("adeir", "letters"),
    "pieces": Units(("<blk>", "▁d", "▁de", "▁e", "▁r", "a", "d", "e", "i", "ie", "r"), 0, None, "pieces"),
}


@pytest.fixture(scope="module")
def lm(tmp_path_factory):
    """In an interpolated bigram model, backing off never pays where there is an n-gram, so G is exact."""
    random = np.random.default_rng(0)
    text = tmp_path_factory.mktemp("lm") / "text"
    text.write_text("".join(" ".join(random.choice([*WORDS[:-1], "oars-fy"], 5)) + "\n" for _ in range(60)))
    return estimate([text], 2)


def wide_decoder(units, lm):
    lexicon = Lexicon.spelled(WORDS, units, LANGUAGES)
    lexicon.entries.append(Entry("raad-nl", lexicon.entries[2].units[:-1], "variant"))
    weights = {"lm": 0.8, "word": 0.6, "switch": -1.3, "sound": 0.3}
    wide = {"open_vocabulary": False, "beam": 60, "unit_beam": 60, "max_tokens": 5000, "weights": weights}
    return Decoder(units, lexicon, lm, LANGUAGES).with_settings(**wide)


def noisy_posteriors(units, random):
    """A few words, with boundaries left out or doubled anywhere, under so much noise that the weights decide."""
    frames = [units.blank]
    for word in ["", *random.choice(WORDS, random.integers(5))]:
        boundaries = [units.boundary] * random.integers(3) if units.boundary else []
        for unit in [*(units.spell(word.split("-")[0]) or ()), *boundaries]:
            frames += [unit] * random.integers(1, 3) + [units.blank] * random.integers(2)
    logits = 3 * np.eye(len(units.symbols))[frames] + random.normal(0, 1.2, (len(frames), len(units.symbols)))
    return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)


def symbols(folder):
    return [line.split()[0] for line in (folder / "words.txt").open()]


@pytest.mark.parametrize("kind", INVENTORIES)
def test_kaldi_decoder_finds_our_words_in_the_exported_graph(kind, lm, tmp_path):
    decoder = wide_decoder(INVENTORIES[kind], lm)
    export_graph(decoder, tmp_path)
    graph, words = kaldifst.StdVectorFst.read(str(tmp_path / "HLG.fst")), symbols(tmp_path)
    peer = kaldi_decoder.FasterDecoder(graph, kaldi_decoder.FasterDecoderOptions(beam=60))
    random, same, found = np.random.default_rng(0), [], set()
    for _ in range(300):
        log_probs = noisy_posteriors(decoder.units, random)
        peer.decode(kaldi_decoder.DecodableCtc(log_probs))
        assert peer.reached_final()
        _, _, labels, _ = kaldifst.get_linear_symbol_sequence(peer.get_best_path()[1])
        # A word with no language takes that of the word before it, which the graph does not write.
        ours = [word.text if word.text in WORDS else word.tagged for word in decoder.decode(log_probs, 0.02)]
        same.append(ours == [words[label] for label in labels])
        found.update(ours)
    assert np.mean(same) >= 0.99  # the graph's weights are rounded, which can turn a near tie
    assert found == set(WORDS)


def test_g_is_the_language_model_with_no_weights(lm, tmp_path):
    export_graph(wide_decoder(INVENTORIES["letters"], lm), tmp_path)
    sentence = ["de-fy", "raad-nl", "er-nl", "eer"]
    path = kaldifst.make_linear_acceptor([symbols(tmp_path).index(word) for word in sentence])
    best = kaldifst.shortest_path(kaldifst.compose(kaldifst.StdVectorFst.read(str(tmp_path / "G.fst")), path, "right"))
    *_, cost = kaldifst.get_linear_symbol_sequence(best)
    assert cost.value == pytest.approx(-np.log(10) * sum(lm.log_probs(sentence)), abs=1e-3)


def test_l_reads_plain_units(lm, tmp_path):
    units = INVENTORIES["letters"]
    export_graph(wide_decoder(units, lm), tmp_path)
    path = kaldifst.make_linear_acceptor([units.ids[symbol] for symbol in "dier|de|"])
    best = kaldifst.shortest_path(kaldifst.compose(path, kaldifst.StdVectorFst.read(str(tmp_path / "L.fst"))))
    _, _, labels, _ = kaldifst.get_linear_symbol_sequence(best)
    assert [symbols(tmp_path)[label] for label in labels] in (["dier-nl", "de-fy"], ["dier-nl", "de-nl"])


def test_a_missing_extra_is_named(lm, tmp_path, monkeypatch):
    monkeypatch.setattr("harkje.extras.find_spec", lambda name: None)
    with pytest.raises(HarkjeError, match=r"harkje\[graph\]"):
        export_graph(wide_decoder(INVENTORIES["letters"], lm), tmp_path)


def test_a_blank_elsewhere_is_refused(lm, tmp_path):
    with pytest.raises(HarkjeError, match="unit 0"):
        export_graph(wide_decoder(Units.foreign([*"adeir|", "<pad>"], 6, 5), lm), tmp_path)
