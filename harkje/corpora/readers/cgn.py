"""The Spoken Dutch Corpus (CGN): a gzipped TextGrid for each recording, with a tier for each speaker."""

import re
from pathlib import Path

from harkje.corpora.corpus import Corpus, Place
from harkje.corpora.readers.layout import Layout, Recordings, walk
from harkje.corpora.readers.textgrid import read_textgrid
from harkje.corpora.utterance import Span, join_spans
from harkje.progress import progress

_LANGUAGE = "nl"
_NOT_SPEECH = {"BACKGROUND", "COMMENT"}
_NOISE = re.compile(r"xxx|^\W*ggg\b", re.IGNORECASE)  # xxx also stands for the part of a word that was not understood
_MARK = re.compile(r"\*[a-z]")
_FOREIGN = "*v"


def _find(folder: Path) -> list[Path]:
    by_name = {path.with_name(path.name.partition(".")[0]): path for path in walk(folder, [".ort", ".ort.gz"])}
    return list(by_name.values())  # once, also where an archive was unpacked beside itself


def _read(folder: Path, grids: list[Path], corpus: Corpus) -> None:
    recordings = Recordings(folder)
    for grid in progress(grids, corpus.settings.name, unit="file"):
        with corpus.noting_errors():
            audio = recordings.find(grid.name.partition(".")[0], Place(grid))
            for annotation in read_textgrid(corpus.use(grid), "iso-8859-1"):
                if (tier := annotation.tier.strip()).upper() not in _NOT_SPEECH:
                    speaker = "" if tier.upper() == "UNKNOWN" else tier
                    utterance = annotation.utterance(audio, speaker, _LANGUAGE, _spans(annotation.text))
                    corpus.add(utterance, "", Place(grid, annotation.line))


def _spans(text: str) -> tuple[Span, ...]:
    words = (word for word in text.split() if not _NOISE.search(word))
    return join_spans((_MARK.sub("", word), "" if _FOREIGN in word else _LANGUAGE) for word in words)


CGN = Layout(_find, _read, ".ort.gz files")
