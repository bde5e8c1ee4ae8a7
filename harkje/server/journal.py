"""Keeps what a live stream says as a meeting, word by word, so that a crash loses none of it."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict

from harkje.audio.media import Samples
from harkje.readable.restorer import Restorer
from harkje.server.cues import cues_to_edit
from harkje.server.jobs import open_sound
from harkje.server.settings import ServerSettings
from harkje.server.store import Options, Store
from harkje.subtitles.profiles import PROFILES
from harkje.transcript import Transcript, Word

WORDS = "words.jsonl"


class Journal:
    def __init__(self, store: Store, settings: ServerSettings, room: str) -> None:
        title = f"Live {time.strftime('%Y-%m-%d %H.%M')} {room}".strip()
        self.key = store.create(title, Options(profile=settings.profile))
        self._words = (store.folder(self.key) / WORDS).open("a", encoding="utf-8")
        self._sound = open_sound(store.folder(self.key)) if settings.record_live else None
        store.publish(self.key, "live")

    def write(self, samples: Samples, final: Sequence[Word]) -> None:
        if final:
            self._words.writelines(json.dumps(asdict(word)) + "\n" for word in final)
            self._words.flush()
        if self._sound:
            self._sound.write(samples)

    def close(self) -> None:
        self._words.close()
        if self._sound:
            self._sound.close()


def conclude(store: Store, key: str, restorer: Restorer, duration: float = 0.0) -> None:
    """Make a journal ready for review. One without words leaves nothing behind."""
    path = store.folder(key) / WORDS
    words = tuple(Word(**json.loads(line)) for line in path.read_bytes().split(b"\n")[:-1])  # the last may be cut off
    if not words:
        store.delete(key)
        return
    heard = restorer(Transcript(words, max(duration, words[-1].end)))
    store.finish(key, heard, cues_to_edit(heard, PROFILES[store.meeting(key).options.profile]))
    path.unlink()
