"""Praat TextGrids, long and short.

Both forms are the same series of quoted strings and free-standing numbers, and all else is comment (Praat's manual,
"TextGrid file formats"). Holding a file to its stated counts finds one that is cut off, which praatio reads as whole.
"""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from harkje.corpora.readers.annotation import Annotation
from harkje.errors import HarkjeError
from harkje.files import NOT_UTF8

MAX_BYTES = 200 * 2**20
_VALUE = re.compile(r'"([^"]*(?:""[^"]*)*)"|(?<![^\s=])(-?\d{1,9}(?:\.\d*)?(?:[eE][-+]?\d{1,2})?)(?!\S)|![^\n]*')


def read_textgrid(path: Path, encoding: str = "utf-8-sig") -> list[Annotation]:
    """The intervals that have text. Point tiers are passed over."""
    values = _Values(_text(path, encoding), path)
    if not values.string().startswith("ooTextFile") or values.string() != "TextGrid":
        raise values.damaged()
    values.number(), values.number()
    annotations = []
    for _ in range(int(values.number())):
        kind, tier, _, _ = values.string(), values.string(), values.number(), values.number()
        for _ in range(int(values.number())):
            start = values.number()
            end = values.number() if kind == "IntervalTier" else None
            text = values.string()
            if end is not None and text.strip():
                annotations.append(Annotation(tier, start, end, text, values.line))
    values.end()
    return annotations


def _text(path: Path, encoding: str) -> str:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise HarkjeError(f"a TextGrid may hold {MAX_BYTES >> 20} MiB at most; split the recording", path)
        # By default Praat writes UTF-16 as soon as one letter is not ASCII.
        return content.decode("utf-16" if content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)) else encoding)
    except UnicodeDecodeError:
        raise HarkjeError(NOT_UTF8, path) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise HarkjeError("the archive is damaged or cut off; copy it again", path) from None


class _Values:
    def __init__(self, text: str, path: Path) -> None:
        self.line = 1
        self._path = path
        self._matches = self._scan(text)

    def string(self) -> str:
        return self._take(1).replace('""', '"')

    def number(self) -> float:
        return float(self._take(2))

    def end(self) -> None:
        if next(self._matches, None):
            raise self.damaged()

    def damaged(self) -> HarkjeError:
        return HarkjeError("this is not a whole TextGrid; save it from Praat as a text file", self._path, self.line)

    def _take(self, group: int) -> str:
        match = next(self._matches, None)
        if not match or match[group] is None:
            raise self.damaged()
        return match[group]

    def _scan(self, text: str) -> Iterator[re.Match[str]]:
        position = 0
        for match in _VALUE.finditer(text):
            if match.lastindex:
                self.line += text.count("\n", position, match.start())
                position = match.start()
                yield match
