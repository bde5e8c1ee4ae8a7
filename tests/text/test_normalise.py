import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from num2words import num2words

from harkje.errors import HarkjeError
from harkje.text.folding import fold
from harkje.text.normalise import normalise, plain_words
from harkje.text.numbers import cardinal, ordinal

WRITING = st.lists(
    st.sampled_from([*"0123456789.,:-/ €%'’½²", " uur", "art. ", "e", "m2", "hûs", " mln", "IV", "-jarig", "000", " "])
).map("".join)


def said(text, language):
    return " ".join(normalise(text, language))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("Zo'n", ["zo'n"]),
        ("dy’t yn ’e", ["dy't", "yn", "'e"]),
        ("'s-Hertogenbosch, ’s avonds", ["'s-hertogenbosch", "'s", "avonds"]),
        ("‘oma’s’", ["oma's"]),
        ("'En doe', sei er", ["en", "doe", "sei", "er"]),
        ("sosjaal-ekonomysk", ["sosjaal-ekonomysk"]),
        ("voor- en nadelen - ja", ["voor", "en", "nadelen", "ja"]),
        (unicodedata.normalize("NFD", "HÛS à Š"), ["hûs", "à", "š"]),
        ("ﬁets be\xadleid¹ niet\u2011westers", ["fiets", "beleid", "niet-westers"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
@pytest.mark.parametrize("language", ["fy", "nl", "xx"])
def test_words_stay_whole_and_have_one_spelling(written, words, language):
    assert normalise(written, language) == words


@pytest.mark.parametrize(
    ("written", "dutch", "frisian"),
    [
        ("€ 1.250.000,-", "een miljoen tweehonderdvijftigduizend euro", "ien miljoen twahûndertfyftichtûzen euro"),
        ("€2,50", "twee euro vijftig", "twa euro fyftich"),
        ("€ 0,05", "vijf cent", "fiif sint"),
        ("EUR 3,5 mln", "drie komma vijf miljoen euro", "trije komma fiif miljoen euro"),
        ("25,- euro", "vijfentwintig euro", "fiifentweintich euro"),
        ("3,5%", "drie komma vijf procent", "trije komma fiif prosint"),
        ("0,03 %", "nul komma nul drie procent", "nul komma nul trije prosint"),
        ("10%-20%", "tien tot twintig procent", "tsien oant tweintich prosint"),
        ("art. 5a", "artikel vijf a", "artikel fiif a"),
        ("Artikel 5e", "artikel vijf e", "artikel fiif e"),
        ("artikel 7m", "artikel zeven m", "artikel sân m"),
        ("foto's 5", "foto's vijf", "foto's fiif"),
        ("artikel 2:25", "artikel twee vijfentwintig", "artikel twa fiifentweintich"),
        ("artikel 3.10", "artikel drie punt tien", "artikel trije punt tsien"),
        ("artikel XIV", "artikel veertien", "artikel fjirtjin"),
        ("om 19.05", "om negentien uur vijf", "om njoggentjin oere fiif"),
        ("09:00-12:30", "negen uur tot twaalf uur dertig", "njoggen oere oant tolve oere tritich"),
        ("2e 23ste", "tweede drieëntwintigste", "twadde trijentweintichste"),
        ("2025", "tweeduizend vijfentwintig", "twatûzen fiifentweintich"),
        ("1985", "negentienhonderdvijfentachtig", "njoggentjinhûndertfiifentachtich"),
        ("3-5-2001", "drie mei tweeduizend één", "trije maaie twatûzen ien"),
        ("2001-05-03", "drie mei tweeduizend één", "trije maaie twatûzen ien"),
        ("1 okt. 2000", "één oktober tweeduizend", "ien oktober twatûzen"),
        ("8–10", "acht tot tien", "acht oant tsien"),
        ("10 000", "tienduizend", "tsientûzen"),
        ("-4 °C", "min vier graden", "min fjouwer graden"),
        ("50 m²", "vijftig vierkante meter", "fyftich fjouwerkante meter"),
        ("2½", "twee en een half", "twa en in heal"),
        ("06-12345", "nul zes één twee drie vier vijf", "nul seis ien twa trije fjouwer fiif"),
        ("D66", "d zesenzestig", "d seisensechstich"),
        ("(o.a. dhr. Bos)", "onder andere de heer bos", "ûnder oare de hear bos"),
        ("B&W, Bos B.V.", "b en w bos b v", "b en w bos b v"),
        ("www.ried.frl.", "www punt ried punt frl", "www punt ried punt frl"),
    ],
)
def test_figures_are_said_in_the_sentences_language(written, dutch, frisian):
    assert (said(written, "nl"), said(written, "fy")) == (dutch, frisian)


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("nl", "om 19.30 uur.", "om negentien uur dertig"),
        ("nl", "van 9.00 tot 17.00 uur", "van negen uur tot zeventien uur"),
        ("nl", "om 2.50 m", "om twee punt vijftig meter"),
        ("nl", "16- en 17-jarigen", "zestien en zeventienjarigen"),
        ("nl", "€ 5 per m2", "vijf euro per vierkante meter"),
        ("nl", "Dag Max.", "dag max"),
        ("fy", "19.30 oere", "njoggentjin oere tritich"),
        ("fy", "16- en 17-jierrigen", "sechstjin en santjinjierrigen"),
        ("en", "$1,250.50 or £1", "one thousand two hundred and fifty dollars fifty or one pound"),
        ("en", "March 3, 1985", "march third nineteen eighty five"),
        ("en", "the 1990s at 7:05", "the nineteen nineties at seven oh five"),
        ("en", "I like art.", "i like art"),
        ("de", "21", "einundzwanzig"),
        ("frr", "21 o.a.", "21 o a"),
    ],
)
def test_readings_of_one_language(language, written, spoken):
    assert said(written, language) == spoken


@pytest.mark.parametrize(
    ("number", "as_cardinal", "as_ordinal"),
    [
        (0, "nul", "nulde"),
        (10, "tsien", "tsiende"),
        (43, "trijenfjirtich", "trijenfjirtichste"),
        (106, "hûndertseis", "hûndertsechsde"),
        (1001, "tûzen ien", "tûzen earste"),
        (4500, "fiifenfjirtichhûndert", "fiifenfjirtichhûndertste"),
        (4512, "fjouwertûzen fiifhûnderttolve", "fjouwertûzen fiifhûnderttolfde"),
        (10**6, "ien miljoen", "miljoenste"),
    ],
)
def test_frisian_numbers(number, as_cardinal, as_ordinal):
    assert (cardinal(number, "fy"), ordinal(number, "fy")) == (as_cardinal, as_ordinal)


def test_no_two_frisian_numbers_sound_alike():
    assert len({cardinal(number, "fy") for number in range(12_000)}) == 12_000


@given(st.integers(2100, 10**14))
def test_dutch_numbers_differ_from_num2words_in_spelling_only(number):
    def letters(words):
        return words.replace(" ", "").replace("é", "e")

    assert letters(said(f"{number:,}".replace(",", "."), "nl")) == letters(num2words(number, lang="nl"))


@given(WRITING, st.sampled_from(["fy", "nl", "en"]))
def test_no_digit_is_left(text, language):
    assert not any(map(str.isdigit, said(text, language)))


@given(st.text() | WRITING)
def test_any_text_gives_folded_words_whatever_its_unicode_form(text):
    words = normalise(text, "nl")
    assert all(word.split() == [word] == [fold(word)] for word in words)
    assert normalise(unicodedata.normalize("NFD", text), "nl") == words
    assert plain_words(text) in (None, words)


@pytest.mark.parametrize("unit", ["9", "1.", "1-", "1 000 ", "a.", "a-", "€"])
def test_very_long_runs_are_read(unit):
    assert len(said(unit * 20_000, "nl")) >= 20_000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("numbers.toml", "months = [", "not valid TOML"),
        ("numbers.toml", "moons = []", "no setting 'moons'"),
        ("numbers.toml", "[cardinals]\n1 = '{times}'", "no rule spells 7"),
        ("numbers.toml", "time = '{uur}'", "time"),
        ("expansions.tsv", "ca.\n", "expansions.tsv:1: 'ca.' has no reading"),
    ],
)
def test_a_faulty_pack_is_named(write, monkeypatch, tmp_path, name, content, message):
    language = f"q{abs(hash(content))}"  # packs are read once
    write(f"{language}/{name}", content)
    monkeypatch.setenv("HARKJE_PACKS", str(tmp_path))
    with pytest.raises(HarkjeError, match=message):
        normalise("7 ca.", language)


def test_text_commands_load_neither_torch_nor_scikit_learn():
    modules = "harkje.text.passage, harkje.text.evaluation, harkje.cli.tag, harkje.cli.text"
    script = f"import sys, {modules}; print(sys.modules.keys() & {{'torch', 'sklearn'}})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
