"""Where the stage scripts, recipes, language packs and downloads are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harkje.errors import HarkjeError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries `local/`, `lexicon/`, `lm/` and `egs/` inside the package; a checkout has them beside it.
SHARE = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent
_PACKS = "HARKJE_PACKS"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "harkje"


def pack_folders() -> list[Path]:
    """The folders that hold language packs: the user's own first."""
    names = filter(None, os.environ.get(_PACKS, "").split(os.pathsep))
    own = list(dict.fromkeys(Path(name).resolve() for name in names))
    for folder in own:
        if not folder.is_dir():
            raise HarkjeError(f"{_PACKS} names this, but there is no such folder; give its full path", folder)
    return [*own, SHARE / "lexicon"]


@contextmanager
def preferring_packs(folder: Path) -> Iterator[None]:
    """Put a folder of packs, if it exists, before all others: in this process, and in those that it starts."""
    before = os.environ.get(_PACKS, "")
    if folder.is_dir():
        os.environ[_PACKS] = f"{folder.resolve()}{os.pathsep}{before}"
    try:
        yield
    finally:
        os.environ[_PACKS] = before


def pack_file(language: str, name: str) -> Path | None:
    """A file of a language's pack, or None: every pack, and every file of one, is optional."""
    return next((path for folder in pack_folders() if (path := folder / language / name).is_file()), None)


def pack_languages() -> set[str]:
    return {pack.name for folder in pack_folders() for pack in folder.glob("*") if pack.is_dir()}
