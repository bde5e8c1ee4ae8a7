"""Corpora that are a table for each split: Common Voice releases, and folders of recordings."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from harkje.corpora.corpus import TO_THE_END, Corpus, Place
from harkje.corpora.readers.annotation import segment_id
from harkje.corpora.readers.layout import UNDIVIDED, Layout, seconds, split_named, split_tables
from harkje.corpora.utterance import Span, Utterance
from harkje.errors import HarkjeError
from harkje.tables import HEAD_ROWS, read_rows, read_table

OPTIONAL_COLUMNS = ("speaker", "language", "start", "end", "channel", "meeting")
_TAG = re.compile(r"</?[a-zA-Z_]+>")  # <unk>, <laugh>, <i>


def _find_tables(folder: Path) -> list[Path]:
    return split_tables(folder, (".tsv", ".csv", ".xlsx"))


def _find_release(folder: Path) -> list[Path]:
    return _find_tables(folder) if (folder / "clips").is_dir() else []


def _has_sentences(tables: list[Path]) -> bool:
    return any(cell.lower() == "sentence" for _, cells in islice(read_rows(tables[0]), HEAD_ROWS) for cell in cells)


def _chosen(tables: list[Path], corpus: Corpus) -> Iterator[tuple[str, Path]]:
    by_split: dict[str, Path] = {}
    for table in tables:
        if (other := by_split.setdefault(split_named(table.stem), table)) != table:
            raise HarkjeError(f"{other.name} is a table of the same split; move one of the two away", table)
    return ((split, corpus.use(table)) for split, table in by_split.items() if split in ("", *corpus.settings.splits))


def _read_release(folder: Path, tables: list[Path], corpus: Corpus) -> None:
    clips = folder / "clips"
    for split, table in _chosen(tables, corpus):
        for line, row in read_table(table, ("client_id", "path", "sentence"), ("locale",)):
            name, text = row["path"], row["sentence"]
            stem, dot, _ = name.rpartition(".")
            locale = row["locale"].partition("-")[0].lower()
            language = corpus.settings.language or locale
            if locale != language and {locale, language} <= corpus.markup.languages.keys():
                raise HarkjeError(
                    f"this release is in '{locale}', not '{language}'; correct the corpus's path or language",
                    table,
                    line,
                )
            utterance = Utterance(
                id=stem or name,
                audio=clips / (name if dot else f"{name}.mp3"),  # the first releases leave the suffix out
                start=0.0,
                duration=TO_THE_END,
                speaker=row["client_id"],
                language=language,
                spans=(Span(text, language),) if text else (),
            )
            corpus.add(utterance, split, Place(table, line))


def _read_folder(folder: Path, tables: list[Path], corpus: Corpus) -> None:
    base = folder.resolve()
    for split, table in _chosen(tables, corpus):
        for line, row in read_table(table, ("path", "text"), OPTIONAL_COLUMNS):
            place = Place(table, line)
            with corpus.noting_errors():
                corpus.add(_utterance(row, base, place, corpus), split, place)


def _utterance(row: dict[str, str], base: Path, place: Place, corpus: Corpus) -> Utterance:
    if not row["path"]:
        raise HarkjeError("this row has no path; name its recording", *place)
    channel = row["channel"]
    if channel and not (channel.isdecimal() and len(channel) < 4):
        raise HarkjeError(f"'{channel}' is not a channel; count them from 0, or leave the cell empty", *place)
    audio = Path(os.path.normpath(base / row["path"].replace("\\", "/")))
    start = seconds(row["start"] or "0", place)
    language = row["language"].lower() or corpus.settings.language
    return Utterance(
        id=segment_id(audio, start) if row["start"] else audio.stem,
        audio=audio,
        start=start,
        duration=seconds(row["end"], place) - start if row["end"] else TO_THE_END,
        channel=int(channel) if channel else None,
        speaker=row["speaker"],
        language=language,
        spans=corpus.spans(_TAG.sub(" ", row["text"]), language, place),
        meeting=row["meeting"],
    )


COMMON_VOICE = Layout(
    _find_release, _read_release, "clips/ and train.tsv, dev.tsv or test.tsv", is_flat=True, confirm=_has_sentences
)
TSV = Layout(_find_tables, _read_folder, f"train.tsv, dev.tsv, test.tsv or {UNDIVIDED}.tsv", is_flat=True)
