"""A meeting's documents, as written and as they would be said."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.model_folder import CONTENTS
from harkje.readable.packs import languages_of
from harkje.text.documents import find_documents
from harkje.text.formats import read_paragraphs
from harkje.text.passage import Passage
from harkje.text.segment import sentences_of, without_label
from harkje.transcript import Word

Source = str | Path | tuple[str, str | Path]  # a document or a folder of them, perhaps after its language
TABLES = (".csv", ".tsv", ".xlsx")
GUESS_WORDS = 300

log = logging.getLogger("harkje")


@dataclass(frozen=True)
class Paper:
    language: str  # as stated, or ""
    sentences: list[str]
    labels: list[str] = field(default_factory=list)  # of speakers: nobody says these, but they hold names

    @classmethod
    def read(cls, path: Path, language: str = "") -> "Paper":
        paragraphs = [paragraph.strip() for paragraph in read_paragraphs(path)]
        labels = (paragraph.removesuffix(without_label(paragraph)).rstrip(" .:") for paragraph in paragraphs)
        sentences = [sentence for paragraph in paragraphs for sentence in sentences_of(paragraph)]
        return cls(language, sentences, list(filter(None, labels)))

    def likely_language(self) -> str:
        """By the function words of the language packs; "" if none fits."""
        words = " ".join(self.sentences[:GUESS_WORDS]).split()[:GUESS_WORDS]
        return self.language or next(iter(languages_of([Word(word, 0, 0) for word in words])), "")


def read_papers(sources: Source | Iterable[Source], language: str = "") -> list[Paper]:
    """Each document once. One that cannot be read is an error if it is named, and a warning if its folder is."""
    papers: dict[Path, Paper] = {}
    for stated, source in with_languages(sources, language):
        if source.suffix.lower() in TABLES and not source.is_dir():
            raise HarkjeError("a table is no document; if it lists names or terms, give it with --terms", source)
        found = dict(_papers_in(source, stated))
        if not any(paper.sentences or paper.labels for paper in found.values()):
            raise HarkjeError("there is no text here; name a document, or a folder of them", source)
        papers |= found
    return list(papers.values())


def with_languages(sources: Source | Iterable[Source], language: str = "") -> list[tuple[str, Path]]:
    listed = [sources] if isinstance(sources, str | Path) else sources
    return [(each[0], Path(each[1])) if isinstance(each, tuple) else (language, Path(each)) for each in listed]


def passages_of(papers: Sequence[Paper], guess: bool) -> list[Passage]:
    """One for each run of papers in a language. With no tagger to ask, `guess` says in which figures are read."""
    runs = groupby(papers, lambda paper: paper.likely_language() if guess else paper.language)
    return [Passage.of((each for paper in run for each in paper.sentences), language) for language, run in runs]


def _papers_in(source: Path, language: str) -> Iterator[tuple[Path, Paper]]:
    if not source.is_dir():
        yield source.resolve(), Paper.read(source, language)
        return
    models = [path.parent for path in source.rglob(CONTENTS)]  # such as an earlier output, whose card is no paper
    for path in find_documents(source):
        try:
            if not any(map(path.is_relative_to, models)):
                yield path.resolve(), Paper.read(path, language)
        except HarkjeError as error:
            log.warning("warning: skipped %s", error)
