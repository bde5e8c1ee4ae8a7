"""ARPA files, plain or gzipped, as SRILM, KenLM and IRSTLM write them."""

import gzip
import re
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from harkje.errors import HarkjeError
from harkje.files import atomic
from harkje.lm.arpa_lines import NUMBER_BYTES, parse_lines, print_lines
from harkje.lm.backoff import log10, lower_order
from harkje.lm.blocks import SPACE, THREADS, Vocabulary, read_blocks, word_table
from harkje.lm.ngram import MAX_ORDER, NEVER, START, NgramModel
from harkje.lm.trie import build, spell_out
from harkje.parallel import threaded_map

HEADER = re.compile(rb"^[ \t]*\\data\\\s*?\n", re.MULTILINE)
LINE = re.compile(rb"\S.*\n")
COUNT = re.compile(rb"ngram\s+(\d)\s*=\s*(\d{1,12})")
LINES_AT_ONCE = 1 << 16
GZIP_LEVEL = 3


def open_model(path: Path) -> NgramModel:
    """An ARPA file, or a folder that `NgramModel.save` wrote."""
    return NgramModel.load(path) if path.is_dir() else read_arpa(path)


def read_arpa(path: Path) -> NgramModel:
    reader = _Reader(path)
    sections = list(reader.sections())
    words = list(reader.vocabulary)
    model, nodes = build(words, len(sections), [ngrams for ngrams, _ in sections])
    log_prob, backoff = model.tables.log_prob, model.tables.backoff
    log_prob[1:] = np.nan
    context = model.contexts()
    for order, (listed, (ngrams, values)) in enumerate(zip(nodes, sections, strict=True), 1):
        log_prob[listed] = np.minimum(values[:, 0], 0)  # IRSTLM writes some just above zero
        backoff[listed] = values[:, 1] if order < model.order else 0
        level = model.nodes(order)
        unlisted = level.start + np.flatnonzero(np.isnan(log_prob[level]))
        if len(listed) + len(unlisted) > model.counts[order - 1]:
            repeated = ngrams[np.argmax(listed == np.bincount(listed).argmax())]
            raise HarkjeError(f"'{' '.join(words[word] for word in repeated)}' is listed twice; keep one line", path)
        # A pruned model may lack the context of an n-gram. It gets the probability that backing off gave it.
        backed_off = backoff[context[unlisted]] + log10(lower_order(model, context, unlisted))
        log_prob[unlisted] = backed_off if order > 1 else NEVER
    log_prob[1 + START] = NEVER
    return model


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


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.vocabulary = Vocabulary()
        self._blocks = read_blocks(path)
        self._block = b""
        self._position = 0
        self._earlier_lines = 0

    def sections(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each order: its n-grams, and their log-probabilities and back-off weights."""
        self._find_header()
        counts: list[int] = []
        while (match := COUNT.fullmatch(line := self._line())) and int(match[1]) == len(counts) + 1:
            counts.append(int(match[2]))
        if not 1 <= len(counts) <= MAX_ORDER or not counts[0]:
            raise self._error(f"expected a line such as 'ngram 1=5000' for each order, up to {MAX_ORDER} at most")
        for order, count in enumerate(counts, 1):
            if line == b"\\%d-grams:" % order:
                ngrams, values = self._ngrams(order)
                line = self._line()
                if not line.startswith(b"\\"):
                    error = self._error(f"expected a log-probability, {order} word(s) and perhaps a back-off weight")
                    self._line()  # a broken last line means that the file is cut off
                    raise error
            else:  # an empty order needs no heading
                ngrams, values = np.empty((0, order), np.int32), np.empty((0, 2), np.float32)
            if len(ngrams) != count:
                raise self._error(f"the header promises {count} {order}-grams, but {len(ngrams)} come before this line")
            yield ngrams, values
        if line != b"\\end\\":
            raise self._error("expected \\end\\")

    def _find_header(self) -> None:
        """Any text may come before the header."""
        for block in self._blocks:
            if header := HEADER.search(block):
                self._block, self._position = block, header.end()
                return
            self._earlier_lines += block.count(b"\n")
        raise HarkjeError("this is not an ARPA file: no line says \\data\\; make one with `harkje lm train`", self.path)

    def _line(self) -> bytes:
        """The next line that is not blank."""
        while not (line := LINE.search(self._block, self._position)):
            self._next_block()
        self._position = line.end()
        return line[0].strip()

    def _ngrams(self, order: int) -> tuple[np.ndarray, np.ndarray]:
        ngrams, values, more = [], [], True
        while more:
            room = self._block.count(b"\n", self._position) + 1
            table = word_table(self._block)
            numbers, found = np.empty((room, order), np.int32), np.empty((room, 2), np.float32)
            rows, self._position = parse_lines(
                np.frombuffer(self._block, np.uint8), self._position, table, numbers, found
            )
            if more := self._position == len(self._block):
                self._next_block()
            ngrams.append(self.vocabulary.ids_of(table, self.path).take(numbers[:rows]))
            values.append(found[:rows])
        return np.concatenate(ngrams), np.concatenate(values)

    def _next_block(self) -> None:
        self._earlier_lines += self._block.count(b"\n")
        self._block, self._position = next(self._blocks, b""), 0
        if not self._block:
            raise HarkjeError(
                "the file is cut off here; copy it again or make it again", self.path, self._earlier_lines
            )

    def _error(self, cause: str) -> HarkjeError:
        """A fault in the line that was read last."""
        line = self._earlier_lines + self._block.count(b"\n", 0, self._position)
        return HarkjeError(f"{cause}; mend the line or make the model again", self.path, line)
