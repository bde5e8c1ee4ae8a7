"""Subtitles as transcripts: what is said in each cue, by whom, and in which language."""

import re
from pathlib import Path

from harkje.corpora.readers.annotation import Annotation
from harkje.text.captions import plain, read_captions, voices
from harkje.text.segment import without_label

_LANGUAGE_TAG = re.compile(r"<lang(?:\.[^\s<>]*)?\s+([a-zA-Z]{2,3})\b[^<>]*>")
_TURN_MARK = re.compile(r"^(?:>>|[-–—](?!\d))\s*")
_SOUND = re.compile(r"\([^()]*\)|♪[^♪]*♪?")


def read_subtitles(path: Path) -> list[Annotation]:
    annotations = []
    for start, end, lines, line in read_captions(path):
        bracketed = (_LANGUAGE_TAG.sub(r"[\1: ", text).replace("</lang>", "]") for text in lines)
        said = " ".join(without_label(_TURN_MARK.sub("", plain(text))) for text in bracketed)
        speakers = set(voices(" ".join(lines)))
        if said := _SOUND.sub(" ", said).strip():
            annotations.append(Annotation("", start, end, said, line, speakers.pop() if len(speakers) == 1 else ""))
    return annotations
