"""SubRip subtitles."""

import re
from dataclasses import replace

from harkje.subtitles.cues import make_cues, stamp
from harkje.subtitles.profiles import Profile
from harkje.subtitles.words import shown_words, text_of
from harkje.transcript import Transcript

# SubRip has no escapes, and players show `&lt;` as it is. An invisible word joiner breaks up whatever they would obey:
# a tag, an entity, an ASS code such as `\N`, an arrow or a time stamp.
_MARKUP = re.compile(r"<|\\|&(?=#?\w+;)|--(?=>)|\d:(?=\d+:\d+[.,]\d)")
_JOINER = "\u2060"
# Players hide whatever stands between braces, so those become their full-width twins.
_BRACES = str.maketrans("{}", "｛｝")


def as_srt(transcript: Transcript, profile: Profile) -> str:
    # Before the lines are made, so that they fit even for a checker that counts joiners.
    inert = tuple(replace(word, text=_inert(word.text)) for word in shown_words(transcript))
    return "".join(
        "\n".join([str(number), f"{stamp(cue.start_ms, ',')} --> {stamp(cue.end_ms, ',')}", *map(text_of, cue.lines)])
        + "\n\n"
        for number, cue in enumerate(make_cues(replace(transcript, words=inert), profile), 1)
    )


def _inert(text: str) -> str:
    return text if text.isalpha() else _MARKUP.sub(rf"\g<0>{_JOINER}", text).translate(_BRACES)
