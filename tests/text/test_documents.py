import io
import textwrap

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.text import formats
from harkje.text.documents import read_sentences
from harkje.text.layout import paragraphs_of
from harkje.text.segment import sentences_of

SENTENCES = [
    "De raad van Leeuwarden spreekt vandaag met dhr. J. de Vries over art. 5 van de verordening.",
    "Wij vragen het college om de sociaal-economische gevolgen voor Friesland in kaart te brengen.",
    "Is dat mogelijk?",
    "'s Avonds komen de inwoners van Sneek, Harlingen en Dokkum naar het gemeentehuis.",
]


@pytest.fixture
def sentences(write):
    return lambda content, name="a.txt": [" ".join(each.split()) for each in read_sentences(write(name, content))]


def pdf(*pages):
    """The smallest PDF with these lines of text. PDFium rebuilds the table of objects that it lacks."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for n, lines in enumerate(pages):
        stream = "BT /F 10 Tf 14 TL 50 800 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{font}/Contents {4 + 2 * n} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF"


@given(st.integers(30, 120))
def test_wrapping_at_any_width_is_undone(width):
    text = textwrap.fill(" ".join(SENTENCES * 3), width)
    assert [each for paragraph in paragraphs_of([text]) for each in sentences_of(paragraph)] == SENTENCES * 3


@pytest.mark.parametrize(
    "lines",
    [
        ["de raad vergadert vandaag", "wij gaan naar de", "het is laat"],
        ["wat wil de raad?", "wij gaan naar huis", "het is laat", "is het nodig?", "dat weet ik niet"],
        ["21", "3300333", "3,5%"],
        ["Meer geld voor de Friese dorpen", "Aanpak van de stikstof in Fryslân", "Behoud de bus."],
    ],
)
def test_lines_that_were_not_wrapped_stay_apart(sentences, lines):
    assert sentences("\n".join(lines)) == lines


def test_a_hyphen_at_a_line_end_stays_only_if_it_belongs_to_the_word(sentences):
    text = "Het bestem-\nmingsplan heeft voor-\nen nadelen voor Noord-\nNederland, het niet-\nwesterse zee-\negeltje."
    assert sentences(text) == [
        "Het bestemmingsplan heeft voor- en nadelen voor Noord-Nederland, het niet-westerse zee-egeltje."
    ]


@pytest.mark.parametrize(
    "save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: text.replace(" ", "\xa0")]
)
def test_minutes_lose_page_numbers_labels_and_directions(sentences, save):
    text = (
        "1\n\nDe voorzitter. Ik open de vergadering en geef het woord aan\n2\n\nmevrouw Bos.\n(Applaus)\n"
        "De beraadslaging wordt geopend.\nAnna de Bos (FNP). Voorzitter. Het plan (RIS320934) is te kostbaar1 "
        "(hilariteit) en\n"
        "te laat (vinden wij).\nPagina 3 van 9\nOverwegende dat:\n•\nde weg smal is;\na. het geld op is\n"
        "Zie https://raad.example/a/1 voor meer.\nI n l e i d i n g\nBeleid ........ 4\n"
    )
    assert sentences(save(text)) == [
        "Ik open de vergadering en geef het woord aan mevrouw Bos.",
        "Voorzitter.",
        "Het plan is te kostbaar en te laat (vinden wij).",
        "Overwegende dat:",
        "de weg smal is;",
        "het geld op is",
        "Zie voor meer.",
    ]


@pytest.mark.parametrize(
    "label",
    ["De foarsitter:", "De heer Van der Wal (CDA):", "Wethouder Bos.", "Mefrou De Jong:", "J. Bos:", "SPREKER 2:"],
)
def test_speaker_labels(label):
    assert list(sentences_of(f"{label} Dank u wel.")) == ["Dank u wel."]


@pytest.mark.parametrize(
    "text", ["De voorzitter opent de raad.", "Kortom: het kan niet.", "Mevrouw Bos.", "16 leden zijn voor.", "U en ik."]
)
def test_speech_that_looks_like_a_label_or_a_list_stays(text):
    assert list(sentences_of(text)) == [text]


def test_pdf_loses_running_headers_and_joins_across_pages(sentences):
    pages = [
        [
            "Gemeente Voorbeeld 2025",
            "De raad stelt het nieuwe bestem-",
            "mingsplan vast en vraagt het",
            "Raadsstuk - 1",
        ],
        ["Gemeente Voorbeeld 2025", "college om haast te maken.", "Dat is alles.", "Raadsstuk - 2"],
    ]
    assert sentences(pdf(*pages), "Ried Súdwest.PDF") == [
        "De raad stelt het nieuwe bestemmingsplan vast en vraagt het college om haast te maken.",
        "Dat is alles.",
    ]


def test_docx_has_its_tables_and_accepted_changes_but_no_header(sentences):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Gemeente"
    document.add_heading("It foarstel")
    paragraph = document.add_paragraph("De ried\tbeslút ")
    changes = (
        "<w:ins {0}><w:r><w:t>hjoed.</w:t></w:r></w:ins>",
        "<w:del {0}><w:r><w:delText>no</w:delText></w:r></w:del>",
    )
    for change in changes:
        paragraph._p.append(docx.oxml.parse_xml(change.format(docx.oxml.ns.nsdecls("w"))))
    left, right = document.add_table(1, 2).rows[0].cells
    left.text, right.text = "Nije dyk", "1.200"
    document.save(stream := io.BytesIO())
    assert sentences(stream.getvalue(), "a.docx") == ["It foarstel", "De ried beslút hjoed.", "Nije dyk"]


@pytest.mark.parametrize(("head", "encoding"), [("", "utf-8"), ('<meta charset="iso-8859-1">', "latin-1")])
def test_html_keeps_prose_only(sentences, head, encoding):
    page = f"""<html><head>{head}<title>Ried</title><script>var a</script></head><body><nav>Menu</nav>
        <ul><li><a href="/">Home</a></li></ul><h1>It hûs</h1><p>It <b>h</b>ûs &amp; de <a href="/t">tún</a>
        binne<br>grut<sup>1</sup>.<!-- note --></p><p hidden>Fuort</p><footer>Kontakt</footer>"""
    assert sentences(page.encode(encoding), "a.html") == ["It hûs", "It hûs & de tún binne grut¹."]


def test_nested_menus_go_whole(write):
    items = "- [Regels](#a)\n  - [Wonen](#b)\n    - [Geluid](#c)\n" * 20
    assert list(read_sentences(write("plan.md", f"{items}\nDit is het plan."))) == ["Dit is het plan."]


def test_markdown(sentences):
    text = (
        "---\ntitle: x\n---\n# 1 Inleiding\n\nZie *het* [plan](a.pdf) van\nFriesland.\n\n```\ncode\n```\n- een punt\n"
    )
    assert sentences(text + "\n| Post | 12 |\n|-|-|\n", "a.md") == [
        "Inleiding",
        "Zie het plan van Friesland.",
        "een punt",
        "Post",
    ]


@pytest.mark.parametrize(("name", "head", "mark"), [("a.srt", "", ","), ("a.vtt", "WEBVTT\n\nNOTE net sein\n\n", ".")])
def test_subtitles_run_on_over_cues(sentences, name, head, mark):
    cues = ["JANSMA: Wy <i>wolle</i> nei", "Ljouwert ta. [applaus]", "- Wêrom\n- Dêrom", "<v Bos>No ja", "♪ muzyk ♪"]
    text = "".join(f"{n}\n00:00:0{n}{mark}000 --> 00:00:0{n}{mark}900\n{cue}\n\n" for n, cue in enumerate(cues, 1))
    assert sentences(head + text, name) == ["Wy wolle nei Ljouwert ta.", "Wêrom", "Dêrom", "No ja"]


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.md", "a.srt"])
def test_an_empty_document_has_no_sentences(sentences, name):
    assert sentences("", name) == []


@given(st.text("aB.-:()[ \n\f1•'\xad"))
def test_no_text_breaks_the_cleaning(text):
    for paragraph in paragraphs_of(text.split("\f")):
        assert all(sentence == sentence.strip() != "" for sentence in sentences_of(paragraph))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", "no pdf", "cannot read this PDF"),
        ("a.pdf", pdf([]), "OCR"),
        ("a.docx", "no zip", "cannot read this Word file"),
        ("a.doc", "old", "save it as one of"),
        ("a.txt", "hûs".encode("latin-1"), "not UTF-8"),
        ("a.txt", "huis".encode("utf-16-le"), "not UTF-8"),
        ("a.html", "<div>" * 5000 + "djip", "cannot read all of this page"),
        ("a.txt", "a" * 30_001, "at most"),
    ],
    ids=range(8),
)
def test_an_unreadable_document_is_named(harkje, write, monkeypatch, name, content, message):
    monkeypatch.setattr(formats, "MAX_BYTES", 30_000)
    outcome = harkje("text", write(name, content), "--lang", "fy")
    assert (outcome.status, outcome.out) == (2, "")
    assert name in outcome.err and message in outcome.err


def test_a_folder_is_read_in_order_and_strays_are_reported(harkje, write, tmp_path):
    for name, content in {"b/2.txt": "Twa 2.", "a.md": "Ien.", "~$a.docx": "", "foto.jpg": ""}.items():
        write(f"stikken/{name}", content)
    outcome = harkje("text", tmp_path / "stikken", "--lang", "fy")
    assert outcome.out == "ien\ntwa twa\n"
    assert "foto.jpg" in outcome.err


def test_lines_are_kept_one_for_one(harkje, write, tmp_path):
    assert (
        harkje("text", write("a.txt", "12\n\nJa. Nee\n"), "--lang", "nl", "--lines", "-o", tmp_path / "b").status == 0
    )
    assert (tmp_path / "b").read_text() == "twaalf\n\nja nee\n"


def test_a_document_is_never_overwritten(harkje, write, tmp_path):
    path = write("a.txt", "Ja.")
    for document in (path, tmp_path):
        assert harkje("text", document, "--lang", "nl", "-o", path).status == 2
    assert path.read_text() == "Ja."
