"""A transcript to read, by speaker: as text and as a Word document."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from harkje.subtitles.cues import stamp
from harkje.subtitles.words import language_runs, main_language, paragraphs, shown_words, text_of
from harkje.transcript import Transcript, Word

A4 = (210, 297)  # millimetres
MARGIN = 25
MAX_PROPERTY = 255  # characters


def as_txt(transcript: Transcript) -> str:
    """A line for each paragraph, which starts with its speaker if that is known."""
    return "".join(
        (f"{words[0].speaker}: " if words[0].speaker else "") + text_of(words) + "\n"
        for words in paragraphs(shown_words(transcript))
    )


def as_docx(transcript: Transcript, title: str) -> bytes:
    """A heading for each turn, or for each paragraph if the speaker is not known."""
    shown = shown_words(transcript)
    document = _blank_document("".join(filter(str.isprintable, title)), main_language(shown))
    heading = document.styles["Heading 2"].style_id  # python-docx would look it up for each paragraph
    end = document.add_paragraph()  # each call searches the whole body, so the others are put before this one
    for speaker, turn in groupby(paragraphs(shown), lambda words: words[0].speaker):
        for index, words in enumerate(turn):
            if index == 0 or not speaker:
                time = stamp(round(1000 * words[0].start)).partition(".")[0]
                end.insert_paragraph_before(f"{speaker} ({time})" if speaker else time)._p.style = heading
            _add_words(end.insert_paragraph_before(), words)
    document.element.body.remove(end._p)
    document.save(content := io.BytesIO())
    return content.getvalue()


def _blank_document(title: str, language: str) -> Any:
    """With numbered A4 pages. The template of python-docx is an American letter of 2013."""
    import docx
    from docx.shared import Mm

    document = docx.Document()
    properties, (page,) = document.core_properties, document.sections
    properties.title, properties.language = title[:MAX_PROPERTY], language[:MAX_PROPERTY]
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    page.page_width, page.page_height = map(Mm, A4)
    page.left_margin = page.right_margin = Mm(MARGIN)
    footer, page_number = page.footer.paragraphs[0], _element("w:fldSimple", "w:instr", "PAGE")
    page_number.append(footer.add_run("1")._r)
    footer._p.append(page_number)
    # The template says that its spelling has been checked and is clean.
    for checked in document.settings.element.findall("{*}proofState"):
        document.settings.element.remove(checked)
    document.add_heading(title, 0)
    return document


def _add_words(paragraph: Any, words: Sequence[Word]) -> None:
    """Words carry their language, so that the spelling checker uses the right one."""
    for place, (language, text) in enumerate(language_runs(words)):
        run = paragraph.add_run(f" {text}" if place else text)
        if language:
            run._r.get_or_add_rPr().append(_element("w:lang", "w:val", language))


def _element(name: str, attribute: str, value: str) -> Any:
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    return OxmlElement(name, {qn(attribute): value})
