"""A recording, and all that tells what is said in it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harkje.corpora.readers.layout import MEDIA_SUFFIXES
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
    """The recordings among and below these paths, each with the documents beside it that have its name.

    Of `raad.wav` and `raad.mp4`, only the less lossy one counts.
    """
    files = {file for path in paths for file in (path.rglob("*") if path.is_dir() else [path])}
    recordings = {
        file.with_suffix(""): file
        for suffix in reversed(MEDIA_SUFFIXES)
        for file in files
        if file.suffix.lower() == suffix and not file.name.startswith(".")
    }
    documents = defaultdict(list)
    for file in sorted(file for folder in {name.parent for name in recordings} for file in folder.iterdir()):
        if file.suffix.lower() in READERS:
            documents[file.with_suffix("")].append(file)
    return [Meeting(recordings[name], tuple(documents[name])) for name in sorted(recordings)]
