"""Reading text, and writing files and folders that appear whole or not at all."""

import errno
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harkje.errors import HarkjeError

NOT_UTF8 = "this is not UTF-8 text; save the file as UTF-8"


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without the line ending."""
    try:
        with path.open(encoding="utf-8-sig") as stream:
            for number, line in enumerate(stream, 1):
                yield number, line.rstrip("\n")
    except UnicodeDecodeError:
        raise HarkjeError(NOT_UTF8, path) from None


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise HarkjeError(NOT_UTF8, path) from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise HarkjeError(
            f"damaged JSON ({error.msg}); restore the file or make it again", path, error.lineno
        ) from None
    except (RecursionError, ValueError):
        raise HarkjeError("this JSON is nested too deeply, or has too long a number; make it again", path) from None


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    from pydantic_core import to_json  # with an indent, `json` takes twenty times as long

    with atomic(path) as draft:
        draft.write_bytes(to_json(value, indent=1) + b"\n")


def nearest_existing(path: Path) -> Path:
    """The path itself, or else the first above it that is there."""
    return next(place for place in (path, *path.parents) if place.exists())


def refuse_unwritable(output: Path, remedy: str = "name another output") -> None:
    """Stop now, and not after the work, if this file or folder cannot be written."""
    nearest = nearest_existing(output)
    if nearest.is_file():  # it is replaced by a draft beside it
        nearest = nearest.resolve().parent
    if nearest.is_dir() and not os.access(nearest, os.W_OK | os.X_OK):
        raise HarkjeError(f"you may not write in this folder; {remedy}", nearest)


def refuse_overwriting(output: Path, inputs: Iterable[Path]) -> None:
    """Stop if writing this file or folder would replace an input, or is not allowed."""
    refuse_unwritable(output)
    target = output.resolve()
    for path in inputs if target.exists() else ():
        if path.resolve().is_relative_to(target):
            raise HarkjeError(f"writing here would replace {path.name}, which is input; name another output", output)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write a file to; on success that file replaces `path`. Both have the same suffix."""
    if path.is_dir():
        raise HarkjeError("this is a folder; name a file to write", path)
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
        yield path
        return
    target = path.resolve()  # a link stays a link
    with _draft_of(target, path.name) as draft:
        yield draft
        draft.replace(target)


@contextmanager
def atomic_folder(path: Path, marker: str) -> Iterator[Path]:
    """Yield an empty folder; on success it replaces `path`.

    Only a folder that is empty, or that holds the file `marker` and so is an earlier output of this kind, is replaced.
    """
    if path.exists() and not (path.is_dir() and ((path / marker).exists() or not any(path.iterdir()))):
        raise HarkjeError("this exists and holds other files; name a new or empty folder", path)
    with _draft_of(path.resolve(), path.name) as draft:
        draft.mkdir()
        yield draft
        replace_folder(draft, path.resolve())


def replace_folder(source: Path, target: Path) -> None:
    """Move `source` to `target`. The old target steps aside in one move, so it is never seen half deleted."""
    retired = source.with_name(f"{source.name}.old")
    if target.exists():
        target.rename(retired)
    source.rename(target)
    shutil.rmtree(retired, ignore_errors=True)


@contextmanager
def _draft_of(path: Path, name: str) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}-{name[-60:]}")
    try:
        yield draft
    except OSError as error:
        if error.errno == errno.ENOSPC or str(error.filename).startswith(str(draft)):
            error.filename = str(path)  # the user knows no draft, and a full disk names no file
        raise
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()
