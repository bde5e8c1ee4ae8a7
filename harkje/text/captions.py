"""The timed blocks of SubRip and WebVTT files."""

import html
import re
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.files import read_lines, read_text

_TIME = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?(?:[.,]\d{1,9})?)"
_TIMES = re.compile(rf"{_TIME} *--> *{_TIME}(?:\s.*)?")
_LOOKS_LIKE_TIMES = re.compile(r"-?\d[\d:.,]* *-+>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}|[\u2060\u200e\u200f]")


class Caption(NamedTuple):
    start: float
    end: float
    lines: list[str]  # with their markup
    line: int  # of the times, in the file


def read_captions(path: Path) -> list[Caption]:
    """Numbers, identifiers, notes and styles are left out, and so is the line that live subtitles scroll up."""
    captions: list[Caption] = []
    block: list[str] = []
    for number, raw in read_lines(path):
        if times := _TIMES.fullmatch(text := raw.strip()):
            if block and block[-1].isdecimal():  # the next caption's number, with no empty line before it
                block.pop()
            block = []
            captions.append(Caption(_seconds(*times.groups()[:3]), _seconds(*times.groups()[3:]), block, number))
        elif _LOOKS_LIKE_TIMES.match(text):
            raise HarkjeError("cannot read these times; write them as 00:00:01,000 --> 00:00:02,000", path, number)
        elif text:
            block.append(text)
        else:
            block = []
    if not captions and (content := read_text(path).strip()) and not content.startswith("WEBVTT"):
        raise HarkjeError("found no subtitle with times such as 00:00:01,000 --> 00:00:02,000; check the file", path)
    last: list[str] = []
    for caption in captions:
        shown = list(map(plain, caption.lines))
        if len(shown) > 1 and shown[:1] == last:
            del caption.lines[0]
        last = shown[-1:]
    return captions


def voices(text: str) -> list[str]:
    """The speakers that WebVTT's `<v Name>` names."""
    return [html.unescape(name).strip() for name in _VOICE.findall(text)]


def plain(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text)).strip()


def _seconds(hours: str | None, minutes: str, seconds: str) -> float:
    return 3600 * int(hours or 0) + 60 * int(minutes) + float(seconds.replace(",", "."))
