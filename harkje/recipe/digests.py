"""Content digests of files and folders, remembered so that an untouched file is read only once."""

import hashlib
import time
from pathlib import Path

from harkje.files import read_json, write_json

_CLOCK_TICK = 2  # seconds; a file written this recently can change again without a new time stamp


class Digests:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._known: dict[str, list] = read_json(store) if store.exists() else {}
        self._changed = False

    def of(self, path: Path) -> str | None:
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.is_file())
            listing = [(file.relative_to(path).as_posix(), self.of(file)) for file in files]
            return hashlib.sha256(ascii(listing).encode()).hexdigest()[:24]
        if not path.is_file():
            return None
        status = path.stat()
        signature = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        known_signature, digest = self._known.get(str(path), (None, None))
        if signature != known_signature:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()[:24]
            if time.time() - status.st_ctime > _CLOCK_TICK:
                self._known[str(path)], self._changed = [signature, digest], True
        return digest

    def save(self) -> None:
        if self._changed:
            write_json(self._store, self._known)
            self._changed = False
