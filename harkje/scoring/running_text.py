"""Transcripts of one recording that have no ids: subtitles, and plain text."""

from collections.abc import Sequence
from pathlib import Path

from harkje.corpora.brackets import Markup, parse_brackets
from harkje.corpora.readers.annotation import Annotation
from harkje.files import read_lines
from harkje.scoring.transcripts import Place, Transcripts, with_tag
from harkje.share import pack_languages


def add_cues(path: Path, cues: Sequence[Annotation], transcripts: Transcripts) -> None:
    """Each cue is an utterance. Descriptions of sounds are not words that were said."""
    markup = Markup({code: code for code in pack_languages()}, descriptions=True)
    for cue in cues:
        spans, _ = parse_brackets(cue.text, "", markup)
        text = " ".join(with_tag(span.text, span.language) for span in spans)
        transcripts.add(text, Place(path.stem, cue.start, cue.end), cue.speaker)
        transcripts.languages |= {span.language for span in spans} - {""}
    if not cues:
        transcripts.add("", Place(path.stem))


def add_lines(path: Path, transcripts: Transcripts) -> None:
    """Each line is an utterance, at a time that is not known."""
    lines = [text for _, text in read_lines(path) if text.strip()]
    for text in lines or [""]:
        transcripts.add(text, Place(path.stem) if len(lines) < 2 else Place(path.stem, end=0))
