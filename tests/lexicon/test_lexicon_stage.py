import json

import numpy as np
import pytest

from harkje.decoder.decoder import Decoder
from harkje.lexicon import network
from harkje.lexicon.g2p import G2P
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.units import Units
from harkje.tables import read_keyed

BASE = [{"path": "fy.tsv", "language": "fy"}, {"path": "nl.tsv", "language": "nl"}]


@pytest.fixture
def stage(harkje, write, tmp_path, monkeypatch):
    """Run stage 3 on a model-written text."""
    monkeypatch.setattr(network, "MAX_EPOCHS", 2)
    write("fy.tsv", "hûs\th u s\ntankjewol\tt a ŋ k j ə v o l\nried\tr i ə t\nde\td ə\n")
    write("nl.tsv", "de\td ə\nde\td eː\nraad\tr aː t\nbeek\tb eː k\nzet\tz ɛ t\na priori\ta p\n<unk>\ts\n")

    def run(text="de-nl raad-nl bzk-nl tankewol-fy dankewol-fy daad-nl daad-nl rede-nl жук-nl жук-nl", **lexicon):
        data = {"corpora": [{"name": "ried", "format": "tsv", "path": "ried"}]}
        write("recipe.yaml", json.dumps({"languages": ["fy", "nl"], "data": data, "lexicon": lexicon}))
        command = "run", tmp_path, "--corpus-root", tmp_path, "--stage", 3, "--stop-stage", 3
        if not (tmp_path / "exp").exists():
            harkje(*command)  # makes the work folder
        train = "a de-fy ried-fy de-nl raad-nl\nb hûs-fy tankewol-fy beek-nl zet-nl dj-nl\nc 123-nl de-nl\nd\n"
        write("exp/text/transcripts/train.txt", train)
        write("exp/text/transcripts/dev.txt", "e de-nl rede-nl\n")
        write("exp/text/sources/minutes.txt", text + "\n")
        write("exp/text/abbreviations.txt", "bzk\t1\n")
        return harkje(*command)

    return run


@pytest.fixture
def output(tmp_path):
    return tmp_path / "exp/lexicon"


def test_letters(stage, output, write):
    write("list.txt", "Redt\n")
    assert stage(min_count=2, base=BASE, word_lists=[{"path": "list.txt", "language": "nl"}]).status == 0
    targets = read_keyed(output / "targets/train.txt")
    assert list(targets) == ["a", "b"]
    assert targets["a"] == "d e | r i e d | d e | r a a d |"
    words = Lexicon.read(output / "lexicon.tsv").by_word()
    assert {"daad-nl", "beek-nl", "redt-nl"} <= words.keys()
    assert not {"rede-nl", "tankewol-fy"} & words.keys()
    assert [("".join(said), source) for _, said, source in words["tankjewol-fy"]] == [
        ("tankjewol", "spelling"),
        ("dankewol", "variant"),
        ("tankewol", "variant"),
    ]
    report = json.loads((output / "report.json").read_text())
    assert report["rejected"] == ["123-nl", "<unk>-nl", "a priori-nl", "жук-nl"]
    assert report["unknown_percent"] == {"text": {"nl": 50, "fy": 0}, "dev": {"nl": 50}}


@pytest.mark.parametrize("kind", ["letters", "pieces", "phones", "merged-phones"])
def test_the_decoder_reads_the_targets_of_every_inventory_back(stage, output, kind):
    assert stage(units=kind, base=BASE).status == 0
    units, lexicon = Units.load(output / "units"), Lexicon.read(output / "lexicon.tsv")
    assert units.kind == kind
    target = read_keyed(output / "targets/train.txt")["a"].split()
    frames = [unit for symbol in target for unit in (units.ids[symbol], units.blank)]
    log_probs = np.where(np.eye(len(units.symbols))[frames], 0, -20).astype(np.float32)
    words = Decoder(units, lexicon, None, ("fy", "nl")).decode(log_probs, 0.02)
    assert [word.text for word in words] == ["de", "ried", "de", "raad"]


def test_an_edited_text_changes_no_target_and_trains_no_g2p(stage, output, monkeypatch):
    stage(units="phones", base=BASE)
    words = Lexicon.read(output / "lexicon.tsv").by_word()
    sources = {word: [entry.source for entry in words[word]] for word in ("de-nl", "daad-nl", "bzk-nl")}
    assert sources == {"de-nl": ["nl.tsv", "nl.tsv"], "daad-nl": ["g2p"], "bzk-nl": ["letters"]}
    kept = {path: path.read_bytes() for path in (output / "units/units.json", output / "targets/train.txt")}
    monkeypatch.delattr(G2P, "train")
    assert stage("baat-nl", units="phones", base=BASE).status == 0
    assert "baat-nl" in Lexicon.read(output / "lexicon.tsv").words
    assert all(path.read_bytes() == content for path, content in kept.items())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"units": "phones", "base": BASE[:1]}, "base lexicon for 'nl'"),
        ({"base": [{"path": "absent.tsv", "language": "nl"}]}, "absent.tsv"),
        ({"variants": [{"path": "nl.tsv", "language": "de"}]}, "'de'"),
    ],
)
def test_mistakes_are_named(stage, settings, message):
    outcome = stage(**settings)
    assert (outcome.status, message in outcome.err) == (2, True)


def test_respellings_are_for_the_named_language_and_change_no_target(stage, tmp_path):
    assert stage("hûs-fy ús-fy dûs-nl", respell=["fy"]).status == 0
    entries = Lexicon.read(tmp_path / "exp/lexicon/lexicon.tsv").entries
    assert {(word, "".join(units)) for word, units, source in entries if source == "respelling"} == {("hûs-fy", "hoes")}
    assert "h u s" in read_keyed(tmp_path / "exp/lexicon/targets/train.txt")["b"]
