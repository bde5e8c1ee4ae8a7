"""A meeting's documents, as written and as they would be said."""

import logging
from collections.abc import Callable, Iterable, Sequence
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


Place = str | Path
Source = Place | tuple[str, Place] | Paper  # a document or a folder, perhaps after its language; or one that is read
OnSkip = Callable[[Path, HarkjeError], None]


def read_papers(sources: Source | Iterable[Source], language: str = "", on_skip: OnSkip | None = None) -> list[Paper]:
    """Each document once. One that cannot be read is an error if it is named, and a warning if its folder is.

    With `on_skip`, both kinds are left out and reported to it, so that one scan does not cost a meeting.
    """
    papers: dict[Path | int, Paper] = {}  # by its file; one that is read already has only its place
    for place, source in enumerate([sources] if isinstance(sources, Place | Paper) else sources):
        if isinstance(source, Paper):
            papers[place] = source
            continue
        stated, path = (source[0], Path(source[1])) if isinstance(source, tuple) else (language, Path(source))
        try:
            papers.update(_papers_in(path, stated, on_skip or warn_skipped).items())
        except HarkjeError as error:
            if not on_skip:
                raise
            on_skip(path, error)
    return list(papers.values())


def warn_skipped(_: Path, error: HarkjeError) -> None:
    log.warning("warning: skipped %s", error)


def passages_of(papers: Sequence[Paper], guess: bool) -> list[Passage]:
    """One for each run of papers in a language. With no tagger to ask, `guess` says in which figures are read."""
    runs = groupby(papers, lambda paper: paper.likely_language() if guess else paper.language)
    return [Passage.of((each for paper in run for each in paper.sentences), language) for language, run in runs]


def _papers_in(source: Path, language: str, on_skip: OnSkip) -> dict[Path, Paper]:
    papers = {}
    if source.is_dir():
        models = [path.parent for path in source.rglob(CONTENTS)]  # such as an earlier output, whose card is no paper
        for path in find_documents(source):
            try:
                if not any(map(path.is_relative_to, models)):
                    papers[path.resolve()] = Paper.read(path, language)
            except HarkjeError as error:
                on_skip(path, error)
    elif source.suffix.lower() in TABLES:
        raise HarkjeError("a table is no document; if it lists names or terms, give it with --terms", source)
    else:
        papers[source.resolve()] = Paper.read(source, language)
    if not any(paper.sentences or paper.labels for paper in papers.values()):
        raise HarkjeError("there is no text here; name a document, or a folder of them", source)
    return papers
