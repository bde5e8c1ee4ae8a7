from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lexicon.joins import known_abbreviations
from harkje.lexicon.pairs import Pairs
from harkje.lexicon.variants import read_variants
from harkje.lexicon.writing import NewCompounds, Writer
from harkje.lm.corpus import Corpus
from harkje.tags import split_tag
from harkje.transcript import Word

WRITER = Writer(
    variants={language: read_variants(language) for language in ("fy", "nl")},
    joins={"b z k": "bzk", "bee zet kaa": "bzk", "fijn stof": "fijnstof", "fijnstof norm": "fijnstofnorm"},
    compounds=NewCompounds(languages=("fy", "nl"), lefts={"wijk": 1.0}, rights={"plan": -0.5, "wijk": 0, "is": -3}),
    join_letters=True,
)


def spoken(text):
    tokens = (split_tag(token, ("fy", "nl", "en")) for token in text.split())
    return [Word(word, n, n + 0.9, language or "nl") for n, (word, language) in enumerate(tokens)]


@pytest.mark.parametrize(
    ("recognised", "written"),
    [
        ("aan u b z k", "aan u bzk"),
        ("bee zet kaa", "bzk"),
        ("de x y z en plan a b", "de xyz en plan a b"),
        ("u u u", "u u u"),
        ("fijn stof norm", "fijnstofnorm"),
        ("wijk wijk plan wijk is", "wijk wijkplan wijk is"),
        ("wijk plan-en", "wijk plan"),
        ("d'rvoor zo 'n yn'e-fy dankewol-fy", "daarvoor zo'n yn 'e tankjewol"),
        ("provincie-fy provincie-nl", "provinsje provincie"),
        ("", ""),
    ],
)
def test_writing(recognised, written):
    assert " ".join(word.text for word in WRITER.write(spoken(recognised))) == written


def test_a_compound_spans_its_parts_and_has_its_heads_language(tmp_path):
    WRITER.save(tmp_path)
    words = [Word("wijk", 1.0, 1.3, "nl", 0.5, "A"), Word("plan", 1.4, 2.0, "fy", 0.9, "A")]
    assert Writer.load(tmp_path).write(words) == [Word("wijkplan", 1.0, 2.0, "fy", 0.5, "A")]


@pytest.mark.parametrize("second", [Word("stof", 2.0, 2.5, "nl"), Word("stof", 1.0, 1.5, "nl", speaker="B")])
def test_nothing_is_joined_across_a_pause_or_a_change_of_speaker(second):
    words = [Word("fijn", 0.5, 1.0, "nl"), second]
    assert WRITER.write(words) == words


@given(
    st.lists(
        st.sampled_from(["b", "z", "k", "u", "fijn", "stof", "norm", "wijk", "plan", "yn'e-fy", "zo", "'n"]), min_size=1
    )
)
def test_letters_and_times_are_kept(tokens):
    words = spoken(" ".join(tokens))
    written = WRITER.write(words)
    assert "".join(word.text for word in written) == "".join(word.text for word in words)
    assert (written[0].start, written[-1].end) == (words[0].start, words[-1].end)
    assert all(left.start < left.end <= right.start for left, right in pairwise(written))
    assert Writer().write(words) == words


def test_letter_names_that_are_ordinary_neighbours_stay_apart():
    text = Pairs(Corpus.of([["en", "er", "is", "nr"], ["de", "bzk"]] * 5), ())
    joins = known_abbreviations(text, ["nr", "bzk"], ["nl"])
    assert joins == {"b z k": "bzk", "bee zet kaa": "bzk", "n r": "nr"}


def test_a_users_table_overrules_the_pack(write):
    own = write("own.csv", "Us list\r\nCanonical;Variant\r\nTankewol;tankewol\r\nDankewol;tank’wol\r\n")
    table = read_variants("fy", [own])
    assert "tankewol" not in table
    assert table["tank'wol"] == "tankjewol"
    assert Writer(variants={"fy": table}).canonical("tank'wol-fy") == "tankjewol-fy"


@pytest.mark.parametrize(
    ("text", "message"),
    [("a\tb\nb\tc\nc\tb\n", "circle"), ("a\tb\na\tc\n", ":2: line 1"), ("a\tb\nc\n", ":2: expected a variant")],
)
def test_bad_tables(write, text, message):
    with pytest.raises(HarkjeError, match=message):
        read_variants("xx", [write("own.tsv", text)])


def test_proposals_make_a_table(harkje, write):
    usual = "wy sille oanslute en beäntwurde yn de ried daarvoor de ynstânsje inisjatyf\n" * 3
    text = write("text", usual + "anslute beantwurde yn'e ried d'rvoor instânsje ynstânsjes initiatief")
    lexicon = write("lexicon", "inisjatyf i n i s j a t i f\ninitiatief i n i s j a t i f")
    outcome = harkje("lexicon", "variants", text, "--lang", "fy", "--lexicon", lexicon)
    assert read_variants("xx", [write("table.tsv", outcome.out)]) == {
        "beantwurde": "beäntwurde",
        "d'rvoor": "daarvoor",
        "initiatief": "inisjatyf",
        "yn'e": "yn de",
    }
    standard = write("list", "oanslute\nynstânsje\nyn'e")
    outcome = harkje("lexicon", "variants", text, "--lang", "fy", "--standard", standard)
    assert outcome.out.splitlines()[1:] == ["anslute\toanslute\tone letter\t1", "instânsje\tynstânsje\tone letter\t1"]
