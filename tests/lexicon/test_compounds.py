from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.lexicon.compounds import Splitter

SPLITTER = Splitter(Counter(["raad", "raads", "zaal", "plan", "raadzaal", "straat", "naam", "bord", "zee"]), ["nl"])


def test_split(harkje, write, council_text):
    splits = [
        *("energie+plan", "Wijk+Strategie", "gemeente+raads+overleg", "ambtenaar+ûndersteuning", "auto-+overleg"),
        *("tomaten+strategie", "gemeente", "vergadering", "beleid", "123", "-"),
    ]
    words = [split.replace("+", "") for split in splits]
    outcome = harkje("compounds", "split", write("words", "\r\n".join(words)), "--lang", "nl", "--text", council_text)
    lines = [line.split("\t") for line in outcome.out.splitlines()]
    assert lines == [[word, split] for word, split in zip(words, splits, strict=True)]


def test_three_parts_and_a_language_with_no_pack():
    splitter = Splitter(Counter(["strasse", "namen", "schild", "hof", "tor"]), ["xx"])
    assert splitter.split("strassenamenschild") == ["strasse", "namen", "schild"]


@given(st.lists(st.sampled_from(["raad", "s", "zaal", "-", "Plan", "é", "İ", "'", "zee", "ß"]), max_size=40))
def test_parts_make_up_the_word(pieces):
    parts = SPLITTER.split_written("".join(pieces))
    assert "".join(parts) == "".join(pieces)
    assert all(parts) or not pieces


@pytest.mark.parametrize(
    ("recognised", "written"),
    [
        ("de energie strategie", "de energiestrategie"),
        ("het energie plan is", "het energieplan is"),
        ("beleid plan", "beleidsplan"),
        ("auto overleg", "auto-overleg"),
        ("ambtenaar-nl ûndersteuning-fy", "ambtenaarûndersteuning-fy"),
        *((same, same) for same in ("wijk agenda", "de vergadering plan", "de energie gaat", "plan energie", "")),
    ],
)
def test_join(harkje, write, council_text, recognised, written):
    lines = write("lines", recognised + "\n")
    assert harkje("compounds", "join", lines, "--lang", "nl,fy", "--text", council_text).out == written + "\n"


def test_a_number_joins_only_a_number(harkje, write):
    numbers = [str(100 * hundreds + rest) for hundreds in (2, 3, 4) for rest in (0, 10, 20, 30, 40)]
    compounds = [f"{left}{right}" for left in ("", "wijk", "woon", "auto") for right in ("plan", "")]
    filler = [f"{a} {b}" for a in "abcdefghij" for b in "klmnopqrst"]
    text = write("text", "\n".join(["10", "20", "30", "40", *numbers[:-1], *compounds, *filler]))
    lines = write("lines", "vierhonderd veertig\nvierhonderd plan\n")
    assert harkje("compounds", "join", lines, "--lang", "nl", "--text", text).out.splitlines() == [
        "vierhonderdveertig",
        "vierhonderd plan",
    ]


def test_text_without_words_is_refused(harkje, write):
    outcome = harkje("compounds", "split", write("words", "raadzaal"), "--lang", "nl", "--text", write("text", "\n"))
    assert (outcome.status, "no words" in outcome.err) == (2, True)
