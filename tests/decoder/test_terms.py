import string

import numpy as np
import openpyxl
import pytest

from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.decoder.terms import Term, read_terms
from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units


def text(words):
    return " ".join(word.text for word in words)


@pytest.fixture(scope="module")
def many():
    random = np.random.default_rng(0)
    return list({"".join(random.choice(list(string.ascii_lowercase), random.integers(5, 13))) for _ in range(3500)})


def test_a_term_wins_a_doubtful_word_and_is_written_as_listed(decoder, say):
    heard = say("de raad is tegen wymbritseradeel", doubt={29: ("i", 4)})
    assert text(decoder.decode(heard, 0.02)).endswith("wymbritseradeel")
    words = decoder.with_terms([Term("Wymbritseradiel", language="fy")]).decode(heard, 0.02)
    assert [word.tagged for word in words] == ["de-nl", "raad-nl", "is-nl", "tegen-nl", "Wymbritseradiel-fy"]


@pytest.mark.parametrize("said", ["noard fryslan", "noardfryslan"])
def test_a_hyphenated_term_is_found_in_one_word_or_in_two(decoder, say, said):
    assert text(decoder.with_terms(["Noard-Fryslân"]).decode(say(f"{said} is grut"), 0.02)) == "Noard-Fryslân is grut"


def test_a_term_without_a_language_takes_that_of_its_neighbours(decoder, say):
    biased = decoder.with_terms(["Akkrum"])
    assert [biased.decode(say(f"akkrum {word}"), 0.02)[0].tagged for word in ("hûs", "huis")] == [
        "Akkrum-fy",
        "Akkrum-nl",
    ]


def test_the_weight_says_how_hard_to_push(decoder, say):
    heard = say("harlingen", doubt={3: ("n", 6), 7: ("a", 6), 0: ("m", 6)})
    eager = decoder.with_settings(weights={"unknown": -3, "spelling": 0.7})
    found = [text(eager.with_terms([Term("marningan", weight)]).decode(heard, 0.02)) for weight in (0, 5)]
    assert found == ["harlingen", "marningan"]


def test_a_phrase_has_times_for_its_words_and_counts_only_when_complete(decoder, say):
    biased = decoder.with_terms([Term("De Raad Is Tegen Windmolens", weight=5)])
    whole = biased.decode(say("de raad is tegen windmolens"), 0.02)
    assert text(whole) == "De Raad Is Tegen Windmolens"
    assert [word.start for word in whole] == [0, 0.12, 0.32, 0.44, 0.68]
    for said in ("de raad is tegen", "de raad is tegen het huis"):
        assert text(biased.decode(say(said), 0.02)) == said


def test_terms_work_with_pieces_and_without_a_language_model(say):
    pieces = Units.foreign(["<blank>", "▁de", "▁d", "▁", "e", "n", "a", "g", "▁h", "aa", "h", "d"], 0, None)
    heard = say(["▁de", "n", "▁h", "e", "g", "▁de"], doubt={3: ("aa", 1)}, units=pieces)
    assert text(foreign_decoder(pieces).decode(heard, 0.02)) == "den heg de"
    assert text(foreign_decoder(pieces).with_terms(["Den Haag"]).decode(heard, 0.02)) == "Den Haag de"


@pytest.mark.parametrize("pronunciation", ["snits", "s n i t s", "Snits"])
def test_a_pronunciation_is_words_or_units(decoder, say, pronunciation):
    biased = decoder.with_terms([Term("Sneek", pronunciation=pronunciation)])
    assert text(biased.decode(say("snits is grut"), 0.02)) == "Sneek is grut"


def test_all_of_3500_terms_take_effect_and_leave_other_words_alone(decoder, say, many):
    biased = decoder.with_terms(term.title() for term in many)
    assert text(biased.decode(say(" ".join(many)), 0.02)) == " ".join(many).title()
    said = "de vergadering is geschorst wy hawwe it hûs sjoen"
    assert text(biased.decode(say(said, noise=1, margin=9), 0.02)) == said


def test_a_term_that_cannot_be_pronounced_is_named_and_the_others_work(decoder, say, caplog):
    biased = decoder.with_terms(["北京", "Akkrum", "???"])
    assert [record.getMessage().split("'")[1] for record in caplog.records] == ["北京", "???"]
    assert text(biased.decode(say("akkrum"), 0.02)) == "Akkrum"
    assert text(decoder.with_terms(["北京"]).decode(say("akkrum"), 0.02)) == "akkrum"


def test_a_language_that_the_model_lacks_is_refused(decoder):
    with pytest.raises(HarkjeError, match=r"'Paris'.*'french'.*fy, nl"):
        decoder.with_terms([Term("Paris", language="french")])


@pytest.mark.parametrize(("margin", "frames"), [(7, 1500), (13, 30_000)])
def test_silence_gives_no_words_whatever_the_terms(decoder, units, many, margin, frames):
    logits = np.random.default_rng(0).normal(0, 0.7, (frames, len(units.symbols)))
    logits[:, units.blank] += margin
    silence = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    for each in (decoder, foreign_decoder(units)):
        assert each.with_terms([*many, Term("Leeuwarden", weight=10), "EU"]).decode(silence, 0.02) == []


def test_eu_does_not_rewrite_you(units, say, train_lm):
    lm = train_lm("i think the point you are making\nthank you\nit is what you think")
    biased = foreign_decoder(units, lm).with_terms(["EU", "IT", Term("EU", pronunciation="you")])
    said = "it is the point you are making"
    assert text(biased.decode(say(said, doubt={16: ("e", 1), 17: ("<blk>", 1)}), 0.02)) == said
    assert text(biased.decode(say("the eu is making it"), 0.02)) == "the EU is making it"


def test_a_phone_model_takes_terms_in_its_tagged_phones(say, train_lm):
    phones = Units.of(["h-fy", "u-fy", "s-fy"], "phones")
    decoder = Decoder(phones, Lexicon([Entry("ús-fy", ("u-fy", "s-fy"), "")]), train_lm("ús-fy"), ["fy"])
    biased = decoder.with_terms([Term("Hoes", pronunciation="h u s")])
    assert text(biased.decode(say(["h-fy", "u-fy", "s-fy"], units=phones), 0.02)) == "Hoes"


LISTED = [Term("Súdwest-Fryslân", 2.5, "fy"), Term("Jansen, Piet"), Term("Sneek", pronunciation="snits")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Súdwest-Fryslân\t2.5\tfy\nJansen, Piet\n\nSneek\t\t\tsnits\n"),
        ("nl.csv", "Naam;Taal;Uitspraak;Gewicht\nSúdwest-Fryslân;fy;;2,5\nJansen, Piet;;;\nSneek;;snits;\n"),
        ("a.csv", 'term,weight,language,pronunciation\nSúdwest-Fryslân,2.5,fy,\n"Jansen, Piet"\nSneek,,,snits'),
        (
            "b.csv",
            "\ufeffAgenda 12;;;;\r\nNote;Pronunciation;Term;Language;Weight\r\n;;Súdwest-Fryslân;FY;2,5\r\n;;;;\r\n"
            "alderman;;Jansen, Piet;;\r\n;snits;Sneek;;\r\n",
        ),
    ],
)
def test_lists_are_read_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_terms(tmp_path / name) == LISTED


def test_an_empty_list_is_named(tmp_path, caplog):
    (tmp_path / "terms.csv").write_text("term,weight\n")
    assert read_terms(tmp_path / "terms.csv") == []
    assert "terms.csv holds no terms" in caplog.text


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    rows = [("Term", "Weight", "Language", "Pronunciation"), ("Súdwest-Fryslân", 2.5, "fy"), ("Jansen, Piet",)]
    for row in [*rows, ("Sneek", None, None, "snits")]:
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert read_terms(tmp_path / "terms.xlsx") == LISTED


@pytest.mark.parametrize("last", ["word", "term", "name"])
def test_a_plain_list_may_hold_the_name_of_a_column(tmp_path, last):
    (tmp_path / "terms.txt").write_text(f"Akkrum\nSneek\n{last}\nGrou\n")
    assert [term.text for term in read_terms(tmp_path / "terms.txt")] == ["Akkrum", "Sneek", last, "Grou"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("Grou\tmuch", "weight 'much'"), ("Grou\t-1", "weight"), ("Grou\tnan", "weight"), ("x" * 201, "200")],
)
def test_a_bad_row_is_refused_with_its_line(tmp_path, row, cause):
    (tmp_path / "terms.txt").write_text(f"Akkrum\n{row}\n")
    with pytest.raises(HarkjeError, match=rf"terms\.txt:2: .*{cause}"):
        read_terms(tmp_path / "terms.txt")


def test_odd_spaces_in_a_term_are_plain_ones(tmp_path):
    (tmp_path / "terms.txt").write_text("De\xa0Fryske  Marren\0\n", encoding="utf-8")
    assert [term.text for term in read_terms(tmp_path / "terms.txt")] == ["De Fryske Marren"]


@pytest.mark.parametrize(
    ("content", "terms", "warning"),
    [
        ("Sneek\t8\nGrou\t4,5\nTotaal\t12,5\n", ["Sneek", "Grou"], ":3: skipped"),
        ("term\nSneek\nGrou\nTotal: 2 names\n", ["Sneek", "Grou"], ":4: skipped"),
        ("Sneek\t8\nGrou\t1\ntotaal\t2,5\n", ["Sneek", "Grou", "totaal"], "if it is a total"),
        ("Sneek\ntotaal\n", ["Sneek", "totaal"], ""),
        ("Plakken:\nSneek\n", ["Plakken:", "Sneek"], "if it is a title"),
        ("Plakken\n\nSneek\nGrou\n", ["Plakken", "Sneek", "Grou"], "if it is a title"),
        ("Plakken\nterm\nSneek\n", ["Plakken", "term", "Sneek"], "if it is a title"),
        ("Akkrum\nSneek\t2\nGrou\t2\n", ["Akkrum", "Sneek", "Grou"], "if it is a title"),
        ("Akkrum\n\nSneek\n\nGrou\n", ["Akkrum", "Sneek", "Grou"], ""),
        ("Naam\t2\nGrou\t1\nWoord\t\t\twoort\n", ["Naam", "Grou", "Woord"], ""),
        ("Su\u0301dwest\n", ["S\xfadwest"], ""),
    ],
)
def test_a_title_or_a_total_is_named_and_no_term_is_lost(tmp_path, caplog, content, terms, warning):
    (tmp_path / "terms.txt").write_text(content, encoding="utf-8")
    assert [term.text for term in read_terms(tmp_path / "terms.txt")] == terms
    assert (warning in caplog.text, bool(caplog.text)) == (True, bool(warning))


@pytest.mark.parametrize("row", ["2\tSneek", "Sneek\tfy\t2", "Sneek\tsnits"])
def test_swapped_columns_ask_for_a_header(tmp_path, row):
    (tmp_path / "terms.txt").write_text(row)
    with pytest.raises(HarkjeError, match="add a header"):
        read_terms(tmp_path / "terms.txt")


def test_a_sheet_that_is_not_read_gets_a_warning_unless_it_is_empty(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    later = book.create_sheet()
    for warnings in range(2):
        book.save(tmp_path / "terms.xlsx")
        read_terms(tmp_path / "terms.xlsx")
        assert caplog.text.count("only the first sheet") == warnings
        later.append(["Sneek"])
