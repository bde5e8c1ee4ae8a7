"""Meetings on disk: one SQLite file, and a folder for each meeting. A change that returned survives a crash."""

import json
import os
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, RLock
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import Field
from starlette.exceptions import HTTPException

from harkje.errors import HarkjeError
from harkje.server.cues import EditedCue
from harkje.settings import Settings
from harkje.subtitles.formats import read_transcript, write_transcript
from harkje.transcript import Transcript

FORMAT_VERSION = 1
DATABASE = "meetings.sqlite"
RECORDING, SOUND, HEARD, AGENDA = "recording", "sound.flac", "heard.json", "agenda"  # in a meeting's folder
MAX_CUES = 100_000
# A void meeting is not yet whole, or is being deleted. Nobody sees it, and the next start removes it.
State = Literal["void", "waiting", "running", "live", "ready", "failed"]
_SCHEMA = f"""
BEGIN;
CREATE TABLE meetings (
    id TEXT PRIMARY KEY, created REAL, title TEXT, options TEXT, state TEXT DEFAULT 'void',
    duration REAL DEFAULT 0, message TEXT DEFAULT '', attempts INTEGER DEFAULT 0
);
CREATE TABLE cues (
    meeting TEXT REFERENCES meetings ON DELETE CASCADE, id TEXT, version INTEGER, cue TEXT, PRIMARY KEY (meeting, id)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Options(Settings):
    profile: str
    file: str = ""  # the recording's name, as the client gave it
    speakers: bool = False
    terms: tuple[str, ...] = ()
    agenda: dict[str, str] = Field(default_factory=dict)  # our name for each document, and the client's


@dataclass(frozen=True)
class Meeting:
    id: str
    created: float
    title: str
    options: Options
    state: State
    duration: float
    message: str
    attempts: int


class Change(Settings):
    id: str = Field(pattern=r"^\w{1,40}$")
    version: int = Field(ge=0, lt=2**53)  # that the editor last saw; 0 for a new cue
    cue: EditedCue | None  # None removes it


class Conflict(Exception):
    def __init__(self, current: list[dict[str, Any]]) -> None:
        self.current = current


class Store:
    def __init__(self, folder: Path) -> None:
        self._root = folder = folder.resolve()
        if folder.exists() and not (folder / DATABASE).exists() and any(folder.iterdir()):
            raise HarkjeError("this folder holds other files; give --data a new or empty one", folder)
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        (folder / DATABASE).touch()
        self._lock, self._deleting = RLock(), Lock()
        self._claim = FileLock(folder / "lock", thread_local=False)
        try:
            self._claim.acquire(timeout=0)
        except Timeout:
            raise HarkjeError("another server uses this folder; stop it, or give --data another", folder) from None
        self._database = _connect(folder / DATABASE)
        self.scratch = folder / "scratch"
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()
        for meeting in self.meetings("void"):
            self.delete(meeting.id)

    def close(self) -> None:
        with self._lock:
            self._database.close()
        self._claim.release()

    def folder(self, key: str) -> Path:
        return self._root / key

    def create(self, title: str, options: Options) -> str:
        key = secrets.token_hex(8)
        row = key, time.time(), title, options.model_dump_json()
        self._run("INSERT INTO meetings (id, created, title, options) VALUES (?, ?, ?, ?)", *row)
        self.folder(key).mkdir()
        return key

    def update(self, key: str, **fields: object) -> None:
        """A meeting that is being deleted stays so."""
        names = ", ".join(f"{name} = ?" for name in fields)
        self._run(f"UPDATE meetings SET {names} WHERE id = ? AND state != 'void'", *fields.values(), key)

    def publish(self, key: str, state: State, duration: float = 0) -> None:
        """Make a new meeting seen, once its files are safely on the disk."""
        self._sync(key)
        self._run("UPDATE meetings SET state = ?, duration = ? WHERE id = ?", state, duration, key)

    def has(self, key: str) -> bool:
        return bool(self._run("SELECT 1 FROM meetings WHERE id = ? AND state != 'void'", key))

    def meeting(self, key: str) -> Meeting:
        for row in self._run("SELECT * FROM meetings WHERE id = ? AND state != 'void'", key):
            return _meeting(*row)
        raise HTTPException(404, "there is no such meeting; it may have been deleted")

    def meetings(self, *states: State) -> list[Meeting]:
        """Those in any of the states, the oldest first."""
        marks = ", ".join("?" * len(states))
        rows = self._run(f"SELECT * FROM meetings WHERE state IN ({marks}) ORDER BY created", *states)
        return [_meeting(*row) for row in rows]

    def delete(self, key: str) -> None:
        self.update(key, state="void")
        with self._deleting, suppress(FileNotFoundError):
            shutil.rmtree(self.folder(key))
        self._run("DELETE FROM meetings WHERE id = ?", key)

    def finish(self, key: str, heard: Transcript, cues: Sequence[EditedCue], message: str = "") -> None:
        write_transcript(heard, self.folder(key) / HEARD)
        self._sync(key)
        rows = [(key, str(number), cue.model_dump_json()) for number, cue in enumerate(cues, 1)]
        with self._transaction() as database:
            database.executemany("INSERT INTO cues VALUES (?, ?, 1, ?)", rows)
            self.update(key, state="ready", duration=heard.duration, message=message)

    def heard(self, key: str) -> Transcript:
        """What the recogniser made of it, before any edit."""
        return read_transcript(self.folder(key) / HEARD)

    def cues(self, key: str) -> list[EditedCue]:
        rows = self._run("SELECT cue FROM cues WHERE meeting = ? AND cue != 'null' ORDER BY rowid", key)
        return sorted((EditedCue.model_validate_json(cue) for (cue,) in rows), key=lambda cue: cue.start)

    def cues_as_json(self, key: str) -> str:
        """Each as a `Change`. They are not parsed, which would take longer than all else in opening a meeting."""
        rows = self._run("SELECT id, version, cue FROM cues WHERE meeting = ? AND cue != 'null' ORDER BY rowid", key)
        return "[" + ",".join('{{"id":"{}","version":{},"cue":{}}}'.format(*row) for row in rows) + "]"

    def edit(self, key: str, changes: Sequence[Change]) -> dict[str, int]:
        """Make all changes or none, and return the new versions. Sending a change again does no harm."""
        versions, conflicts = {}, []
        with self._transaction() as database:
            if self.meeting(key).state != "ready":
                raise HTTPException(409, "the meeting has no cues yet; wait until it is ready")
            for change in changes:
                cue = change.cue.model_dump_json() if change.cue else "null"
                found = self._run("SELECT version, cue FROM cues WHERE meeting = ? AND id = ?", key, change.id)
                version, stored = found[0] if found else (0, "null")
                if stored != cue and version != change.version:
                    conflicts.append({"id": change.id, "version": version, "cue": json.loads(stored)})
                elif stored != cue:
                    version += 1
                    database.execute(
                        "INSERT INTO cues VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET version = ?3, cue = ?4",
                        (key, change.id, version, cue),
                    )
                versions[change.id] = version
            if conflicts:
                raise Conflict(conflicts)
            if self._run("SELECT count(*) FROM cues WHERE meeting = ?", key)[0][0] > MAX_CUES:
                raise HTTPException(413, f"a meeting may have {MAX_CUES:,} cues at most")
        return versions

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._database:
            self._database.execute("BEGIN")
            yield self._database

    def _sync(self, key: str) -> None:
        for path in (*self.folder(key).rglob("*"), self.folder(key), self._root):
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _meeting(key: str, created: float, title: str, options: str, *rest: Any) -> Meeting:
    return Meeting(key, created, title, Options.model_validate_json(options), *rest)


def _connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    try:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version not in (0, FORMAT_VERSION):
            raise HarkjeError(f"this has format {version}, and Harkje reads {FORMAT_VERSION}; upgrade Harkje", path)
        # Deleted text is overwritten, and no write-ahead log keeps a copy of it.
        database.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA;")
        if not version:
            database.executescript(_SCHEMA)
    except sqlite3.DatabaseError as error:
        raise HarkjeError(f"this is damaged ({error}); restore it from a backup", path) from None
    return database
