"""ARPA files, plain or gzipped, as SRILM, KenLM and IRSTLM write them."""

import gzip
import re
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harkje.errors import HarkjeError
from harkje.files import atomic
from harkje.lm.arpa_lines import BAD_LINE, NUMBER_BYTES, UNLISTED_WORD, parse_lines, print_lines
from harkje.lm.arpa_rows import VALUES, model_of
from harkje.lm.blocks import NEWLINE, SPACE, read_blocks, word_table, words_in
from harkje.lm.ngram import HEADER, MAX_ORDER, SPECIAL_WORDS, THREADS, NgramModel
from harkje.lm.trie import spell_out
from harkje.parallel import threaded_map

DATA_LINE = re.compile(rb"^[ \t]*\\data\\\s*?\n", re.MULTILINE)
LINE = re.compile(rb"\S.*\n")
COUNT = re.compile(rb"ngram\s+(\d)\s*=\s*(\d{1,12})")
LINES_AT_ONCE = 1 << 16
GZIP_LEVEL = 3


def open_model(path: Path) -> NgramModel:
    """An ARPA file, or a folder that `NgramModel.save` wrote."""
    if path.is_dir() and not (path / HEADER).exists():
        raise HarkjeError(
            "this folder is no language model; name an ARPA file, a folder that --binary wrote, or MODEL/decoder/lm",
            path,
        )
    return NgramModel.load(path) if path.is_dir() else read_arpa(path)


def read_arpa(path: Path) -> NgramModel:
    reader = _Reader(path)
    orders = list(reader.orders())
    return model_of(words_in(reader.table, path), orders, path)


def write_arpa(model: NgramModel, path: Path) -> None:
    """A name that ends in `.gz` gets a gzipped file."""
    with atomic(path) as draft, draft.open("wb") as file:
        zipped = path.suffix.lower() == ".gz"
        with gzip.GzipFile("", "wb", GZIP_LEVEL, file, mtime=0) if zipped else nullcontext(file) as stream:
            stream.writelines(_arpa_text(model))


def _arpa_text(model: NgramModel) -> Iterator[bytes | memoryview]:
    spellings = np.frombuffer(" ".join([*model.words, ""]).encode(), np.uint8)
    starts = np.append(0, np.flatnonzero(spellings == SPACE) + 1).astype(np.uint64)
    lengths, context = np.diff(starts), model.contexts()

    def lines(job: tuple[int, slice]) -> memoryview:
        order, nodes = job
        ngrams = spell_out(model, context, order, nodes)
        text = np.empty(int(lengths.take(ngrams).sum()) + 2 * NUMBER_BYTES * len(ngrams), np.uint8)
        size = print_lines(ngrams, model.tables.log_prob[nodes], model.tables.backoff[nodes], spellings, starts, text)
        return text[:size].data

    yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(model.counts, 1))
    for order in range(1, model.order + 1):
        yield b"\n\\%d-grams:\n" % order
        level = model.nodes(order)
        firsts = range(level.start, level.stop, LINES_AT_ONCE)
        jobs = ((order, slice(first, min(first + LINES_AT_ONCE, level.stop))) for first in firsts)
        yield from threaded_map(lines, jobs, THREADS)
    yield b"\n\\end\\\n"


class _Stretch(NamedTuple):
    text: np.ndarray  # whole lines, as bytes
    first_line: int
    lines: int


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.table = word_table(0, 0)
        self._blocks = read_blocks(path)
        self._block = b""
        self._position = 0
        self._lines_read = 0

    def orders(self) -> Iterator[np.ndarray]:
        """The rows of each order, as arpa_rows.py describes them."""
        self._find_header()
        counts: list[int] = []
        while (match := COUNT.fullmatch(line := self._line())) and int(match[1]) == len(counts) + 1:
            counts.append(int(match[2]))
        if not 1 <= len(counts) <= MAX_ORDER or not counts[0]:
            raise self._error(f"expected a line such as 'ngram 1=5000' for each order, up to {MAX_ORDER} at most")
        for order, count in enumerate(counts, 1):
            parts = [np.empty((0, order + VALUES), np.int32)]
            if line == b"\\%d-grams:" % order:  # an empty order needs no heading
                parts += self._unigrams() if order == 1 else self._ngrams(order)
                line = self._line()
            rows = np.concatenate(parts)
            if len(rows) != count:
                raise self._error(f"the header promises {count} {order}-grams, but {len(rows)} come before this line")
            yield rows
        if line != b"\\end\\":
            raise self._error("expected \\end\\")

    def _unigrams(self) -> list[np.ndarray]:
        """The special words go first, to get their fixed ids."""
        special = "".join(f"0 {word}\n" for word in SPECIAL_WORDS).encode()
        stretches = [_Stretch(np.frombuffer(special, np.uint8), 0, len(SPECIAL_WORDS)), *self._stretches()]
        self.table = word_table(sum(len(each.text) for each in stretches), 2 * sum(each.lines for each in stretches))
        return [self._parsed(1, stretch) for stretch in stretches][1:]

    def _ngrams(self, order: int) -> list[np.ndarray]:
        return list(threaded_map(partial(self._parsed, order), self._stretches(), THREADS))

    def _parsed(self, order: int, stretch: _Stretch) -> np.ndarray:
        rows = np.empty((stretch.lines, order + VALUES), np.int32)
        count, fault, position = parse_lines(stretch.text, self.table, rows, rows.view(np.float32))
        if fault:
            causes = {
                BAD_LINE: f"expected a log-probability, {order} word(s) and perhaps a back-off weight",
                UNLISTED_WORD: "a word of this line is not among the 1-grams",
            }
            raise self._error(causes[fault], stretch.first_line + _line_ends(stretch.text[:position]))
        return rows[:count]

    def _find_header(self) -> None:
        """Any text may come before the header."""
        for block in self._blocks:
            self._block, self._position, header = block, 0, DATA_LINE.search(block)
            self._take(header.end() if header else len(block))
            if header:
                return
        raise HarkjeError("this is not an ARPA file: no line says \\data\\; make one with `harkje lm train`", self.path)

    def _line(self) -> bytes:
        """The next line that is not blank."""
        while not (line := LINE.search(self._block, self._position)):
            self._next_block()
        self._take(line.end())
        return line[0].strip()

    def _stretches(self) -> Iterator[_Stretch]:
        """All that comes before the next heading."""
        while (heading := _next_heading(self._block, self._position)) is None:
            yield self._take(len(self._block))
            self._next_block()
        yield self._take(heading)

    def _take(self, end: int) -> _Stretch:
        text = np.frombuffer(self._block, np.uint8)[self._position : end]
        stretch = _Stretch(text, self._lines_read + 1, _line_ends(text))
        self._position, self._lines_read = end, self._lines_read + stretch.lines
        return stretch

    def _next_block(self) -> None:
        self._take(len(self._block))
        self._block, self._position = next(self._blocks, b""), 0
        if not self._block:
            raise HarkjeError("the file is cut off here; copy it again or make it again", self.path, self._lines_read)

    def _error(self, cause: str, line: int = 0) -> HarkjeError:
        """By default, a fault in the line that was read last."""
        return HarkjeError(f"{cause}; mend the line or make the model again", self.path, line or self._lines_read)


def _next_heading(block: bytes, start: int) -> int | None:
    """Where the next line is that begins with a backslash. A regular expression would take longer than the parsing."""
    while (backslash := block.find(b"\\", start)) >= 0:
        line = block.rfind(b"\n", 0, backslash) + 1
        if not block[line:backslash].strip():
            return line
        start = block.index(b"\n", backslash)
    return None


def _line_ends(text: np.ndarray) -> int:
    return int(np.count_nonzero(text == NEWLINE))
