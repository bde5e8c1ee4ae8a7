"""Taking in what a client sends. Its file names are only ever shown, and never opened."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from harkje.audio.media import probe
from harkje.decoder.terms import MAX_LENGTH
from harkje.errors import HarkjeError

MAX_FILES, MAX_FIELDS, MAX_TERMS = 100, 5100, 5000
MAX_NAME = 200  # characters


def recording_in(form: FormData) -> UploadFile:
    if not isinstance(upload := form.get("file"), UploadFile):
        raise HarkjeError("there is no recording; send it as the multipart field 'file'")
    return upload


def texts_in(form: FormData, name: str) -> list[str]:
    """The values of a field. OpenAI's clients put brackets after the name of a list."""
    return [value for key in (name, f"{name}[]") for value in form.getlist(key) if isinstance(value, str) and value]


def text_in(form: FormData, name: str, default: str = "") -> str:
    return next(iter(texts_in(form, name)), default)


def one_of(name: str, choices: Collection[str], what: str) -> str:
    if name not in choices:
        raise HarkjeError(f"there is no such {what}; choose from {', '.join(choices)}")
    return name


def checked_terms(texts: Iterable[str]) -> tuple[str, ...]:
    terms = tuple(dict.fromkeys(filter(None, map(str.strip, texts))))
    if len(terms) > MAX_TERMS or any(len(term) > MAX_LENGTH for term in terms):
        raise HarkjeError(f"give at most {MAX_TERMS} terms, of at most {MAX_LENGTH} characters each")
    return terms


def printable(name: str) -> str:
    return "".join(filter(str.isprintable, name)).strip()[:MAX_NAME]


def name_of(upload: UploadFile) -> str:
    return printable((upload.filename or "").replace("\\", "/").rpartition("/")[2]) or "recording"


def keep(upload: UploadFile, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file, 2**20)


@contextmanager
def known_as(path: Path, name: str) -> Iterator[None]:
    """Errors call the file by the client's name for it, and give away no path of the server."""
    try:
        yield
    except HarkjeError as error:
        raise HarkjeError(str(error).replace(str(path), name)) from None


def stated_duration(path: Path, max_hours: float) -> float:
    if (seconds := probe(path).duration) > 3600 * max_hours:
        raise HTTPException(413, f"a recording may last {max_hours:g} hours at most; split it")
    return seconds
