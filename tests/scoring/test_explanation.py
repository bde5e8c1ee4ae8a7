import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.scoring.alignment import align, errors_in
from harkje.scoring.errors import Errors
from harkje.scoring.explanation import explain
from harkje.scoring.likeness import SUPERFICIAL
from harkje.scoring.score import score

# Tables 3 to 6 and 8, and section 3.1.3, of Bentum et al. (2022).
PAPER = {
    "compound": "energiestrategie|energie strategie, fijnstof|fijn stof, wooncomplex|woon complex, "
    "wijkplatform|wijk platform, ambtenaarûndersteuning|ambtenaar ûndersteuning, crisisbeheersing|crisis beheersing",
    "spelling": "aginda|agenda, effekten|effecten, fan|van, inisjatyffoarstel|initiatiefvoorstel, provinsje|provincie, "
    "anslute|oanslute, beantwurde|beäntwurde, dankewol|tankewol, dankewol|tankjewol, ferduorsaming|ferduorsuming, "
    "ynstânsje|instânsje, yn de|yn'e, foardat|foar't, daarvoor|d'rvoor, zo een|zo'n",
    "abbreviation": "BZK|b z k, KING|k i n g",
    "suffix": "besluit|besluiten, denk|denken, fierder|fierders, ferantwurdlik|ferantwurdlike, herinner|herinnerje, "
    "moat|moatte",
}
OTHERS = {
    "compound": "raadsvergadering|raad vergadering, opstellen|op stellen, wijkraadslid|wijk raads lid",
    "spelling": "kommisje|commisje, funksje|functie, direkt|direct, yn 'e|yn de, 't|het",
    "abbreviation": "VVD|vee vee dee, PvdA|pv d a, cda's|c d a's, bijv.|bijvoorbeeld",
    "suffix": "raad|raden, werkt|werken, brief|brieven",
    "other": "wit|wyt, man|maan, dat|dan, wat|'t, is in|isin, wêr|wer, begroting|begraving, vijftien|vijftig, "
    "gebroken|gebreken",
}
CASES = [
    (kind, *case.split("|")) for table in (PAPER, OTHERS) for kind, cases in table.items() for case in cases.split(", ")
]
WORDS = "wijk raad wijkraad fan van b z bz denk denken 'e de"
sentences = st.lists(st.sampled_from(WORDS.split()), max_size=14)


def shares(reference, hypothesis):
    found = explain(align({"a": reference}, {"a": hypothesis}, ())).shares
    return {kind: share for kind, share in found.items() if share.errors}


@pytest.mark.parametrize(("kind", "one", "other"), CASES)
def test_each_example_lands_in_its_class(kind, one, other):
    assert set(shares(f"sa {one} ja", f"sa {other} ja")) == set(shares(other, one)) == {kind}


def test_a_split_is_an_insertion_and_a_join_a_deletion():
    assert shares("it wijkplatform", "it wijk platform") == {"compound": Errors(2, 1, 0, 1)}
    assert shares("de b z k", "de bzk") == {"abbreviation": Errors(4, 1, 2, 0)}


def test_errors_next_to_each_other_are_told_apart():
    found = shares("nije wijkplatform fan besluit", "wijk platform van besluiten eh")
    assert {kind: share.errors for kind, share in found.items() if kind not in SUPERFICIAL} == {"suffix": 1, "other": 2}
    assert sum(share.errors for share in found.values()) == 5


def test_frisian_spelling_does_not_excuse_english():
    english = "it is what the people and the council have said to us " * 10
    assert set(shares(f"{english} fine", f"{english} vine")) == {"other"}
    assert set(shares(f"{english} organise", f"{english} organize")) == {"spelling"}


@given(sentences, sentences)
def test_the_shares_add_up_and_the_steps_hold_every_word(said, heard):
    texts = {"a": " ".join(said)}, {"a": " ".join(heard)}
    counts, alignments = score(*texts, ()).overall.counts, align(*texts, ())
    explanation = explain(alignments)
    total = sum(explanation.shares.values(), Errors())
    assert (
        errors_in(alignments["a"])
        == counts
        == Errors(len(said), total.substitutions, total.deletions, total.insertions)
    )
    steps = explanation.steps["a"]
    assert [[token.word for step in steps for token in step[side]] for side in (0, 1)] == [said, heard]
    true_errors = sum(step.kind in ("suffix", "other") for step in steps)
    assert explanation.shares["suffix"].errors + explanation.shares["other"].errors == true_errors


def test_the_command_gives_the_wer_without_them_and_the_confusions(files, figures, harkje):
    files(ref="a fan it wijkplatform\nb fan hjoed moat it", hyp="a van it wijk platform\nb van hjoed moatte it")
    found = figures("score", "ref", "hyp", "--details")
    assert (found["wer"], found["wer_without_superficial"]) == pytest.approx((500 / 7, 100 / 7), abs=1e-3)
    assert found["confusions"][0] == {"said": "fan", "heard": "van", "class": "spelling", "count": 2}
    assert "the WER is 14.29" in harkje("score", "ref", "hyp", "--details").out
