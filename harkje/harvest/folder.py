"""A folder of harvested speech. It keeps each recording's part, so a run resumes and later runs add to it."""

import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from harkje import __version__
from harkje.corpora.manifests import write_manifest
from harkje.corpora.utterance import identifier
from harkje.errors import HarkjeError
from harkje.files import read_json, read_text, write_json, write_text
from harkje.harvest.harvester import Crop
from harkje.harvest.meetings import Meeting
from harkje.resume import Outputs, signature

MANIFEST, REPORT, PARTS = "train.jsonl", "report.json", "recordings"
log = logging.getLogger("harkje")


def claim(folder: Path) -> None:
    if folder.exists() and not (folder / PARTS / ".harvest").exists() and (folder.is_file() or any(folder.iterdir())):
        raise HarkjeError("this exists and holds other files; name an empty folder, or an earlier harvest", folder)


def gather(
    meetings: Sequence[Meeting], harvest: Callable[[Meeting, str], Crop], origin: str, folder: Path
) -> list[HarkjeError | OSError]:
    """Harvest the meetings that are not done yet with the settings `origin`. Returns the errors of those that fail."""
    claim(folder)
    write_text(folder / PARTS / ".harvest", "")
    errors: list[HarkjeError | OSError] = []
    for meeting in meetings:
        name = _name(meeting)
        cuts, account = (folder / PARTS / f"{name}.{kind}" for kind in ("jsonl", "json"))
        outputs = Outputs([cuts, account], ascii([__version__, origin, meeting, *map(signature, meeting.files)]))
        if outputs.are_done():
            log.info("%s: done already", meeting.media)
            continue
        log.info("%s: with %s", meeting.media, ", ".join(path.name for path in meeting.texts) or "no text")
        try:
            crop = harvest(meeting, name)
            with outputs.writing():
                write_manifest(cuts, crop.utterances)
                seconds = {fate: round(value, 2) for fate, value in crop.seconds.items()}
                write_json(account, {"media": str(meeting.media), "cuts": len(crop.utterances), "seconds": seconds})
        except (HarkjeError, OSError) as error:
            errors.append(error)
    _pool(folder)
    return errors


def report_lines(folder: Path) -> Iterator[str]:
    """The hours that were kept, and why the rest was dropped."""
    hours = read_json(folder / REPORT)["hours"]
    for fate, value in hours.items():
        yield f"{fate:<22}{value:8.3f} h {value / (sum(hours.values()) or 1):7.1%}"


def _name(meeting: Meeting) -> str:
    """Councils give each year's recordings the same names."""
    place = hashlib.sha256(ascii([meeting.media.resolve(), meeting.channel]).encode()).hexdigest()
    return f"{identifier(meeting.media.stem[:50], Counter())}-{place[:6]}"


def _pool(folder: Path) -> None:
    accounts = {path: read_json(path) for path in sorted((folder / PARTS).glob("[!.]*.json"))}  # no drafts
    seconds: Counter[str] = Counter()
    for account in accounts.values():
        seconds.update(account["seconds"])
    hours = {fate: round(total / 3600, 6) for fate, total in seconds.items()}
    write_text(folder / MANIFEST, "".join(read_text(path.with_suffix(".jsonl")) for path in accounts))
    write_json(folder / REPORT, {"hours": hours, "recordings": list(accounts.values())})
