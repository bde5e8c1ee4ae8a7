"""Which documents belong to which recording, after de Vos and Verberne (section 3.3)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from harkje.errors import HarkjeError
from harkje.harvest.meetings import find_meetings
from harkje.research.dates import Dated, find_date
from harkje.tables import read_table
from harkje.text.formats import READERS, read_paragraphs

DAYS_BEFORE, DAYS_AFTER = 5, 2  # how a document may be dated, counted from its recording
OPENING_PARAGRAPHS = 10

Dates = dict[Path, Dated | None]


@dataclass(frozen=True)
class Link:
    """Paths are relative to the folder of meetings. A recording or a document that has no partner stands alone."""

    recording: Path | None
    document: Path | None
    status: Literal["sure", "doubtful", "alone"]
    reason: str

    def row(self) -> dict[str, str]:
        recording, document = (path.as_posix() if path else "" for path in (self.recording, self.document))
        return {"recording": recording, "document": document, "status": self.status, "reason": self.reason}


def recording_date(path: Path) -> Dated | None:
    return _first_date([path.stem, *reversed(path.parent.parts)])


def link(folder: Path) -> list[Link]:
    """Every recording and every document in and below the folder, each in one link at least."""
    if not folder.is_dir():
        raise HarkjeError("this is not a folder; name one that holds the recordings and their documents", folder)
    found = (meeting.media.relative_to(folder) for meeting in find_meetings([folder]))
    recordings = {path: recording_date(path) for path in found if _is_visible(path)}
    if not recordings:
        raise HarkjeError("there is no recording in or below this folder; check its name", folder)
    shelves = _Shelves(recordings)
    files = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    links: list[Link] = []
    documents: Dates = {}
    for document in (path for path in files if path.suffix.lower() in READERS and _is_visible(path)):
        # A meeting's folder holds letters of other dates, so its name comes first.
        dated = _first_date([*reversed(document.parent.parts), document.stem])
        beside = shelves.beside(document, dated)
        links += beside
        documents[document] = dated if dated or beside else _date_inside(folder / document)
    links += _by_date(documents, recordings, _paths_in(links))
    links += _alone(documents, recordings, _paths_in(links))
    return sorted(links, key=lambda each: (each.recording is None, each.recording or Path(), each.document or Path()))


def read_links(path: Path, folder: Path) -> list[Link]:
    """A table of links as the user has edited it."""
    links = []
    for line, cells in read_table(path, ("recording", "document")):
        recording, document = (_as_on_disk(cell, folder) if cell else None for cell in cells.values())
        if recording and (recording.is_absolute() or ".." in recording.parts):
            raise HarkjeError(f"name the recording '{recording}' by its path below {folder}", path, line)
        if missing := [name for name in (recording, document) if name and not (folder / name).exists()]:
            raise HarkjeError(f"there is no '{missing[0]}' in {folder}; mend this row", path, line)
        links.append(Link(recording, document, "sure" if recording and document else "alone", "as listed"))
    if not any(each.recording for each in links):
        raise HarkjeError("this names no recording; add a row for each", path)
    return links


def _as_on_disk(cell: str, folder: Path) -> Path:
    """Windows writes backslashes, and macOS takes accents apart."""
    name = cell.replace("\\", "/")
    forms = name, normalize("NFC", name), normalize("NFD", name)
    return Path(next((form for form in forms if (folder / form).exists()), name))


def documents_of(links: Iterable[Link]) -> dict[Path, list[Path]]:
    documents: dict[Path, list[Path]] = {}
    for each in links:
        if each.recording:
            documents.setdefault(each.recording, []).extend(filter(None, [each.document]))
    return documents


class _Shelves:
    """The recordings by their names, and by the subfolders that they are in or below."""

    def __init__(self, recordings: Dates) -> None:
        self._by_name = {path.with_suffix(""): path for path in recordings}
        self._by_folder: dict[Path, list[Path]] = defaultdict(list)
        self._days: dict[Path, set[date | None]] = defaultdict(set)
        for path, dated in recordings.items():
            for folder in path.parents[:-1]:
                self._by_folder[folder].append(path)
                self._days[folder].add(dated.day if dated else None)

    def beside(self, document: Path, dated: Dated | None) -> list[Link]:
        """The recording of the same name, or those of one day that share a folder of their own with the document."""
        if recording := self._by_name.get(document.with_suffix("")):
            return [Link(recording, document, "sure", "same name")]
        folder = next((folder for folder in document.parents if folder in self._by_folder), None)
        if not folder or len(self._days[folder]) > 1 or (dated and dated.day not in self._days[folder]):
            return []
        return [Link(recording, document, "sure", "same folder") for recording in self._by_folder[folder]]


def _by_date(documents: Dates, recordings: Dates, linked: set[Path | None]) -> Iterator[Link]:
    """Another meeting's document serves only a recording that has none of its own, as on a meeting's second day."""
    by_day = defaultdict(list)
    for path, dated in documents.items():
        if dated:
            by_day[dated.day.toordinal()].append((path, dated))
    held = {path: dated for path, dated in recordings.items() if dated}
    days_held = {dated.day.toordinal() for dated in held.values()}
    for recording, own in held.items():
        day = own.day.toordinal()
        has_own = recording in linked or any(path not in linked for path, _ in by_day[day])
        for other in range(day - DAYS_BEFORE, day + DAYS_AFTER + 1):
            for document, dated in by_day[other]:
                is_free = document not in linked and (other == day or other not in days_held)
                if is_free or (other != day and not has_own):
                    doubts = "; ".join(filter(None, dict.fromkeys((_distance(other - day), own.doubt, dated.doubt))))
                    yield Link(recording, document, "doubtful" if doubts else "sure", doubts or "same day")


def _alone(documents: Dates, recordings: Dates, linked: set[Path | None]) -> Iterator[Link]:
    for path, dated in (recordings | documents).items():
        if path not in linked:
            reason = f"nothing else is dated near {dated.day}" if dated else "it has no date"
            yield Link(path, None, "alone", reason) if path in recordings else Link(None, path, "alone", reason)


def _paths_in(links: Iterable[Link]) -> set[Path | None]:
    return {path for each in links for path in (each.recording, each.document)}


def _distance(days: int) -> str:
    return f"dated {abs(days)} day{'s' * (abs(days) > 1)} {'after' if days > 0 else 'before'}" if days else ""


def _first_date(names: Sequence[str]) -> Dated | None:
    return next(filter(None, map(find_date, names)), None)


def _date_inside(document: Path) -> Dated | None:
    with suppress(HarkjeError):  # then it has no date
        if dated := _first_date([text[:500] for text in islice(read_paragraphs(document), OPENING_PARAGRAPHS)]):
            return Dated(dated.day, "its date is taken from its text")
    return None


def _is_visible(path: Path) -> bool:
    return not any(part.startswith((".", "~$")) for part in path.parts)
