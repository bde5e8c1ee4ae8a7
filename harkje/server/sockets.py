"""The websockets: Vosk's protocol for sound that comes in, and captions that go out."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from starlette.exceptions import HTTPException
from starlette.websockets import WebSocketState

from harkje.audio.media import SAMPLE_RATE
from harkje.errors import HarkjeError
from harkje.live.sources import Pcm, checked_rate
from harkje.server.jobs import explained
from harkje.server.rooms import DEFAULT_ROOM
from harkje.server.service import service_of
from harkje.server.streams import LiveStream, live_stream
from harkje.server.uploads import printable
from harkje.subtitles.words import text_of
from harkje.transcript import Word

MAX_FRAME = 4 * 2**20  # bytes
IDLE = 60  # seconds without a frame, after which a stream gives up its place
_REFUSED, _TRY_LATER, _MAX_REASON = 1008, 1013, 123  # RFC 6455
router = APIRouter()


@router.websocket("/ws")
async def recognise(socket: WebSocket, room: str = "") -> None:
    async with _accepted(socket), live_stream(service_of(socket), printable(room)) as stream:
        await _converse(socket, stream)


async def _converse(socket: WebSocket, stream: LiveStream) -> None:
    pcm = Pcm(SAMPLE_RATE)
    while True:
        try:
            async with asyncio.timeout(IDLE):
                message = await socket.receive()
        except TimeoutError:
            raise HarkjeError(f"nothing came for {IDLE} s; keep sending, also in silence") from None
        if message["type"] == "websocket.disconnect":
            return
        if (data := message.get("bytes")) is not None:
            final = await stream.feed(pcm(data))
            await socket.send_json(_result(final) if final else {"partial": text_of(stream.listener.pending)})
            continue
        order = _order(message["text"])
        if isinstance(config := order.get("config"), dict):
            pcm = Pcm(checked_rate(config.get("sample_rate", pcm.rate)))
        elif "eof" in order or "reset" in order:
            await socket.send_json(_result(await stream.feed(pcm(b""), is_last=True)))
            if "eof" in order:
                return
        else:
            raise HarkjeError("a text frame must be a JSON object with config, reset or eof; send sound as binary")


def _order(text: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(order := json.loads(text), dict):
            return order
    return {}


def _result(words: Sequence[Word]) -> dict[str, Any]:
    return {
        "result": [
            {
                "conf": word.confidence,
                "start": round(word.start, 3),
                "end": round(word.end, 3),
                "word": word.text,
                "language": word.language,
            }
            for word in words
        ],
        "text": text_of(words),
    }


@router.websocket("/ws/captions")
async def watch(socket: WebSocket, room: str = DEFAULT_ROOM) -> None:
    service = service_of(socket)

    async def relay(messages: asyncio.Queue[dict[str, Any]]) -> None:
        with suppress(WebSocketDisconnect):
            while True:
                await socket.send_json(await messages.get())

    async with _accepted(socket):
        with service.viewers.one(), service.rooms.watching(printable(room)) as messages:
            relaying = asyncio.create_task(relay(messages))
            try:
                await socket.receive()  # a page has nothing to say but goodbye
            finally:
                relaying.cancel()


@asynccontextmanager
async def _accepted(socket: WebSocket) -> AsyncIterator[None]:
    """A refusal is given as the reason for closing, which a browser can read, unlike a refused handshake."""
    await socket.accept()
    code, reason = 1000, ""
    try:
        yield
    except WebSocketDisconnect:
        return
    except (HarkjeError, HTTPException, OSError) as error:
        code = _TRY_LATER if isinstance(error, HTTPException) and error.status_code == 429 else _REFUSED
        reason = explained(error).encode()[:_MAX_REASON].decode(errors="ignore")
    if socket.client_state == WebSocketState.CONNECTED:
        with suppress(WebSocketDisconnect):
            await socket.close(code, reason)
