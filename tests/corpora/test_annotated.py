import pympi
import pysubs2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harkje.corpora.readers.elan import read_elan
from harkje.corpora.readers.textgrid import read_textgrid
from harkje.errors import HarkjeError
from harkje.text.captions import read_captions

SRT = "1\n00:00:00,500 --> 00:00:01,000\n{}\n"
FORMS = st.sampled_from(["long_textgrid", "short_textgrid"])
reusing_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@reusing_folder
@given(st.text('aû"!=1 [\n', min_size=1).map(str.strip).filter(bool), FORMS, st.sampled_from(["utf-8-sig", "utf-16"]))
def test_a_textgrid_from_praatio_comes_back(folder, text, form, encoding):
    path = folder.grid("a.TextGrid", {"Jan 2": [(0.25, 1.5, text), (2, 3, "ja")]}, form)
    path.write_text(path.read_text(), encoding)
    first, second = read_textgrid(path)
    assert (first[:4], second[:4]) == (("Jan 2", 0.25, 1.5, text), ("Jan 2", 2, 3, "ja"))
    assert '"ja"' in path.read_text(encoding).split("\n")[second.line - 1]


@reusing_folder
@given(st.floats(0, 0.97), FORMS)
def test_a_cut_off_textgrid_is_refused(folder, share, form):
    path = folder.grid("a.TextGrid", {"Jan": [(0, 1, "ja"), (2, 3, "nee")]}, form)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(HarkjeError, match="not a whole TextGrid"):
        read_textgrid(path)


def test_tiers_name_speakers_and_languages(folder, said):
    folder.audio("test/raad.flac", 4)
    names = ["Jan en Piet", "Els (nl)", "comments", "Jan - phones"]
    folder.grid("test/raad.TextGrid", {name: [(at, at + 1, "ja [fy: hear]")] for at, name in enumerate(names)})
    corpus = folder.load("annotated", ("fy", "nl", "en"), language="fy")
    assert said(corpus) == ["ja hear/fy", "ja/nl | hear/fy"]
    assert [one.speaker for one in corpus.split("test")] == ["Jan en Piet", "Els"]
    assert corpus.left_out == {"on the tier 'comments'": 1, "on the tier 'Jan - phones'": 1}
    assert [one.start for one in folder.load("annotated", tiers="comm*").split("test")] == [2]


@pytest.fixture
def eaf(folder):
    folder.audio("media/opname 1.wav", 4)
    document = pympi.Eaf()
    document.add_linked_file("file:///C:/data/opname%201.wav", mimetype="audio/x-wav", time_origin=1000)
    document.add_linguistic_type("about", "Symbolic_Association", timealignable=False)
    document.add_tier("A", part="Sjoukje")
    document.add_tier("vertaling", "about", parent="A")
    document.add_annotation("A", 500, 1500, "it <hûs> & [nl: tuin]")
    document.add_ref_annotation("vertaling", "A", 700, "het huis")
    document.to_file(str(folder.path / "raad.eaf"))
    return folder.path / "raad.eaf"


def test_elan_from_pympi(folder, eaf, said):
    corpus = folder.load("annotated", ("fy", "nl"), language="fy")
    assert said(corpus) == ["it <hûs> &/fy | tuin/nl"]
    ((utterance, _, place),) = corpus.entries
    assert (utterance.speaker, utterance.start, utterance.end) == ("Sjoukje", 1.5, 2.5)
    assert "ALIGNABLE_ANNOTATION" in eaf.read_text().split("\n")[place.line - 1]
    (child,) = folder.load("annotated", tiers="vertaling").split("")
    assert (child.text, child.start, child.end) == ("het huis", 1.5, 2.5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("<ANNOTATION_DOCUMENT", '<!DOCTYPE a [<!ENTITY e "e">]><ANNOTATION_DOCUMENT', "declares a DTD"),
        ("</ANNOTATION_DOCUMENT>", "", r"eaf:\d+: the XML is damaged"),
        ("ANNOTATION_DOCUMENT", "html", "not an ELAN file"),
        ('"500"', '"soon"', "whole number"),
    ],
)
def test_a_bad_elan_file_is_refused(eaf, old, new, message):
    eaf.write_text(eaf.read_text().replace(old, new))
    with pytest.raises(HarkjeError, match=message):
        read_elan(eaf)


def test_an_unaligned_annotation_is_an_error(folder, eaf):
    eaf.write_text(eaf.read_text().replace('TIME_VALUE="500"', ""))
    assert "has no times" in folder.load("annotated").errors[0]


def test_webvtt_gives_voices_and_languages(folder, said):
    folder.audio("raad.wav", 5)
    blocks = [
        "\ufeffWEBVTT",
        "NOTE net sein",
        "first\n00:00.500 --> 00:01.000 align:start\n<v.loud Jan &amp; co>It <lang nl-NL>plan\n<i>A</i></lang> &lt;3",
        "00:01.000 --> 00:02.000\n- (gelach) Ja.\n- Nee.",
        "00:02.000 --> 00:03.000\n- Nee.\nWier net.",
        "00:03.000 --> 00:04.000\n♪ muzyk ♪",
    ]
    folder.file("raad.fy.vtt", "\n\n".join(blocks).replace("\n", "\r\n"))
    corpus = folder.load("annotated", ("fy", "nl"))
    assert said(corpus) == ["It/fy | plan A/nl | <3/fy", "Ja. Nee./fy", "Wier net./fy"]
    assert [(one.speaker, place.line) for one, _, place in corpus.entries] == [("Jan & co", 6), ("", 10), ("", 14)]


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_captions_agree_with_pysubs2(tmp_path, suffix):
    subtitles = pysubs2.SSAFile()
    for start, text in (5, r"ien\Ntwa"), (61_250, "2025"), (4 * 3_600_000, "trije"):
        subtitles.append(pysubs2.SSAEvent(start, start + 999, text=text))
    subtitles.save(path := tmp_path / f"a.{suffix}")
    assert [(round(1000 * start), round(1000 * end), lines) for start, end, lines, _ in read_captions(path)] == [
        (event.start, event.end, event.plaintext.split("\n")) for event in subtitles
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SRT.format("ja") + "\n2\n00:00:01,000 -> 00:0", "srt:6: cannot read these times"),
        ("just words\n\n", "no subtitle"),
    ],
)
def test_damaged_subtitles_are_refused(folder, content, message):
    with pytest.raises(HarkjeError, match=message):
        read_captions(folder.file("a.srt", content))


def test_a_recording_is_read_once_and_never_from_a_guessed_translation(folder, said):
    folder.audio("raad.wav")
    folder.audio("raad.mp3")
    folder.file("raad.fy.srt", SRT.format("hûs"))
    folder.file("raad.nl.srt", SRT.format("huis"))
    assert "is a translation" in folder.load("annotated").errors[0]
    folder.audio("other.wav")
    corpus = folder.load("annotated", language="nl")
    assert said(corpus) == ["huis/nl"]
    assert list(corpus.audio) == [folder.path / "raad.wav"]
    assert ["raad.nl.srt is read" in corpus.warnings[0], "other.wav: this recording has no" in corpus.warnings[1]] == [
        True,
        True,
    ]
