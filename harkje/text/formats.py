"""The paragraphs of a document, whatever its format. Each reader imports its library when it is first used."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from harkje.errors import HarkjeError
from harkje.files import NOT_UTF8, read_text
from harkje.text.captions import plain, read_captions, voices
from harkje.text.layout import evened, paragraphs_of
from harkje.text.segment import is_finished, without_label

MAX_BYTES = 500 * 2**20  # of one document, unpacked
MENU_WORDS = 5
CUE_PAUSE = 2.0  # seconds; a longer silence between subtitles ends a sentence that has no full stop

_NOT_PROSE = (
    "head", "script", "style", "nav", "footer", "noscript", "template", "svg", "select", "button", "pre", "del",
)  # fmt: skip
_INLINE = frozenset({
    "a", "abbr", "b", "bdi", "cite", "code", "data", "dfn", "em", "font", "i", "ins", "kbd", "mark", "q", "s", "small",
    "span", "strong", "sub", "sup", "time", "u", "var", "wbr",
})  # fmt: skip
_PARAGRAPH = "\u2029"
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_WORD_ML = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_WORD_TEXT = {f"{_WORD_ML}{name}": text for name, text in {"tab": " ", "br": "\n", "noBreakHyphen": "-"}.items()}


def read_paragraphs(path: Path) -> Iterable[str]:
    if path.stat().st_size > MAX_BYTES:
        raise HarkjeError(f"a document may have {MAX_BYTES >> 20} MiB at most; split it", path)
    reader = READERS.get(path.suffix.lower() or ".txt")
    if not reader:
        raise HarkjeError(f"this kind of file is not a document; save it as one of {', '.join(READERS)}", path)
    return reader(path)


def _text(path: Path) -> Iterable[str]:
    text = read_text(path)
    if "\0" in text[:1000]:
        raise HarkjeError(NOT_UTF8, path)
    return paragraphs_of(text.split("\f"))


def _pdf(path: Path) -> Iterable[str]:
    import pypdfium2

    try:
        with path.open("rb") as stream, pypdfium2.PdfDocument(stream) as document:
            pages = [page.get_textpage().get_text_range() for page in document]
    except pypdfium2.PdfiumError as error:
        raise HarkjeError(f"cannot read this PDF; fetch it again, or remove its password: {error}", path) from None
    if not any(map(str.strip, pages)):
        raise HarkjeError("this PDF has no text, as is usual for a scan; put it through OCR first", path)
    # PDFium joins a line that ends in a hyphen to the next, and leaves a marker for the two.
    return paragraphs_of([re.sub("[\x02\ufffe]", "-\n", page) for page in pages])


def _docx(path: Path) -> Iterable[str]:
    """The body, with its tables and text boxes, and with tracked changes accepted. Headers and notes are not in it."""
    from lxml import etree

    try:
        with zipfile.ZipFile(path) as package:
            part = next(name for name in package.namelist() if re.fullmatch(r"word/document\d*\.xml", name))
            if package.getinfo(part).file_size > MAX_BYTES:
                raise ValueError(f"it unpacks to over {MAX_BYTES >> 20} MiB")
            body = etree.fromstring(package.read(part), etree.XMLParser(resolve_entities=False))
    except (zipfile.BadZipFile, StopIteration, ValueError, etree.XMLSyntaxError, zlib.error) as error:
        raise HarkjeError(f"cannot read this Word file ({error}); save it again as DOCX", path) from None
    etree.strip_elements(body, "{*}Fallback", f"{_WORD_ML}moveFrom", f"{_WORD_ML}tabs")  # copies, and tab stops
    paragraphs: dict[Any, list[str]] = {}
    for node in body.iter(f"{_WORD_ML}t", *_WORD_TEXT):
        parent = next(node.iterancestors(f"{_WORD_ML}p"), None)
        paragraphs.setdefault(parent, []).append(_WORD_TEXT.get(node.tag) or node.text or "")
    return _blocks("".join(parts) for parts in paragraphs.values())


def _html(path: Path) -> Iterable[str]:
    from lxml import html as lxml_html

    data = path.read_bytes()
    declares_encoding = re.search(rb"(?i)<meta[^>]{0,200}charset", data[:4096]) and not data.startswith(b"\xef\xbb\xbf")
    parser = lxml_html.HTMLParser(
        encoding=None if declares_encoding else "utf-8", remove_comments=True, remove_pis=True
    )
    return _markup(data if declares_encoding else read_text(path).encode(), parser, path)


def _markdown(path: Path) -> Iterable[str]:
    from lxml import html as lxml_html
    from markdown_it import MarkdownIt

    text = re.sub(r"(?s)\A---\n\w+:.{0,5000}?\n---\n", "", read_text(path))  # front matter
    markup = MarkdownIt().enable("table").render(text)
    return _markup(markup.encode(), lxml_html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True), path)


def _markup(data: bytes, parser: Any, path: Path) -> Iterable[str]:
    from lxml import etree

    root = etree.fromstring(data + b"<p>", parser)  # lxml has no tree for an empty document
    if fatal := parser.error_log.filter_from_fatals():
        raise HarkjeError(
            f"cannot read all of this page ({fatal[0].message.strip()}); save it again", path, fatal[0].line
        )
    for node in root.xpath("//*[@hidden or @role='navigation' or @role='banner' or @role='contentinfo']"):
        node.clear(keep_tail=True)
    etree.strip_elements(root, *_NOT_PROSE, with_tail=False)
    for block in reversed(root.xpath("//*[a[@href != '']]")):  # a submenu goes first, and then the item that held it
        if _is_menu(block):
            block.clear(keep_tail=True)
    parts = []
    for event, node in etree.iterwalk(root, events=("start", "end")):
        if node.tag == "br":
            parts.append("\v" * (event == "start"))  # unlike a line end in the source, this one counts
        elif node.tag not in _INLINE:
            parts.append(_PARAGRAPH)
        elif node.tag == "sup" and event == "start" and (raised := "".join(node.itertext()).strip("[]")).isdigit():
            parts.append(raised.translate(_SUPERSCRIPTS))
            node.clear(keep_tail=True)
        parts.append((node.text if event == "start" else node.tail) or "")
    text = re.sub(r"[ \t\r\n]{2,}|[\t\r\n]", " ", "".join(parts))
    return _blocks(text.replace("\v", "\n").split(_PARAGRAPH))


def _is_menu(block: Any) -> bool:
    """Whether an element holds nothing but short links."""
    in_links = [len("".join(link.itertext()).split()) for link in block.iterchildren("a")]
    outside_links = "".join(block.xpath("text() | *[not(self::a)]//text()"))
    return max(in_links) <= MENU_WORDS and not any(map(str.isalpha, outside_links))


def _blocks(blocks: Iterable[str]) -> Iterable[str]:
    """Paragraphs that are marked as such may still hold line breaks, page numbers and form fields."""
    with_words = (block.strip() for block in blocks if any(map(str.isalpha, block)))  # not the figures of a table
    return paragraphs_of(["\n\n".join(with_words)], blocks=True)


def _subtitles(path: Path) -> Iterator[str]:
    """Cues run on until a sentence ends, the speaker changes or there is a pause."""
    lines: list[str] = []
    end, voice = 0.0, ""
    for caption in read_captions(path):
        for marked_up in caption.lines:
            line, speaker = evened(plain(marked_up)), [*voices(marked_up), voice][0]
            is_turn = speaker != voice or line.startswith(("-", "–", ">>")) or without_label(line) != line
            after_pause = caption.start - end > CUE_PAUSE and not line[:1].islower()
            if lines and (is_turn or after_pause or is_finished(lines[-1])):
                yield " ".join(lines)
                lines = []
            lines.append(line.removesuffix("...").removesuffix("…").removeprefix(">>"))
            end, voice = caption.end, speaker
    yield " ".join(lines)


READERS: dict[str, Callable[[Path], Iterable[str]]] = {
    ".txt": _text,
    ".pdf": _pdf,
    ".docx": _docx,
    ".html": _html,
    ".htm": _html,
    ".md": _markdown,
    ".markdown": _markdown,
    ".srt": _subtitles,
    ".vtt": _subtitles,
}
