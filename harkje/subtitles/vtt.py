"""WebVTT subtitles, with the speaker of each cue and the language of its words."""

from collections.abc import Sequence
from html import escape

from harkje.subtitles.cues import Cue, stamp
from harkje.subtitles.words import language_runs
from harkje.transcript import Word


def as_vtt(cues: Sequence[Cue]) -> str:
    blocks = ["WEBVTT"]
    for cue in cues:
        text = _span("v", cue.speaker, "\n".join(map(_line, cue.lines)))
        blocks.append(f"{stamp(cue.start_ms)} --> {stamp(cue.end_ms)}\n{text}")
    return "\n\n".join(blocks) + "\n"


def _line(words: Sequence[Word]) -> str:
    return " ".join(_span("lang", language, escape(text, quote=False)) for language, text in language_runs(words))


def _span(name: str, annotation: str, markup: str) -> str:
    if not annotation:
        return markup
    space = " " if annotation.endswith("--") else ""  # or the tag would end in an arrow, which no cue may hold
    return f"<{name} {escape(annotation, quote=False)}{space}>{markup}</{name}>"
