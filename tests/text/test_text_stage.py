import json
import subprocess
import sys

import numpy as np
import pytest

from harkje.audio.media import SAMPLE_RATE, write_wav
from harkje.corpora.manifests import write_manifest
from harkje.corpora.utterance import Span, Utterance
from harkje.text.capitals import Capitals
from harkje.text.leaks import HeldOut

DATA = {"corpora": [{"name": "ried", "format": "tsv", "path": "ried"}]}
LONG = "wy wolle dat de ried hjoed oer it plan praat"


@pytest.fixture
def stage(harkje, tmp_path, texts):
    """Run stage 1 on utterances given as lists of (text, language), and return a reader of its files."""
    write_wav(audio := tmp_path / "a.wav", np.zeros(5 * SAMPLE_RATE, np.float32))

    def run(train, dev=(), languages=("fy", "nl"), **text):
        (tmp_path / "recipe.yaml").write_text(json.dumps({"languages": languages, "data": DATA, "text": text}))
        command = "run", tmp_path, "--corpus-root", tmp_path, "--stage", 1, "--stop-stage", 1
        harkje(*command)  # makes the work folder
        for split, rows in {"train": train, "dev": dev, "test": ()}.items():
            utterances = [
                Utterance(f"{split}{n}", audio, n, 1, spans=tuple(Span(*span) for span in spans), corpus="ried")
                for n, spans in enumerate(rows)
            ]
            write_manifest(tmp_path / f"exp/data/{split}.jsonl", utterances)
        return harkje(*command)

    return run


@pytest.fixture
def output(tmp_path):
    return lambda name: (tmp_path / "exp/text" / name).read_text().splitlines()


def test_transcripts_alone_suffice_and_a_stated_language_wins(stage, output):
    train = [[("Wy hawwe it jild net.", "fy")], [("Wij hebben het geld niet.", "nl")]]
    dev = [[("Wij 2", "fy"), ("jild 2", "nl")], [("Wij hebben", "nl"), ("het geld", "")], [("Wy hawwe 3 net", "")]]
    assert stage(train, dev).status == 0
    assert output("transcripts/dev.txt") == [
        "dev0 wij-fy twa-fy jild-nl twee-nl",
        "dev1 wij-nl hebben-nl het-nl geld-nl",
        "dev2 wy-fy hawwe-fy trije-fy net-fy",
    ]
    assert output("sources/train-ried.txt")[0] == "wy-fy hawwe-fy it-fy jild-fy net-fy"


def test_one_language_need_not_be_stated(stage, output):
    assert stage([[("Ja, 2", "")]], languages=["nl"], sources=[{"path": "nl.txt"}], tagger="bayes").status == 0
    assert output("transcripts/train.txt") == ["train0 ja-nl twee-nl"]
    assert len(output("sources/nl-nl.txt")) == 72


def test_sources_are_tagged_and_hold_no_dev_sentence(stage, output, write):
    write("a/stik.txt", "Ja. De FNP wol net. Wy hawwe 2 huzen. Wij hebben 2 huizen. Ik sei it al.")
    write("b/stik.md", "Wy wolle net.")
    write("list.txt", "fnp\n")
    sources = [{"path": ["fy.txt", "*/stik.*"], "language": "fy"}, {"path": "nl.txt", "language": "nl"}]
    dev = [[("Ja", "fy")], [("Ik sei it al! Dat is sa.", "fy")]]
    train = [[("ik sei it al", "fy")], [("No", "fy")]]
    assert stage(train, dev, sources=sources, word_lists=[{"path": "list.txt", "language": "fy"}]).status == 0
    assert output("sources/fy-stik.txt") == [
        "ja-fy",
        "de-fy fnp-fy wol-fy net-fy",
        "wy-fy hawwe-fy twa-fy huzen-fy",
        "wij-nl hebben-nl twee-nl huizen-nl",
    ]
    assert output("sources/fy-stik-2.txt") == ["wy-fy wolle-fy net-fy"]
    assert output("sources/train-ried.txt") == ["no-fy"]
    assert output("abbreviations.txt") == ["fnp\t1"]
    restorer_words = "".join(output("readable/vocabulary.json"))
    assert ('"FNP"' in restorer_words, '"sei"' in restorer_words) == (True, False)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"path": "none.txt"}, "none.txt: nothing"),
        ({"path": "en.txt", "language": "en"}, "not in `languages`"),
        ({"path": "tagged.txt"}, "tags already"),
        ({"path": "fy.txt"}, "has a known language"),
    ],
)
def test_a_mistake_in_the_sources_is_named(stage, write, source, message):
    write("tagged.txt", "it-fy hûs-fy")
    outcome = stage([[("ja", "")]], sources=[source])
    assert outcome.status == 2 and message in outcome.err


def test_a_languages_first_pack_runs_the_stage_again(stage, output, write, tmp_path, monkeypatch):
    (tmp_path / "packs").mkdir()
    monkeypatch.setenv("HARKJE_PACKS", str(tmp_path / "packs"))
    arguments = [[("Moin, usw.", "nds")]], (), ["nds"]
    stage(*arguments)
    made = (tmp_path / "exp/text/abbreviations.txt").stat().st_ino
    stage(*arguments)
    assert (tmp_path / "exp/text/abbreviations.txt").stat().st_ino == made
    assert output("transcripts/train.txt") == ["train0 moin-nds usw-nds"]
    write("packs/nds/expansions.tsv", "usw.\tun so wieder\n")
    command = sys.executable, "-m", "harkje", "run", tmp_path, "--stage", "1", "--stop-stage", "1"
    subprocess.run(command, check=True)  # a process reads the packs once
    assert output("transcripts/train.txt") == ["train0 moin-nds un-nds so-nds wieder-nds"]


def test_a_long_sentence_leaks_inside_another_and_a_stock_phrase_does_not():
    held_out = HeldOut(line.split() for line in (LONG, "dank u wel", "it is let"))
    lines = [f"no {LONG} hear", LONG.removesuffix(" praat"), "it is let", "it is let hjoed", *["dank u wel"] * 3]
    assert held_out.leaks([tuple(line.split()) for line in lines]) == {0, 2}


def test_abbreviations_are_the_words_mostly_written_in_capitals():
    capitals = Capitals()
    for sentence in ["BZK, KING en de PvdA's WOZ-waarde", "NIET in GroenLinks", "niet", "ALLES GROOT", "IJs of ijs"]:
        capitals.count(sentence)
    assert capitals.abbreviations() == {"bzk": 1, "king": 1, "pvda": 1, "woz": 1}
