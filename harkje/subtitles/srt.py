"""SubRip subtitles."""

import re
from collections.abc import Sequence
from dataclasses import replace

from harkje.subtitles.cues import Cue, stamp
from harkje.subtitles.words import shown_words
from harkje.transcript import Transcript

# SubRip has no escapes, and players show `&lt;` as it is. An invisible word joiner breaks up whatever they would obey:
# a tag, an entity, an ASS code such as `\N`, an arrow or a time stamp.
_MARKUP = re.compile(r"[<\\](?!\u2060)|&(?=#?\w+;)|--(?=>)|\d:(?=\d+:\d+[.,]\d)")
_JOINER = "\u2060"
# Players hide whatever stands between braces, so those become their full-width twins.
_BRACES = str.maketrans("{}", "｛｝")


def as_srt(cues: Sequence[Cue]) -> str:
    blocks = []
    for number, cue in enumerate(cues, 1):
        lines = (" ".join(_inert(word.text) for word in line) for line in cue.lines)
        blocks.append("\n".join([str(number), f"{stamp(cue.start_ms, ',')} --> {stamp(cue.end_ms, ',')}", *lines]))
    return "".join(f"{block}\n\n" for block in blocks)


def with_inert_words(transcript: Transcript) -> Transcript:
    """For use before the lines are made, so that they fit even for a checker that counts joiners."""
    return replace(transcript, words=tuple(replace(word, text=_inert(word.text)) for word in shown_words(transcript)))


def _inert(text: str) -> str:
    return text if text.isalpha() else _MARKUP.sub(rf"\g<0>{_JOINER}", text).translate(_BRACES)
