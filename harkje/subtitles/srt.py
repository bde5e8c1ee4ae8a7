"""SubRip subtitles."""

import re
from dataclasses import replace

from harkje.subtitles.cues import make_cues
from harkje.transcript import Transcript

# SubRip has no escapes, and players show `&lt;` as it is. An invisible word joiner breaks up whatever they would obey:
# a tag, an entity, an ASS code such as `\N`, an arrow or a time stamp.
_MARKUP = re.compile(r"<|\\|&(?=#?\w+;)|--(?=>)|\d:(?=\d+:\d+[.,]\d)")
_JOINER = "\u2060"
# Players hide whatever stands between braces, so those become their full-width twins.
_BRACES = str.maketrans("{}", "｛｝")


def as_srt(transcript: Transcript) -> str:
    inert = tuple(replace(word, text=_inert(word.text)) for word in transcript.words)
    return "".join(
        "\n".join([str(number), f"{_stamp(cue.start_ms)} --> {_stamp(cue.end_ms)}", *cue.lines]) + "\n\n"
        for number, cue in enumerate(make_cues(replace(transcript, words=inert)), 1)
    )


def _inert(text: str) -> str:
    printable = re.sub(r"[\x00-\x1f\x7f]", " ", text)
    return _MARKUP.sub(rf"\g<0>{_JOINER}", printable).translate(_BRACES)


def _stamp(milliseconds: int) -> str:
    seconds, milliseconds = divmod(milliseconds, 1000)
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{seconds:02},{milliseconds:03}"
