import io
import json
import os
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import av
import docx
import pysubs2
import pytest
from lxml import etree
from ttconv import model
from ttconv.imsc import reader as imsc_reader
from ttconv.srt import reader as srt_reader
from ttconv.vtt import reader as vtt_reader

from harkje import HarkjeError, Transcript, Word
from harkje.subtitles.check import read_cues
from harkje.subtitles.cues import make_cues
from harkje.subtitles.formats import CUE_FORMATS, read_transcript, render, render_cues, write_transcript
from harkje.subtitles.profiles import PROFILES

MEETING = Transcript(
    (
        Word("it", 0.5, 0.7, "fy", 0.9, "Anna", "It"),
        Word("kostet", 0.7, 1.1, "fy", 1, "Anna", "kostet"),
        Word("hûndert", 1.2, 1.6, "nl", 0.5, "Anna", "€ 100."),
        Word("euro", 1.6, 2.0, "nl", 1, "Anna", "", joined=True),
        Word("eh", 3.0, 3.2, "nl", 1, "Anna", ""),
        Word("één", 3725.0, 3725.4, "nl", 0.25, "b", "Één."),
    ),
    3730.0,
)
HOSTILE = ["<script>", "<i>x</i>", "-->", "R&D", "&amp;", "=SUM(A1)", '"--', "00:00:01,000 --> 00:00:02,000"]


def by_ffmpeg(path):
    with av.open(path) as container:
        return [part.dialogue.decode() for packet in container.demux() if packet.size for part in packet.decode()]


def by_ttconv(transcript, kind):
    content = render(transcript, kind).decode()
    if kind == "ttml":
        document = imsc_reader.to_model(ElementTree.parse(io.StringIO(content)))
    else:
        document = {"srt": srt_reader, "vtt": vtt_reader}[kind].to_model(io.StringIO(content))
    return [
        (
            round(float(cue.get_begin()), 3),
            round(float(cue.get_end()), 3),
            "".join(part.get_text() for part in cue.dfs_iterator() if isinstance(part, model.Text)),
        )
        for cue in document.get_body().dfs_iterator()
        if isinstance(cue, model.P)
    ]


def test_srt():
    assert render(MEETING, "srt").decode() == (
        "1\n00:00:00,500 --> 00:00:02,300\nIt kostet € 100.\n\n2\n01:02:05,000 --> 01:02:05,834\nÉén.\n\n"
    )


def test_vtt_has_voices_and_languages():
    assert "<v Anna><lang fy>It kostet</lang> <lang nl>€ 100.</lang></v>\n" in render(MEETING, "vtt").decode()


@pytest.mark.parametrize("kind", ["srt", "vtt", "ttml"])
def test_other_programs_read_the_same_cues(kind, tmp_path):
    expected = [(0.5, 2.3, "It kostet € 100."), (3725, 3725.834, "Één.")]
    write_transcript(MEETING, path := tmp_path / f"a.{kind}")
    assert by_ttconv(MEETING, kind) == expected
    assert [(cue.start, cue.end, *cue.lines) for cue in read_cues(path)] == expected
    if kind != "ttml":  # FFmpeg only writes TTML
        assert by_ffmpeg(path) == [text for _, _, text in expected]


@pytest.mark.skipif("EBU_TT_D_SCHEMA" not in os.environ, reason="set EBU_TT_D_SCHEMA to the EBU's ebutt_d.xsd")
def test_ttml_passes_the_schema(spoken):
    schema = etree.XMLSchema(etree.parse(Path(os.environ["EBU_TT_D_SCHEMA"])))
    odd = spoken(" ".join(HOSTILE), speaker="<\0>", language="no such language")
    for transcript in (MEETING, Transcript((), 1), odd):
        schema.assertValid(etree.fromstring(render(transcript, "ttml")))


def test_ttml_has_ids_and_all_text_in_flat_spans():
    cues = etree.fromstring(render(MEETING, "ttml")).findall(".//{*}p")
    assert len({cue.xpath("string(@xml:id)") for cue in cues}) == 2
    assert not any(cue.xpath("text() | */*") for cue in cues)


@pytest.mark.parametrize("text", [*HOSTILE, r"{\an8}", "{y:i}", r"a\Nb"])
def test_markup_stays_text_in_srt(spoken, text, tmp_path):
    transcript = spoken(f"a {text} b")
    write_transcript(transcript, path := tmp_path / "a.srt")
    (cue,) = pysubs2.load(path)
    browser, pieces = HTMLParser(), []
    browser.handle_data = pieces.append
    browser.feed(path.read_text().split("\n")[2])
    browser.close()
    for shown in (cue.plaintext, *by_ffmpeg(path), "".join(pieces)):
        assert shown.translate(str.maketrans("｛｝", "{}", "\u2060")) == transcript.text


@pytest.mark.parametrize("text", HOSTILE)
def test_markup_stays_text_in_vtt_ttml_and_docx(spoken, text, tmp_path):
    transcript = spoken(f"a {text} b", speaker=text, language=text)
    write_transcript(transcript, tmp_path / "a.vtt")
    assert by_ffmpeg(tmp_path / "a.vtt") == [transcript.text]
    assert render(transcript, "vtt").count(b"-->") == 1
    assert [cue[2] for cue in by_ttconv(transcript, "ttml")] == [transcript.text]
    assert etree.fromstring(render(transcript, "ttml")).findtext(".//{*}name") == text
    document = docx.Document(io.BytesIO(render(transcript, "docx", name=text)))
    assert [paragraph.text for paragraph in document.paragraphs] == [text, f"{text} (00:00:01)", transcript.text]


@pytest.mark.parametrize("kind", ["srt", "vtt", "ttml"])
def test_a_line_break_in_a_word_or_name_starts_no_cue(spoken, kind):
    assert [cue[2] for cue in by_ttconv(spoken("a\n\n2\r\nb\0c", speaker="x\n\ny"), kind)] == ["a 2 b c"]


@pytest.mark.parametrize("kind", CUE_FORMATS)
def test_cues_that_are_made_already_get_the_same_escapes(spoken, kind):
    transcript = spoken(r"<i> a\Nb --> &amp;", language="fy")
    content = render_cues(make_cues(transcript, PROFILES["netflix"]), kind)
    assert re.sub(rb"[\d:.,]{12}", b"", content) == re.sub(rb"[\d:.,]{12}", b"", render(transcript, kind))


def test_an_accent_that_was_typed_apart_is_one_character(spoken):
    assert render(spoken("hu\u0302s", speaker="Rene\u0301"), "txt").decode() == "Ren\u00e9: h\u00fbs\n"


def test_silence_gives_no_text_and_no_cues():
    silence = Transcript((), 600.0)
    assert [render(silence, kind) for kind in ("txt", "srt", "ctm", "vtt")] == [b"", b"", b"", b"WEBVTT\n"]
    assert not re.search(rb"<(p|body)\b", render(silence, "ttml"))


def test_text_is_by_speaker_and_a_pause_splits_no_sentence(spoken):
    assert render(MEETING, "txt").decode() == "Anna: It kostet € 100.\nb: Één.\n"
    assert render(spoken("Dat is sa. No.", {2: 2, 3: 2}), "txt") == b"Dat is sa.\nNo.\n"
    assert render(spoken("dat is sa", {2: 2}), "txt") == b"dat is\nsa\n"


def test_docx_has_a_heading_for_each_turn_and_the_languages():
    _, heading, text, *_ = docx.Document(io.BytesIO(render(MEETING, "docx"))).paragraphs
    assert (heading.text, heading.style.name) == ("Anna (00:00:00)", "Heading 2")
    assert text._p.xpath(".//w:lang/@w:val") == ["fy", "nl"]


def test_docx_is_a_titled_a4_document_that_word_will_check():
    document = docx.Document(io.BytesIO(render(MEETING, "docx", name="Ried " * 60)))
    (page,), properties = document.sections, document.core_properties
    assert (round(page.page_width.mm), round(page.page_height.mm)) == (210, 297)
    assert (properties.title, properties.language) == ("Ried " * 51, "fy")
    assert page.footer.paragraphs[0]._p.xpath("w:fldSimple/@w:instr") == ["PAGE"]
    assert document.settings.element.find("{*}proofState") is None


def test_json_has_both_texts():
    stored = json.loads(render(MEETING, "json"))
    assert (stored["text"], stored["written"]) == ("it kostet hûndert euro eh één", "It kostet € 100. Één.")


def test_json_is_read_back(tmp_path):
    write_transcript(MEETING, tmp_path / "a.json")
    assert read_transcript(tmp_path / "a.json") == MEETING


def test_ctm_has_six_fields_and_is_read_back(tmp_path):
    path = tmp_path / "Ried Súdwest 2.ctm"
    write_transcript(MEETING, path)
    assert path.read_text().splitlines()[2:4] == [
        "Ried_Súdwest_2 1 1.200 0.400 hûndert 0.5000",
        "Ried_Súdwest_2 1 1.600 0.400 euro 1.0000",
    ]
    assert read_transcript(path).words[-1] == Word("één", 3725.0, 3725.4, confidence=0.25)


def test_another_systems_ctm_may_be_unsorted_and_lack_confidences(tmp_path):
    (tmp_path / "a.CTM").write_bytes(b"\xef\xbb\xbf;; note\r\nr A 2 1 b\r\n\r\nr\tA\t0\t1\ta\tNA\tlex\r\n")
    assert read_transcript(tmp_path / "a.CTM") == Transcript((Word("a", 0, 1), Word("b", 2, 3)), 3)


def stored(**word):
    return json.dumps({"format": 1, "duration": 1, "words": [{"text": "a", "start": 0, "end": 1, **word}]})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "[]", "not a transcript"),
        ("a.json", '{"format": 2}', "format 2"),
        ("a.json", stored(start=2), "ends before it starts"),
        ("a.json", stored(end=float("nan")), "words.0.end"),
        ("a.json", stored(confidence=7), "words.0.confidence"),
        ("a.ctm", "r 1 0 1 a\nr 1 1,5 1 b\n", "a.ctm:2"),
        ("a.ctm", "r 1 0 1 a\ns 1 0 1 b\n", "second recording"),
        ("a.srt", "", "only .json and .ctm"),
    ],
)
def test_a_faulty_transcript_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(HarkjeError, match=message):
        read_transcript(tmp_path / name)
