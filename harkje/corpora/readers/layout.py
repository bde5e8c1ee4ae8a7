"""What readers share: finding files, and reading times."""

import os
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from harkje.corpora.corpus import Corpus, Place
from harkje.errors import HarkjeError

_SOUND = (".wav", ".flac", ".sph", ".aiff", ".opus", ".ogg", ".m4a", ".aac", ".mp3", ".wma", ".mka")
MEDIA_SUFFIXES = (*_SOUND, ".mp4", ".mkv", ".mov", ".webm", ".avi", ".mpg", ".ts")  # the least lossy first
UNDIVIDED = "all"
_SPLIT_NAMES = {"train": "train", "dev": "dev", "devel": "dev", "valid": "dev", "test": "test", "eval": "test"}
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,3}):)?((?:\d{1,9}(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?)")


@dataclass(frozen=True)
class Layout:
    """A kind of corpus. `find` gives the transcripts in a folder, and `read` adds their utterances to a corpus."""

    find: Callable[[Path], list[Path]]
    read: Callable[[Path, list[Path], Corpus], None]
    needs: str  # what `find` looks for, in words
    is_flat: bool = False  # whether `find` stays out of subfolders
    confirm: Callable[[list[Path]], bool] = bool  # when guessing: whether what was found is not of a look-alike


def walk(folder: Path, suffixes: Iterable[str]) -> Iterator[Path]:
    """The files at any depth whose names end in one of `suffixes`, in any letter case. Hidden ones are passed over."""
    endings, seen = tuple(suffixes), set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # a link back up the tree
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if name[0] != "." and name.lower().endswith(endings))


def name_key(name: str) -> str:
    """A file name as every file system would agree on it: macOS stores `ë` as two characters, Windows ignores case."""
    return unicodedata.normalize("NFC", name).casefold()


class Recordings:
    """The media files below a folder, by name."""

    def __init__(self, folder: Path) -> None:
        self._by_stem: dict[str, list[Path]] = {}
        for path in walk(folder, MEDIA_SUFFIXES):
            self._by_stem.setdefault(name_key(path.stem), []).append(path)

    def __contains__(self, stem: str) -> bool:
        return name_key(stem) in self._by_stem

    def without(self, used: Iterable[Path]) -> list[Path]:
        """The recordings that are not among `used`, nor another form of one."""
        names = {path.with_suffix("") for path in used}
        return [path for paths in self._by_stem.values() for path in paths if path.with_suffix("") not in names]

    def find(self, stem: str, place: Place) -> Path:
        """The recording of this name that is nearest to the transcript at `place`; of its forms, the least lossy."""
        if stem not in self:
            raise HarkjeError(f"found no recording named '{stem}'; put it in the corpus folder", *place)
        paths = self._by_stem[name_key(stem)]
        if len(paths) == 1:
            return paths[0]
        nearness = {path.parent: _nearness(path.parent, place.path.parent) for path in paths}
        best = max(nearness.values())
        first, *others = [folder for folder in nearness if nearness[folder] == best]
        if others:
            raise HarkjeError(f"both {first} and {others[0]} hold a recording named '{stem}'; rename one", *place)
        forms = [path for path in paths if path.parent == first]
        return min(forms, key=lambda path: MEDIA_SUFFIXES.index(path.suffix.lower()))


def _nearness(folder: Path, other: Path) -> tuple[bool, int]:
    return folder == other, len(set(folder.parts) & set(other.parts))


def split_named(name: str) -> str:
    """The split that a file or folder is named after, or ""."""
    return _SPLIT_NAMES.get(name.lower(), "")


def split_tables(folder: Path, suffixes: Container[str]) -> list[Path]:
    """The files in a folder that are named after a split, or else the one that holds all of an undivided corpus."""
    tables = sorted(path for path in folder.iterdir() if path.suffix.lower() in suffixes)
    divided = [path for path in tables if split_named(path.stem)]
    return divided or [path for path in tables if path.stem.lower() == UNDIVIDED]


def split_of(path: Path, folder: Path) -> str:
    """The split that the nearest folder around `path`, up to the corpus folder itself, is named after, or ""."""
    names = [folder.name, *path.relative_to(folder).parent.parts]
    return next((split for name in reversed(names) if (split := split_named(name))), "")


def seconds(text: str, place: Place) -> float:
    """A time such as `3.2`, `3,2` or `1:02:03.5`."""
    if not (match := _TIME.fullmatch(text)):
        raise HarkjeError(f"'{text[:40]}' is not a time; write seconds, such as 12.5, or h:mm:ss", *place)
    return 3600 * int(match[1] or 0) + 60 * int(match[2] or 0) + float(match[3].replace(",", "."))
