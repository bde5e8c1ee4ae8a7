"""Carries captions from a live stream to the pages that show them. For the event loop's thread."""

import asyncio
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from starlette.exceptions import HTTPException

from harkje.live.captions import Piece

DEFAULT_ROOM = "main"
HISTORY = 100  # pieces, for a page that is opened late
BACKLOG = 500  # messages; a page that is this far behind misses the next


@dataclass
class Room:
    is_live: bool = False
    history: deque[Piece] = field(default_factory=lambda: deque(maxlen=HISTORY))
    viewers: set[asyncio.Queue[dict[str, Any]]] = field(default_factory=set)

    def show(self, final: Sequence[Piece], partial: str) -> None:
        self.history.extend(final)
        for viewer in self.viewers:
            if not viewer.full():
                viewer.put_nowait(self.message(final, partial))

    def message(self, final: Sequence[Piece], partial: str) -> dict[str, Any]:
        return {"live": self.is_live, "final": [piece._asdict() for piece in final], "partial": partial}


class Rooms:
    def __init__(self) -> None:
        self._rooms: dict[str, Room] = {}

    @contextmanager
    def feeding(self, name: str) -> Iterator[Room]:
        with self._open(name) as room:
            if room.is_live:
                raise HTTPException(409, "this room has a stream already; stop that, or name another room")
            room.is_live = True
            room.show([], "")
            try:
                yield room
            finally:
                room.is_live = False
                room.show([Piece(" ")], "")
                room.history.clear()

    @contextmanager
    def watching(self, name: str) -> Iterator[asyncio.Queue[dict[str, Any]]]:
        viewer: asyncio.Queue[dict[str, Any]] = asyncio.Queue(BACKLOG)
        with self._open(name) as room:
            viewer.put_nowait(room.message(room.history, ""))
            room.viewers.add(viewer)
            try:
                yield viewer
            finally:
                room.viewers.remove(viewer)

    @contextmanager
    def _open(self, name: str) -> Iterator[Room]:
        room = self._rooms.setdefault(name, Room())
        try:
            yield room
        finally:
            if not (room.is_live or room.viewers):
                del self._rooms[name]
