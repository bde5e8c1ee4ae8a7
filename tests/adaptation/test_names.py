import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.adaptation.findings import Edits
from harkje.adaptation.hotwords import hotwords
from harkje.adaptation.names import Names
from harkje.adaptation.papers import Paper, read_papers
from harkje.decoder.terms import Term

CASES = dict.fromkeys(["de", "het", "raad", "bos", "als", "sociaal", "domein", "wij", "van", "en"], (0, 50))
CASES |= {"jan": (9, 0), "amsterdam": (9, 0), "prinses": (0, 1)}


def names(*sentences):
    return set(Names([Paper("", list(sentences))], CASES, lambda word: word not in CASES).found())


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["Wij spraken Sjoukje van der Wal en Amsterdam."], {"Sjoukje van der Wal", "Sjoukje", "Wal"}),
        (["Woningbouwplannen zijn er.", "Motie: Geen vaart."], set()),
        (["Isabel Bos (FNP)"], {"Isabel Bos", "Isabel", "FNP"}),
        (["Jan de Vries, voorzitter"], {"Jan de Vries", "Vries"}),
        (["Hoekstra"], {"Hoekstra"}),
        (["GroenLinks en de PvdA/ChristenUnie willen iBabs."], {"GroenLinks", "PvdA", "ChristenUnie", "iBabs"}),
        (["Wij gaan naar ’s-Hertogenbosch, Súdwest-Fryslân."], {"'s-Hertogenbosch", "Súdwest-Fryslân"}),
        (["Wij steunen D66 op K6.", "Wij en D66."], {"D66"}),
        (["BESLUIT VAN DE RAAD", "Wij gaan ALS de Raad wil, aldus dhr. J. Bos."], set()),
        (["Het Sociaal Domein en het Sociaal Domein."] + ["Het sociaal domein."] * 3, set()),
        (["Aan de Prinses Beatrixlaan."] * 5, {"Prinses Beatrixlaan", "Beatrixlaan"}),
    ],
)
def test_names_are_told_from_other_capitals(sentences, expected):
    assert names(*sentences) == expected


def test_a_speaker_label_gives_its_name(tmp_path):
    (tmp_path / "notulen.txt").write_text("Mevrouw Klokkenburg (SGP): Dat is zo.\n", encoding="utf-8")
    assert {"Klokkenburg", "SGP"} <= set(hotwords(read_papers(tmp_path), Edits()))


def test_documents_that_cannot_be_used_are_reported_once_and_the_rest_read_once(tmp_path):
    for name, text in {"motie.txt": "De raad.", "leeg.txt": "", "scan.pdf": "no PDF"}.items():
        (tmp_path / name).write_text(text)
    skipped = []
    papers = read_papers(sorted(tmp_path.iterdir()), on_skip=lambda path, _: skipped.append(path.name))
    assert ([paper.sentences for paper in papers], skipped) == ([["De raad."]], ["leeg.txt", "scan.pdf"])
    (tmp_path / "motie.txt").unlink()
    assert read_papers(papers) == papers


def test_hotwords_are_the_users_and_then_the_commonest():
    papers = [Paper("", ["In Sneek en in Akkrum.", "Naar Akkrum of Grou."])]
    assert hotwords(papers, Edits([Term("GROU")]), most=1) == ["GROU", "Akkrum"]
    assert hotwords(papers, Edits([Term("Grou")], is_complete=True)) == ["Grou"]


@given(st.lists(st.lists(st.sampled_from([*"(/:,'’-1É.", " ", " ", " ", "Wal", "van", "ABC", "huis"]), min_size=1)))
def test_every_name_stands_in_the_text(lines):
    sentences = ["".join(pieces) for pieces in lines]
    text = " ".join(" ".join(sentences).replace("’", "'").split())
    assert all(name in text and name != name.lower() for name in names(*sentences))
