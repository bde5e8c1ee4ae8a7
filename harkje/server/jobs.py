"""Transcribes uploaded meetings in the background, one at a time, and takes up again what a restart broke off."""

import logging
from pathlib import Path

import soundfile
from starlette.exceptions import HTTPException

from harkje.adaptation.papers import Paper, read_papers
from harkje.audio.media import SAMPLE_RATE, limited_to, stream_samples
from harkje.errors import HarkjeError
from harkje.recognizer import Recognizer
from harkje.server.capacity import lane
from harkje.server.cues import cues_to_edit
from harkje.server.store import AGENDA, RECORDING, SOUND, Meeting, Store
from harkje.server.uploads import known_as
from harkje.subtitles.profiles import PROFILES

ATTEMPTS = 5  # so that a recording that crashes the server does not do so for ever
NICENESS = 10
_SOUND_SHARE = 0.05  # of a job's progress
log = logging.getLogger("harkje")


class Stopped(Exception):
    """Nobody wants the result any more."""


def open_sound(folder: Path) -> soundfile.SoundFile:
    """A meeting's sound in a form that every browser plays, and can search."""
    return soundfile.SoundFile(folder / SOUND, "w", SAMPLE_RATE, 1, "PCM_16")


class Jobs:
    def __init__(self, store: Store, recognizer: Recognizer, max_hours: float) -> None:
        self._store, self._recognizer, self._max_hours = store, recognizer, max_hours
        self._lane = lane(NICENESS)
        self.progress: dict[str, float] = {}  # of each meeting that waits or runs, from 0 to 1
        for meeting in store.meetings("running", "waiting"):
            if meeting.attempts < ATTEMPTS:
                store.update(meeting.id, state="waiting")
                self.add(meeting.id)
            else:
                store.update(meeting.id, state="failed", message=f"the server died {ATTEMPTS} times during this job")

    def add(self, key: str) -> None:
        self.progress[key] = 0.0
        self._lane.submit(self._run, key)

    def cancel(self, key: str) -> None:
        """The job stops at its next window."""
        self.progress.pop(key, None)

    def close(self) -> None:
        self.progress.clear()
        self._lane.shutdown()

    def _run(self, key: str) -> None:
        store = self._store
        try:
            self._report(key, 0)
            meeting = store.meeting(key)
            store.update(key, state="running", attempts=meeting.attempts + 1, message="")
            with known_as(store.folder(key) / RECORDING, meeting.options.file), limited_to(self._max_hours):
                self._transcribe(meeting)
            self.progress.pop(key, None)
        except Stopped:
            store.update(key, state="waiting", attempts=0)
        except Exception as error:
            if self.progress.pop(key, None) is not None:
                store.update(key, state="failed", message=explained(error))
        finally:
            if not store.has(key):  # it was deleted while files were still being written
                store.delete(key)

    def _transcribe(self, meeting: Meeting) -> None:
        key, options, folder = meeting.id, meeting.options, self._store.folder(meeting.id)
        seconds, duration = 0.0, max(meeting.duration, 1)
        with open_sound(folder) as sound:
            for samples in stream_samples(folder / RECORDING):
                sound.write(samples)
                seconds += len(samples) / SAMPLE_RATE
                self._report(key, _SOUND_SHARE * min(1, seconds / duration))
        documents, notes = _papers({folder / AGENDA / ours: theirs for ours, theirs in options.agenda.items()})
        recognizer = self._recognizer.with_options(options.terms, documents, options.speakers)
        heard = recognizer.transcribe(
            folder / RECORDING, lambda done: self._report(key, _SOUND_SHARE + (1 - _SOUND_SHARE) * done / seconds)
        )
        self._store.finish(key, heard, cues_to_edit(heard, PROFILES[options.profile]), "; ".join(notes))

    def _report(self, key: str, share: float) -> None:
        if key not in self.progress:
            raise Stopped
        self.progress[key] = share


def _papers(documents: dict[Path, str]) -> tuple[list[Paper], list[str]]:
    """The documents that can be used, and a note on each other, under the client's name for it."""
    notes = []

    def note(path: Path, error: HarkjeError) -> None:
        notes.append(f"left out {error}".replace(str(path), documents[path]))

    return read_papers(list(documents), on_skip=note), notes


def explained(error: Exception) -> str:
    """What a client may be told."""
    if isinstance(error, HTTPException):
        return error.detail
    if isinstance(error, HarkjeError):
        return str(error)
    log.error("error: a request or a job failed", exc_info=error)
    cause = error.strerror if isinstance(error, OSError) else "its log has the cause"
    return f"the server failed: {cause}"
