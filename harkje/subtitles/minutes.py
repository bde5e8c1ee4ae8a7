"""A transcript to read, by speaker: as text and as a Word document."""

import io
from itertools import groupby

from harkje.subtitles.cues import stamp
from harkje.subtitles.words import language_runs, paragraphs, shown_words, text_of
from harkje.transcript import Transcript


def as_txt(transcript: Transcript) -> str:
    """A line for each paragraph, which starts with its speaker if that is known."""
    return "".join(
        (f"{words[0].speaker}: " if words[0].speaker else "") + text_of(words) + "\n"
        for words in paragraphs(shown_words(transcript))
    )


def as_docx(transcript: Transcript, title: str) -> bytes:
    """A heading for each turn. Words carry their language, so that the spelling checker uses the right one."""
    import docx
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    document.add_heading("".join(filter(str.isprintable, title)), 0)
    heading = document.styles["Heading 2"].style_id  # python-docx would look it up for each paragraph
    for speaker, turn in groupby(paragraphs(shown_words(transcript)), lambda words: words[0].speaker):
        for index, words in enumerate(turn):
            if not (index and speaker):
                time = stamp(round(1000 * words[0].start)).partition(".")[0]
                document.add_paragraph(f"{speaker} ({time})" if speaker else time)._p.style = heading
            paragraph = document.add_paragraph()
            for place, (language, text) in enumerate(language_runs(words)):
                run = paragraph.add_run(" " * (place > 0) + text)
                if language:
                    run._r.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): language}))
    document.save(content := io.BytesIO())
    return content.getvalue()
