"""The cues of a TTML file."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from harkje.errors import HarkjeError
from harkje.text.captions import Caption

_CLOCK = re.compile(r"(\d{1,6}):(\d\d):(\d\d(?:\.\d+)?)(?::(\d{2,3}))?")
_OFFSET = re.compile(r"(\d{1,18}(?:\.\d+)?)(h|ms|m|s|f|t)")


def read_ttml(path: Path) -> list[Caption]:
    """A cue for each paragraph. One with no times of its own lasts as long as its spans, or else its `div`."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise HarkjeError(f"this is not well-formed XML; mend it: {error.msg}", path, error.lineno) from None
    if etree.QName(root).localname != "tt":
        raise HarkjeError("this is XML, but not TTML; name a subtitle file", path)
    clock, cues = _Clock(root, path), []
    for paragraph in root.iterfind("{*}body//{*}p"):
        spans = [] if "begin" in paragraph.attrib else paragraph.findall(".//{*}span[@begin]")
        starts, ends = zip(*map(clock.interval, spans or [paragraph]), strict=True)
        lines = [" ".join(line.split()) for line in _text(paragraph).split("\0")]
        cues.append(Caption(min(starts), max(ends), list(filter(None, lines)), paragraph.sourceline))
    return cues


def _text(element: Any) -> str:
    """With a null, which XML cannot hold, for each line break."""
    kind = str(element.tag).rpartition("}")[2]
    if kind not in ("p", "span"):
        return "\0" if kind == "br" else ""
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


class _Clock:
    def __init__(self, root: Any, path: Path) -> None:
        self.path = path
        stated = {etree.QName(name).localname: value for name, value in root.attrib.items()}
        try:
            above, below = map(int, stated.get("frameRateMultiplier", "1 1").split())
            frame = below / above / int(stated.get("frameRate", 30))
            default_tick = frame if "frameRate" in stated else 1
            tick = 1 / int(stated["tickRate"]) if "tickRate" in stated else default_tick
        except (ValueError, ArithmeticError):
            raise HarkjeError(
                "write the frame and tick rates as whole numbers above 0", path, root.sourceline
            ) from None
        self.units = {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": frame, "t": tick}

    def interval(self, element: Any) -> tuple[float, float]:
        """Times count from the start of the parent."""
        start, end = 0.0, None
        for part in (*reversed(list(element.iterancestors())), element):
            if "end" in part.attrib:
                end = start + self._seconds(part, "end")
            if "begin" in part.attrib:
                start += self._seconds(part, "begin")
            if "dur" in part.attrib and "end" not in part.attrib:
                end = start + self._seconds(part, "dur")
        if end is None:
            raise HarkjeError("this subtitle never ends; give it `begin` and `end`", self.path, element.sourceline)
        return round(start, 6), round(end, 6)

    def _seconds(self, element: Any, name: str) -> float:
        text = element.get(name).strip()
        if clock := _CLOCK.fullmatch(text):
            return 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3]) + int(clock[4] or 0) * self.units["f"]
        if offset := _OFFSET.fullmatch(text):
            return float(offset[1]) * self.units[offset[2]]
        raise HarkjeError(f"cannot read the time in `{name}`; write it as 00:00:01.000", self.path, element.sourceline)
