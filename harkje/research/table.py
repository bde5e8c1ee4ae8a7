"""The corpus as one table, with a row for each sentence: TSV, JSON Lines or Parquet."""

import bz2
import gzip
import json
import lzma
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from harkje.errors import HarkjeError
from harkje.extras import require_extra
from harkje.files import atomic, read_lines, write_text
from harkje.subtitles.sentences import sentences
from harkje.subtitles.words import main_language, shown_words, text_of
from harkje.tables import read_table, write_table
from harkje.transcript import Transcript

FORMATS = (".tsv", ".jsonl", ".parquet")
UNPACKERS: dict[str, Callable[[Path], Any]] = {".xz": lzma.open, ".gz": gzip.open, ".bz2": bz2.open}
MAX_UNPACKED = 2**31  # bytes


class Row(NamedTuple):
    meeting: str
    date: str
    start: float
    end: float
    speaker: str
    language: str  # of most of its words
    confidence: float
    text: str  # as it is written
    words: str  # as they are said, each with its language tag


def rows_of(transcript: Transcript, meeting: str, date: str) -> Iterator[Row]:
    for words in sentences(transcript.words):
        yield Row(
            meeting,
            date,
            round(words[0].start, 2),
            round(words[-1].end, 2),
            words[0].speaker,
            main_language(words),
            round(fmean(word.confidence for word in words), 3),
            text_of(shown_words(Transcript(tuple(words), transcript.duration))),
            " ".join(word.tagged for word in words),
        )


def check_format(path: Path) -> None:
    """To be called before the work, which may take days."""
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise HarkjeError(f"name a file that ends in {', '.join(FORMATS)}", path)
    if path.suffix.lower() == ".parquet":
        _arrow()


def write_corpus(path: Path, rows: Sequence[Row]) -> None:
    check_format(path)
    records = [row._asdict() for row in rows]
    if path.suffix.lower() == ".tsv":
        write_table(path, [{name: str(value) for name, value in record.items()} for record in records])
    elif path.suffix.lower() == ".jsonl":
        write_text(path, "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records))
    else:
        arrow = _arrow()
        with atomic(path) as draft:
            arrow.parquet.write_table(arrow.Table.from_pylist(records), draft)


def read_texts(path: Path) -> Iterator[tuple[str, str]]:
    """The meeting and the text of each row of such a table, which may be packed. Only `text` has to be there."""
    suffix = path.suffix.lower()
    if suffix in UNPACKERS:
        with tempfile.TemporaryDirectory() as folder:
            unpacked = _unpacked(path, Path(folder))
            try:
                yield from read_texts(unpacked)
            except HarkjeError as error:
                raise HarkjeError(str(error).replace(str(unpacked), str(path))) from None
        return
    readers = {".jsonl": _json_records, ".parquet": _parquet_records}
    for line, record in readers[suffix](path) if suffix in readers else read_table(path, ["text"], ["meeting"]):
        if not isinstance(record, dict) or not isinstance(text := record.get("text", 0), str | None):
            raise HarkjeError("expected a row with a `text`; make the table with `harkje corpus`", path, line)
        yield str(record.get("meeting") or ""), text or ""


def _unpacked(path: Path, folder: Path) -> Path:
    if Path(path.stem).suffix.lower() in UNPACKERS:
        raise HarkjeError("this is packed twice; unpack it once", path)
    with UNPACKERS[path.suffix.lower()](path) as source, (folder / path.stem).open("wb") as target:
        try:
            while block := source.read(2**24):
                target.write(block)
                if target.tell() > MAX_UNPACKED:
                    raise HarkjeError(f"this unpacks to over {MAX_UNPACKED >> 30} GiB; unpack it yourself", path)
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise HarkjeError(f"cannot unpack this ({error}); fetch it again", path) from None
    return folder / path.stem


def _json_records(path: Path) -> Iterator[tuple[int, Any]]:
    for line, text in read_lines(path):
        try:
            if text.strip():
                yield line, json.loads(text)
        except (ValueError, RecursionError):
            raise HarkjeError("this line is not JSON; give each row a line of its own", path, line) from None


def _parquet_records(path: Path) -> Iterator[tuple[int, Any]]:
    arrow = _arrow()
    try:
        file = arrow.parquet.ParquetFile(path)
        table = file.read([name for name in ("meeting", "text") if name in file.schema_arrow.names] or None)
    except arrow.ArrowException as error:
        raise HarkjeError(f"cannot read this as Parquet ({error}); write it again", path) from None
    return enumerate(table.to_pylist(), 1)


def _arrow() -> Any:
    require_extra("parquet", "Parquet")
    import pyarrow.parquet

    return pyarrow
