"""Remembering what each output of a batch was made from, so that a second run does only what is left."""

import hashlib
import stat
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harkje.files import write_text

RECORDS = ".harkje"  # a folder beside the outputs


def signature(path: Path) -> str:
    """Changes whenever a file, or a file in a folder, is written or replaced. No video is read for it."""
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return ascii([_state(file) for file in files])


def _state(path: Path) -> tuple[object, ...]:
    # The time of the last change, unlike that of the last write, cannot be set back.
    if path.exists() and stat.S_ISREG((status := path.stat()).st_mode):
        return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return (uuid.uuid4(),)  # nobody knows what a pipe will hold


class Outputs:
    """The files that are made from one source. `origin` describes all that their content depends on."""

    def __init__(self, targets: Sequence[Path], origin: str) -> None:
        self.targets = targets
        self._records = [target.parent / RECORDS / target.name for target in targets]
        self._key = hashlib.sha256(ascii(origin).encode()).hexdigest()

    def are_done(self) -> bool:
        return all(
            target.is_file() and record.is_file() and record.read_bytes() == self._key.encode()
            for target, record in zip(self.targets, self._records, strict=True)
        )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The old records go first, so a run that is killed in here leaves none that is wrong."""
        for record in self._records:
            record.unlink(missing_ok=True)
        yield
        for record in self._records:
            write_text(record, self._key)
