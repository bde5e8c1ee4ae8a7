import gzip
import unicodedata

import pytest

from harkje.corpora.layouts import detect_format


def test_fame(folder, said):
    lines = ["sp0001f_1988_nijs wy hawwe", "sp0002m_1988_nijs ja", "sp0003f_sûnder hûs-fr huis-nl [eh] <unk>"]
    folder.file("corpus/data/devel/text", "\n".join(lines))
    folder.file("corpus/data/devel/wav.scp", "sp0001f_1988_nijs /vol/makers/1988_nijs.wav")
    for name in "devel/1988_nijs", "train/1988_nijs", "devel/sûnder":
        folder.audio(f"corpus/fame/wav/{name}.wav", 4)
    tiers = {
        "fr/female/sp0001f": [(0.5, 2, "wy hawwe [eh] de [nl begroting [en okay]] [spn]")],
        "nl/male/sp0002m": [(2, 3, "ja [fr hear]")],
        "fa/child/sp0004c": [(3, 4, "merci")],
        "fr/background": [(0, 4, "muzyk")],
    }
    folder.grid("corpus/fame/annot/1988/1988_nijs.TextGrid", tiers)
    corpus = folder.load(detect_format(folder.path), ("fy", "nl"))
    assert said(corpus) == ["wy hawwe eh de/fy | begroting/nl | okay/", "ja/nl | hear/fy", "hûs/fy | huis/nl | eh/"]
    assert [(one.speaker, one.start, one.end, one.audio.parent.name) for one in corpus.split("dev")] == [
        ("sp0001f", 0.5, 2, "devel"),
        ("sp0002m", 2, 3, "devel"),
        ("sp0003f", 0, 4, "devel"),
    ]
    assert (corpus.errors, corpus.warnings, corpus.left_out) == ([], [], {"mainly in 'fr'": 1})


def test_fcmc(folder, said):
    folder.audio(unicodedata.normalize("NFD", "batch/Fryslân ë_007.wav"), 9)
    place = ("20200101_foarbyld 1.wav", "Fryslân ë_007.wav")
    folder.table(
        "batch/labels.txt",
        (*place, "FRL", "3.20", "7.85", "ik stel $$ foar [eh] om it [nl:: plan] [++: hamer]"),
        (*place, "NL", "0", "3", "dat [frl-nl: kin net"),
        (*place, "NL", "8", "9", "[--: ruis]"),
        (*place, "NL", "8"),
        (place[0], "gone.wav", "NL", "0", "1", "ja"),
    )
    corpus = folder.load(detect_format(folder.path))
    assert said(corpus) == ["ik stel foar eh om it/fy | plan/nl", "dat/nl | kin net/fy"]
    first = corpus.entries[0].utterance
    assert (first.meeting, first.language, first.start, first.duration) == ("20200101_foarbyld 1", "fy", 3.2, 4.65)
    assert [problem.split("labels.txt:")[1][:12] for problem in corpus.warnings + corpus.errors] == [
        "2: '[frl-nl'",
        "4: too few c",
        "5: found no ",
    ]


@pytest.fixture
def cgn(folder):
    tiers = {
        "N01001": [(0, 1, "ggg dat is één weekend*v xxx. ge*a gewoon*z."), (1, 2, "Xxx.")],
        "UNKNOWN": [(0.5, 1.5, "ja.")],
        "BACKGROUND": [(0, 2, "deur.")],
        "COMMENT": [(0, 2, "ruis.")],
    }
    for name, rate in ("comp-a/nl/fn000001", 16000), ("comp-c/vl/fv000002", 8000):
        folder.audio(f"data/audio/wav/{name}.wav", rate=rate, channels=2)
        plain = folder.grid(f"data/annot/text/ort/{name}.ort", tiers, "short_textgrid")
        text = '"TextGrid"'.join(['File type = "ooTextFile short"\n', plain.read_text().split('"TextGrid"')[1]])
        folder.file(f"data/annot/text/ort/{name}.ort.gz", gzip.compress(text.encode("iso-8859-1")))
    return folder


def test_cgn(cgn, said):
    corpus = cgn.load(detect_format(cgn.path), exclude="comp-c/*")
    assert said(corpus) == ["dat is één/nl | weekend/ | ge gewoon./nl", "ja./nl"]
    assert [(one.speaker, one.meeting) for one in corpus.split("")] == [("N01001", "fn000001"), ("", "fn000001")]
    assert len(cgn.load("cgn").entries) == 4


def test_a_cut_off_archive_costs_only_itself(cgn):
    archive = cgn.path / "data/annot/text/ort/comp-a/nl/fn000001.ort.gz"
    archive.write_bytes(archive.read_bytes()[:60])
    corpus = cgn.load("cgn")
    assert len(corpus.entries) == 2
    assert corpus.errors == [f"{archive}: the archive is damaged or cut off; copy it again"]
