"""From the lines of pages to paragraphs: page furniture goes, and wrapped lines are joined."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from harkje.text import packs
from harkje.text.segment import BULLET, is_finished, without_label

EDGE = 3  # a running header or footer is among this many lines at the top or the bottom of a page
LONGEST_FURNITURE = 80
WRAPPED_SHARE = 0.1  # a text is wrapped if this share of its lines plainly runs on
FULL_SHARE = 0.8  # of the usual width; letters differ in width, so a full line may have fewer of them
_LOWER_CASE_WORD = re.compile("[a-z]{2,} ")
_PUNCTUATION = ".,;:()"
_VOWEL_PAIRS = ("aa", "ee", "ii", "oo", "uu", "ae", "ai", "au", "ei", "eu", "oe", "oi", "ou")  # zee-egel
_PAGE_NUMBER = re.compile(r"(?:- ?)?\d{1,3}(?: ?/ ?\d{1,3})?(?: ?-)?")


def paragraphs_of(pages: list[str], blocks: bool = False) -> Iterator[str]:
    """With `blocks`, an empty line is known to end a paragraph, and lines have no set width."""
    lines = _without_furniture([list(map(str.strip, evened(page).splitlines())) for page in pages], blocks)
    width = None if blocks else _wrapping_width(lines)
    if not blocks and width is None:
        yield from filter(None, lines)
        return
    hyphenated = {
        word.strip(_PUNCTUATION) for line in lines if "-" in line for word in line.lower().split() if "-" in word
    }
    parts: list[str] = []
    gap = False
    for line in lines:
        if line:
            if parts and not (gap and blocks) and _runs_on(parts[-1], line, gap, width):
                parts[-1] = _before(parts[-1], line, hyphenated)
            elif parts:
                yield "".join(parts)
                parts = []
            parts.append(line)
        gap = not line
    if parts:
        yield "".join(parts)


def evened(text: str) -> str:
    """One kind of space and one form of each accented letter, as the patterns expect."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\u202f", " ").replace("\t", " ")


def _without_furniture(pages: list[list[str]], blocks: bool) -> list[str]:
    """All lines in a row. A page number marks the edge of a page too, for text that has lost its page breaks."""
    opening = list(islice(filter(None, chain.from_iterable(pages)), 100))
    if sum(map(str.isdigit, opening)) > len(opening) / 2:  # a list of numbers has no page numbers
        return list(chain.from_iterable(pages))
    furniture = packs.any_pattern([_PAGE_NUMBER, *packs.documents().furniture])
    cut: list[list[str]] = []
    for page in pages:
        cut.append([])
        for line in page:
            if _may_be_furniture(line) and furniture.fullmatch(line):
                if line[-1].isdigit() or line[-1] == "-":
                    cut.append([])
            elif line or cut[-1]:
                cut[-1].append(line)
    if blocks:
        return [line for page in cut for line in page]
    cut = [page for page in cut if page]
    edges = [_edges(page) for page in cut]
    seen = Counter(form for edge in edges for form in set(edge.values()))
    running = {form for form, count in seen.items() if count >= max(2, 0.4 * len(cut))}
    for page, edge in zip(cut, edges, strict=True):
        for place in sorted((place for place, form in edge.items() if form in running), reverse=True):
            del page[place]
        while page and not page[-1]:
            page.pop()
    return list(chain.from_iterable(cut))


def _edges(page: list[str]) -> dict[int, tuple[bool, str]]:
    """The lines at the top and the bottom that are not sentences, without the numbers that differ by page."""
    filled = [place for place, line in enumerate(page) if line]
    return {
        place: (top, re.sub(r"\d+", "0", page[place]))
        for top, places in ((False, filled[-EDGE:]), (True, filled[: min(EDGE, len(filled) // 2)]))
        for place in places
        if _may_be_furniture(page[place]) and page[place][-1] != ":"
    }


def _may_be_furniture(line: str) -> bool:
    return 0 < len(line) <= LONGEST_FURNITURE and line[-1] not in ".?!;,"


def _wrapping_width(lines: list[str]) -> int | None:
    """The usual length of a full line, or None if lines are not wrapped: each is then a sentence or a paragraph."""
    lines = list(filter(None, lines))
    step = 1 + len(lines) // 5000
    sample = list(pairwise(lines))[::step]
    # In text with no punctuation or no capitals, such as recogniser output, a small first letter says nothing.
    punctuated = sum(line[-1] in ".?!" or ". " in line for line in lines[::step]) > 0.02 * len(lines) / step
    openings = [following[0] for line, following in sample if is_finished(line) and not BULLET.match(following)]
    if not punctuated or sum(map(str.islower, openings)) > len(openings) / 2:
        return None
    running_on = sorted(len(line) for line, following in sample if _runs_on(line, following, False, None))
    return running_on[len(running_on) * 3 // 4] if len(running_on) > WRAPPED_SHARE * len(sample) else None


def _runs_on(line: str, following: str, gap: bool, width: int | None) -> bool:
    if line[-1].isalpha() and line[1:] and _LOWER_CASE_WORD.match(following):
        return True  # by far the commonest case, and the rest of this function would find the same
    if is_finished(line) or BULLET.fullmatch(line):
        return False
    full = width is not None and len(line) + len(following.split(maxsplit=1)[0]) >= FULL_SHARE * width
    unfinished = line[-1] in ",.-\xad" or line.rsplit(maxsplit=1)[-1] in packs.documents().unfinished
    if BULLET.match(following):  # but a number or an initial may begin a line by chance
        return unfinished and line[-1] != "," and following[0].isalnum() and full and not gap
    if line[-1] in ":;":
        return full and not gap and following[0].islower()
    if following[0].islower():
        return True
    return not gap and (unfinished or (full and without_label(following) == following))


def _before(line: str, following: str, hyphenated: set[str]) -> str:
    """The line as it stands before the next: with a space, with a hyphen that belongs to a word, or without one."""
    if line[-1] not in "-\xad" or not line[-2:-1].isalnum():
        return f"{line} "
    head, tail = line[:-1].split()[-1].lstrip(_PUNCTUATION), following.split()[0].rstrip(_PUNCTUATION)
    if tail in packs.documents().conjunctions:
        return f"{line} "
    belongs = (
        not (head[-1].islower() and tail[:1].islower())
        or "-" in head
        or head[-1] + tail[0] in _VOWEL_PAIRS
        or head.lower() in packs.documents().hyphenated
        or f"{head}-{tail}".lower() in hyphenated
    )
    return line if belongs else line[:-1]
