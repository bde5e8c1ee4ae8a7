import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece import SentencePieceProcessor

from harkje.errors import HarkjeError
from harkje.lexicon import inventory
from harkje.lexicon.inventory import letter_units, piece_units
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units, without_accents

LETTERS = Units.of("abdefghijklmnoprstuvwzû", "letters")


def test_an_accent_that_is_frequent_in_a_small_language_is_kept():
    units = letter_units({("hûs", "fy"): 3, ("dy't", "fy"): 9, ("café", "nl"): 5, ("de-de", "nl"): 9000})
    assert units.symbols == ("<blk>", "|", *"acdefhstyû")


@pytest.mark.parametrize(
    ("word", "spelling"),
    [
        ("hûs", "hûs"),
        (unicodedata.normalize("NFD", "HÛS"), "hûs"),
        ("à", "a"),
        ("Šlok", "slok"),
        ("straße", "strasse"),
        ("taxi", "taksi"),
        ("'s-Hertogenbosch", "shertogenboskh"),
        ("oma’s", "omas"),
        *((word, "") for word in ("123", "a1", "жук", "<s>", "'", "", "a b", "a" * 101)),
    ],
)
def test_spelling(word, spelling):
    assert "".join(LETTERS.symbols_of(word)) == spelling


@given(st.text(st.characters(categories=["L", "N"], max_codepoint=0x45F), min_size=1))
def test_no_letter_is_dropped(word):
    ids = LETTERS.spell(word)
    assert ids is None or len(ids) >= sum(bool(without_accents(letter)) for letter in word)


def test_a_foreign_vocabulary_in_capitals():
    units = Units.foreign(["<pad>", "<s>", "|", "S", "I", "T", "'"], 0, 2)
    assert units.spell("it's") == (4, 5, 6, 3)
    assert units.spell("<s>") is None
    assert units.text([1, 4, 0, 5, 2, 2, 4, 3, 2]) == "it is"


def test_pieces_are_cut_as_sentencepiece_cuts_them(toy_lexicon, monkeypatch, tmp_path):
    models = []
    monkeypatch.setattr(
        inventory, "SentencePieceProcessor", lambda **model: models.append(SentencePieceProcessor(**model)) or models[0]
    )
    piece_units({(word, "nl"): 2 for word in list(toy_lexicon)[:150]}, 60).save(tmp_path)
    units = Units.load(tmp_path)
    assert (len(units.symbols), units.boundary) == (60, None)
    for word in toy_lexicon:
        score = [sum(units.scores[unit] for unit in ids) for ids in (units.spell(word), models[0].encode(word))]
        assert score[0] == pytest.approx(score[1])
        assert units.text(units.spell(word) * 2) == f"{word} {word}"


@pytest.mark.parametrize("damage", [{"blank": 99}, {"format": 2}, {"scores": [1.0]}, {"kind": "words"}])
def test_damaged_units_are_refused(tmp_path, damage):
    LETTERS.save(tmp_path)
    path = tmp_path / "units.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    with pytest.raises(HarkjeError, match=r"units\.json"):
        Units.load(tmp_path)


def test_a_lexicon_survives_its_file(tmp_path, write):
    lexicon = Lexicon.spelled(["hûs-fy", "<s>", "make-up", "hûs-fy"], LETTERS, ["fy"])
    assert lexicon.entries == [Entry("hûs-fy", tuple("hûs"), "spelling"), Entry("make-up", tuple("makeup"), "spelling")]
    lexicon.write(tmp_path / "lexicon.tsv")
    assert Lexicon.read(tmp_path / "lexicon.tsv") == lexicon
    with pytest.raises(HarkjeError, match=r"bad\.tsv:2: expected a word"):
        Lexicon.read(write("bad.tsv", "a\ta\nb\n"))
