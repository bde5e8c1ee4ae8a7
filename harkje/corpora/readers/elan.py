"""ELAN annotation files (EAF)."""

import math
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder

from defusedxml import DefusedXmlException, ElementTree

from harkje.corpora.readers.annotation import Annotation
from harkje.errors import HarkjeError
from harkje.files import NOT_UTF8

MAX_REFERENCE_DEPTH = 50


def read_elan(path: Path) -> tuple[list[Annotation], str]:
    """The annotations that have text, and the name of the linked recording. An unaligned time is NaN."""
    root, lines = _parse(path)
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    linked = {} if media is None else media.attrib
    try:
        origin = int(linked.get("TIME_ORIGIN", 0))
        times = {
            slot.get("TIME_SLOT_ID"): (int(value) + origin) / 1000
            for slot in root.iterfind("TIME_ORDER/TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
    except (ValueError, OverflowError):
        raise HarkjeError("a time is not a whole number of milliseconds; save the file from ELAN", path) from None
    by_id = {element.get("ANNOTATION_ID"): element for element in root.iterfind("TIER/ANNOTATION/*")}
    annotations = []
    for tier in root.iterfind("TIER"):
        for element in tier.iterfind("ANNOTATION/*"):
            if not (text := element.findtext("ANNOTATION_VALUE", "").strip()):
                continue
            timed = _timed_ancestor(element, by_id)
            start, end = (times.get(timed.get(slot), math.nan) for slot in ("TIME_SLOT_REF1", "TIME_SLOT_REF2"))
            annotations.append(
                Annotation(
                    tier=tier.get("TIER_ID", ""),
                    start=start,
                    end=end,
                    text=text,
                    line=lines[element],
                    speaker=tier.get("PARTICIPANT", ""),
                    language=tier.get("LANG_REF", ""),
                    is_dependent=bool(tier.get("PARENT_REF")),
                )
            )
    return annotations, unquote(linked.get("MEDIA_URL", "")).replace("\\", "/").rpartition("/")[2]


def _timed_ancestor(element: Element, by_id: dict[str | None, Element]) -> Element:
    """An annotation that refers to another has that one's times."""
    for _ in range(MAX_REFERENCE_DEPTH):
        if "ANNOTATION_REF" not in element.attrib:
            break
        element = by_id.get(element.get("ANNOTATION_REF"), element)
    return element


def _parse(path: Path) -> tuple[Element, dict[Element, int]]:
    lines: dict[Element, int] = {}

    def numbered(tag: Any, attributes: dict[str, str]) -> Element:
        element = Element(tag, attributes)
        lines[element] = expat.CurrentLineNumber
        return element

    parser = ElementTree.DefusedXMLParser(target=TreeBuilder(numbered), forbid_dtd=True)
    expat = parser.parser
    try:
        root = ElementTree.parse(path, parser).getroot()
    except ElementTree.ParseError as error:
        raise HarkjeError("the XML is damaged or cut off; save the file from ELAN", path, error.position[0]) from None
    except DefusedXmlException:
        raise HarkjeError("the file declares a DTD or entities, which ELAN never does; remove them", path) from None
    except (LookupError, ValueError):
        raise HarkjeError(NOT_UTF8, path) from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise HarkjeError("this is not an ELAN file; save it from ELAN as .eaf", path)
    return root, lines
