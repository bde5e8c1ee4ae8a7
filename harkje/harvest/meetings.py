"""A recording, and all that tells what is said in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harkje.corpora.readers.layout import MEDIA_SUFFIXES
from harkje.errors import HarkjeError
from harkje.text.formats import READERS


@dataclass(frozen=True)
class Meeting:
    media: Path
    texts: tuple[Path, ...] = ()  # minutes or subtitles, as documents or folders of them
    channel: int | None = None  # that of the floor; None mixes all
    interpreters: tuple[tuple[str, Path | int], ...] = ()  # a language, and a recording or a channel of `media`
    translations: tuple[tuple[str, Path], ...] = ()  # a language, and a document in it

    @property
    def files(self) -> list[Path]:
        others = (source for _, source in (*self.interpreters, *self.translations) if isinstance(source, Path))
        return [self.media, *self.texts, *others]


def find_meetings(paths: Iterable[Path]) -> list[Meeting]:
    """These recordings and those below these folders, each with the documents beside it that have its name."""
    recordings: dict[Path, None] = {}
    for path in paths:
        below = sorted(
            file for file in path.rglob("*") if file.suffix.lower() in MEDIA_SUFFIXES and file.name[0] != "."
        )
        if path.is_dir() and not below:
            raise HarkjeError(f"this folder holds no recording ({', '.join(MEDIA_SUFFIXES)}); check its name", path)
        recordings |= dict.fromkeys(below or [path] * (path.suffix.lower() not in READERS))
    documents: dict[Path, list[Path]] = {}
    for folder in {path.parent for path in recordings}:
        for file in sorted(folder.iterdir()):
            if file.suffix.lower() in READERS:
                documents.setdefault(file.with_suffix(""), []).append(file)
    return [Meeting(path, tuple(documents.get(path.with_suffix(""), ()))) for path in recordings]
