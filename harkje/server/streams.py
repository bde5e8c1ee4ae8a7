"""A live stream inside the server: it is heard off the event loop, is kept as a meeting, and may feed a room."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import numpy as np
from starlette.exceptions import HTTPException

from harkje.audio.media import Samples
from harkje.live.captions import Captioner, Piece
from harkje.live.listener import Listener
from harkje.server.capacity import CORES, lane, use_cores
from harkje.server.journal import Journal, conclude
from harkje.server.rooms import Room
from harkje.server.service import Service
from harkje.transcript import Word


class LiveStream:
    def __init__(self, service: Service, room_name: str, room: Room | None) -> None:
        self.listener = Listener(service.recognizer.system, service.settings.quick)
        self._service, self._room_name, self._room = service, room_name, room
        self._captioner = Captioner(self.listener.system.restorer)
        self._journal: Journal | None = None  # from the first sound on
        self._lane = lane()
        self._hearing = service.conformer_lane if self.listener.keeps_state else self._lane

    async def feed(self, samples: Samples, is_last: bool = False) -> list[Word]:
        """The words that have become final; with `is_last`, all of them."""
        hours = self._service.settings.max_hours
        if self.listener.seconds > 3600 * hours and not is_last:
            raise HTTPException(413, f"a stream may last {hours:g} hours at most; start another")
        if not self._journal:
            await asyncio.wrap_future(self._lane.submit(self._begin))
        partial = self._captioner.partial
        final, pieces = await asyncio.wrap_future(self._hearing.submit(self._hear, samples, is_last))
        if self._room and (pieces or partial != self._captioner.partial):
            self._room.show(pieces, self._captioner.partial)
        return final

    async def close(self) -> None:
        try:
            if self.listener.seconds:
                await self.feed(np.zeros(0, np.float32), is_last=True)
        finally:
            concluded = self._lane.submit(self._conclude)
            self._lane.shutdown(wait=False)
            await asyncio.wrap_future(concluded)

    def _begin(self) -> None:
        self._journal = Journal(self._service.store, self._service.settings, self._room_name)

    def _hear(self, samples: Samples, is_last: bool) -> tuple[list[Word], list[Piece]]:
        service, listener = self._service, self.listener
        # The conformer's sums, and so its words, must not depend on how many others are listening.
        use_cores(1 if listener.keeps_state else max(1, CORES // service.streams.taken))
        final = listener.feed(samples) + (listener.finish() if is_last else [])
        if self._journal:
            self._journal.write(samples, final)
        pieces = self._captioner.add(final, listener.pending, not listener.hears_speech) if self._room else []
        return final, pieces

    def _conclude(self) -> None:
        if self._journal:
            self._journal.close()
            conclude(self._service.store, self._journal.key, self.listener.system.restorer, self.listener.seconds)


@asynccontextmanager
async def live_stream(service: Service, room_name: str) -> AsyncIterator[LiveStream]:
    with service.streams.one(), service.rooms.feeding(room_name) if room_name else nullcontext() as room:
        stream = LiveStream(service, room_name, room)
        try:
            yield stream
        finally:
            await stream.close()
