"""Documents in, written sentences out."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.text.formats import READERS, read_paragraphs
from harkje.text.segment import sentences_of

log = logging.getLogger("harkje")


def read_sentences(path: Path) -> Iterator[str]:
    """The sentences of a document, or of all documents in and below a folder, as they are written."""
    for document in find_documents(path):
        for paragraph in read_paragraphs(document):
            yield from sentences_of(paragraph)


def find_documents(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Hidden files, and the lock files that Word leaves beside an open document, are nobody's text.
    found = sorted(
        file
        for file in path.rglob("*")
        if not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    )
    for folder in filter(Path.is_dir, [path, *found]):
        if not os.access(folder, os.R_OK | os.X_OK):  # `rglob` passes over it in silence
            raise HarkjeError("you may not read this folder; get permission, or name the others one by one", folder)
    files = list(filter(Path.is_file, found))
    documents = [file for file in files if file.suffix.lower() in READERS]
    if not documents:
        raise HarkjeError(f"this folder holds no document ({', '.join(READERS)}); check its name", path)
    if others := sorted(set(files) - set(documents)):
        log.warning(
            "%s: skipped %d file(s) of a kind that is not a document, such as %s", path, len(others), others[0].name
        )
    return documents
