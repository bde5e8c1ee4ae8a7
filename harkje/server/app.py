"""The web application, and the server that runs it."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from harkje.errors import HarkjeError
from harkje.live.sources import Source
from harkje.server import meetings, sockets, transcriptions
from harkje.server.guard import COOKIE, PAGES, Guard, cookie_of, error_response
from harkje.server.jobs import explained
from harkje.server.rooms import DEFAULT_ROOM
from harkje.server.service import Service, service_of
from harkje.server.store import Conflict
from harkje.server.streams import live_stream

RECONNECT = 2  # seconds
SWEEP = 60  # seconds between looks for expired meetings
GRACE = 5  # seconds that requests get when the server stops
_FILES = Path(__file__).with_name("pages")
_REFUSALS = HarkjeError, HTTPException, RequestValidationError, Conflict, ClientDisconnect, OSError, sqlite3.Error
log = logging.getLogger("harkje")


def make_server(service: Service, source: Source | None = None, **options: Any) -> uvicorn.Server:
    config = uvicorn.Config(
        _make_app(service, source),
        log_level="warning",
        access_log=False,  # an address may hold the token
        server_header=False,
        ws_max_size=sockets.MAX_FRAME,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=GRACE,
        **options,
    )
    return uvicorn.Server(config)


def _make_app(service: Service, source: Source | None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stop = Event()
        service.delete_expired()
        sweeping = asyncio.create_task(_sweep(service))
        following = asyncio.create_task(_follow(service, source, stop)) if source else None
        yield
        stop.set()
        sweeping.cancel()
        if following:
            await following
        service.close()

    app = FastAPI(lifespan=lifespan, openapi_url=None)  # its pages of documentation would load scripts from elsewhere
    app.state.service = service
    app.add_middleware(Guard, settings=service.settings)
    for kind in _REFUSALS:
        app.add_exception_handler(kind, _refuse)
    for module in (transcriptions, meetings, sockets):
        app.include_router(module.router)
    app.add_api_route("/api/session", _sign_in, methods=["POST"])
    for path, name in PAGES.items():
        app.add_route(path, partial(_page, name))
    app.mount("/pages", StaticFiles(directory=_FILES))
    return app


async def _page(name: str, request: Request) -> Response:
    return FileResponse(_FILES / name)


async def _sign_in(request: Request) -> Response:
    """A player and a websocket can send no header, so a page that has shown the token gets a cookie."""
    response, cookie = Response(status_code=204), cookie_of(service_of(request).settings.token)
    response.set_cookie(COOKIE, cookie, httponly=True, samesite="strict", secure=request.url.scheme == "https")
    return response


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Conflict):
        return JSONResponse({"conflicts": error.current}, 409)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return error_response(400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
    if isinstance(error, ClientDisconnect):
        return Response(status_code=499)
    status = error.status_code if isinstance(error, HTTPException) else 400 if isinstance(error, HarkjeError) else 500
    return error_response(status, explained(error))


async def _sweep(service: Service) -> None:
    while True:
        await asyncio.sleep(SWEEP)
        try:
            await asyncio.to_thread(service.delete_expired)
        except (OSError, sqlite3.Error) as error:
            log.error("error: expired meetings could not be deleted: %s", error)


async def _follow(service: Service, source: Source, stop: Event) -> None:
    """Feed the default room from the operator's source. A stream may start later, or break off for a while."""
    told = ""
    while not stop.is_set():
        news = f"{source.name} has ended"
        try:
            async with live_stream(service, DEFAULT_ROOM) as stream:
                with closing(source.follow(stop)) as pieces:
                    while (samples := await asyncio.to_thread(next, pieces, None)) is not None:
                        await stream.feed(samples)
        except (HarkjeError, HTTPException, OSError) as error:
            news = f"warning: {error}"
        if news != told:
            log.info(told := news)
        if not source.can_restart:
            return
        await asyncio.to_thread(stop.wait, RECONNECT)
