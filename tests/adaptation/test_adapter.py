from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.adaptation.adapter import Adapter
from harkje.adaptation.findings import Edits, write_list
from harkje.adaptation.mixing import CAUTIOUS, biased, mixture
from harkje.adaptation.papers import Paper
from harkje.adaptation.two_pass import after_first_pass
from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.decoder.terms import Term
from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units
from harkje.lm.arpa import write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import advance

PAPERS = [
    Paper("nl", ["De raad is tegen de overkapping bij Akkrum.", "Het plan van de BZK kost € 25, zegt 北京 tikfaut."]),
    Paper("fy", ["It plan stiet yn it ûndersyk."]),
]


def said(words):
    return " ".join(word.text for word in words)


def test_papers_are_said_and_tagged_sentence_by_sentence(adapter):
    lines = adapter.spoken([Paper("", ["Het plan is 25 jaar oud.", "…", "It hûs stiet yn it doarp."])]).lines
    assert lines[0] == "het-nl plan-nl is-nl vijfentwintig-nl jaar-nl oud-nl"
    assert lines[1:] == ["", "it-fy hûs-fy stiet-fy yn-fy it-fy doarp-fy"]


def test_a_doubtful_word_is_settled_by_the_papers(adapter, hear):
    adapted = adapter.adapt(PAPERS)
    sound = "de raad is tegen de overkApping bij akkrUm"
    assert said(hear(adapter.decoder, sound)) == "de raad is tegen de overkepping bij akkrem"
    assert said(hear(adapted.decoder.with_terms(adapted.terms), sound)) == "de raad is tegen de overkapping bij Akkrum"
    assert [word.tagged for word in hear(adapted.decoder, "it ûndersyk")] == ["it-fy", "ûndersyk-fy"]
    assert "akkrum-nl" not in adapter.decoder.lm.words


def test_the_findings_name_each_kind_and_its_sounds(adapter):
    found = {each.term.text: (each.kind, each.term.language, each.sounds) for each in adapter.adapt(PAPERS).findings}
    assert found["Akkrum"] == ("name", "", "akkrum")
    assert found["ûndersyk"] == ("term", "fy", "ûndersyk")
    assert found["北京"][0] == "rejected"
    assert (found["BZK"][0], found["BZK"][2].startswith("bzk or bee")) == ("abbreviation", True)
    assert found.keys().isdisjoint({"raad", "vijfentwintig"})


def test_an_unedited_list_changes_nothing_and_an_edited_one_all_that_it_says(adapter, tmp_path):
    first, path = adapter.adapt(PAPERS), tmp_path / "terms.tsv"
    write_list(path, first.findings)
    again = adapter.adapt(PAPERS, Edits.of(path))
    assert (set(again.terms), again.decoder.lm.words) == (set(first.terms), first.decoder.lm.words)

    rows = [row for row in path.read_text().splitlines() if not row.startswith(("tikfaut", "BZK"))]
    text = "\n".join([*rows, "Sneek\t2\t\tsnits", "brugwachter\t0"]).replace("overkapping\t0\tnl", "overkapping\t0\tfy")
    (tmp_path / "saved.csv").write_text("\ufeff" + text.replace("\t", ";").replace("0.2", "0,2"), newline="\r\n")
    edited = adapter.adapt(PAPERS, Edits.of(tmp_path / "saved.csv"))
    assert set(edited.terms) == {Term("Akkrum", 0.2), Term("Sneek", 2, "", "snits"), Term("brugwachter", 0)}
    gone = {"tikfaut-nl", "bzk-nl", "overkapping-nl"}
    assert (set(first.decoder.lm.words) ^ set(edited.decoder.lm.words)) == {*gone, "overkapping-fy"}


def test_a_plain_list_adds_to_the_findings_and_standing_terms_stay_as_they_are(adapter, tmp_path):
    (tmp_path / "leden.txt").write_text("AKKRUM\nWytske Postma\n")
    terms = adapter.adapt(PAPERS, Edits.of(tmp_path / "leden.txt")).terms
    assert {term.text for term in terms} == {"AKKRUM", "Wytske Postma", "BZK"}
    assert [term.text for term in adapter.adapt(PAPERS, standing=[Term("akkrum", 3)]).terms] == ["BZK"]


WORDS = st.sampled_from(["de-nl", "raad-nl", "de-fy", "kade-fy", "kadeweg-nl", "k-nl", "zz-fy", "北-nl", "<unk>"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=8), min_size=1, max_size=5))
def test_a_grown_graph_equals_a_new_one_and_the_mixture_sums_to_one(adapter, units, hear, sentences):
    lexicon = Lexicon(adapter.decoder.lexicon.entries + Lexicon.spelled(["kadeweg-nl"], units, ["nl"]).entries)
    decoder = Decoder(units, lexicon, adapter.decoder.lm, ("fy", "nl"))
    lm = mixture(decoder.lm, Corpus.of(sentences), 0.3)
    grown, built = decoder.with_mixture(lm), decoder.with_lm(lm)
    assert sorted(grown.lexicon.entries) == sorted(built.lexicon.entries)
    for name in "nodes", "entrances":
        assert np.array_equal(getattr(grown._graph, name), getattr(built._graph, name))
    assert hear(grown, "de kAdeweg zz") == hear(built, "de kAdeweg zz")
    state = lm.start_state
    for word in lm.ids(sentences[0]):
        assert sum(10 ** advance(lm.tables, state, each)[0] for each in range(len(lm.words))) == pytest.approx(
            1, abs=1e-3
        )
        state = advance(lm.tables, state, word)[1]


def test_kenlm_scores_the_adapted_model_as_we_do(adapter, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    lm, sentence = adapter.adapt(PAPERS).decoder.lm, adapter.spoken(PAPERS[:1]).lines[0] + " it-fy"
    write_arpa(lm, tmp_path / "lm.arpa")
    peer = kenlm.Model(str(tmp_path / "lm.arpa"))
    assert (peer.order, peer.score(sentence)) == (5, pytest.approx(sum(lm.log_probs(sentence.split())), abs=1e-3))


def test_a_phone_model_pronounces_the_new_words():
    units = Units.of(["r", "a", "t", "k", "d", "@"], "merged-phones")
    base = Lexicon([Entry("raad-nl", ("r", "a", "t"), ""), Entry("kade-nl", ("k", "a", "d", "@"), "")])
    lm = estimate(Corpus.of([["raad-nl"]] * 3), 2)
    decoder = Decoder(units, Lexicon(base.entries[:1]), lm, ["nl"], pronouncer=Pronouncer(units, base))
    lexicon = biased(decoder, Corpus.of([["kade-raad-nl", "xyz-nl"]])).lexicon
    assert {entry[:2] for entry in lexicon.entries} == {base.entries[0][:2], ("kade-raad-nl", tuple("kad@rat"))}


def test_a_language_model_in_capitals_gains_no_twins(units):
    lm = estimate(Corpus.of([["THE", "COUNCIL", "MEETS"]]), 2)
    adapted = Adapter(foreign_decoder(units, lm)).adapt([Paper("", ["The council of the town meets in 2025."])])
    assert adapted.decoder.lm.words[3:] == ["THE", "COUNCIL", "MEETS", "of", "town", "in", "twenty", "five"]


def test_a_model_with_no_text_learns_its_languages_from_the_papers(units, hear):
    adapted = Adapter(foreign_decoder(units)).adapt([*PAPERS, Paper("", ["It ûndersyk stiet yn it doarp."])])
    assert (adapted.decoder.languages, adapted.decoder.settings.weights) == (("fy", "nl"), CAUTIOUS)
    assert "doarp-fy" in adapted.decoder.lm.words
    assert said(hear(adapted.decoder, "zomaar iets anders")) == "zomaar iets anders"


@pytest.mark.parametrize(
    ("papers", "weight", "cause"),
    [
        ([Paper("de", ["Der Rat."])], 0, "no language 'de'"),
        ([Paper("", ["de-nl raad-nl"])], 0, "tags already"),
        (PAPERS, 1.0, "between 0 and 1"),
        (PAPERS, float("nan"), "between 0 and 1"),
    ],
)
def test_mistakes_are_named(adapter, papers, weight, cause):
    with pytest.raises(HarkjeError, match=cause):
        adapter.adapt(papers, weight=weight)


def test_a_second_pass_learns_from_sure_words_and_not_from_doubtful_ones(adapter, hear):
    clear = [replace(word, confidence=1) for word in hear(adapter.decoder, "de overkapping is oud")]
    doubtful = [replace(word, confidence=0.5) for word in hear(adapter.decoder, "de overkApping is oud", 10)]
    assert said(doubtful) == "de overkepping is oud"
    second = after_first_pass(adapter.decoder, clear + doubtful)
    assert said(hear(second, "de overkApping is oud")) == "de overkapping is oud"
    assert after_first_pass(adapter.decoder, doubtful) is adapter.decoder
