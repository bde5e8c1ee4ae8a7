"""Who may call the server, and how much they may send."""

import hmac
import ipaddress
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from harkje.server.settings import ServerSettings

COOKIE = "harkje"
UPLOADS = ("/v1/audio/transcriptions", "/api/meetings")
MAX_BODY = 32  # megabytes, for every other request
# These hold no data, and ask for the token themselves.
PAGES = {"/": "meetings.html", "/review": "review.html", "/captions": "captions.html"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


def cookie_of(token: str) -> str:
    return hmac.new(token.encode(), b"cookie", "sha256").hexdigest()


def error_response(status: int, message: str) -> JSONResponse:
    """In the shape that OpenAI's clients read."""
    kind = "server_error" if status >= 500 else "invalid_request_error"
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "10"}}.get(status)
    return JSONResponse({"error": {"message": message, "type": kind, "param": None, "code": None}}, status, headers)


class Guard:
    """Stands before every request and websocket."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        limit = self._settings.max_upload if scope["path"] in UPLOADS else MAX_BODY
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            received += len((message := await receive()).get("body", b""))
            _check_size(received, limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check_caller(connection)
            _check_size(int(connection.headers.get("content-length", 0)), limit)
        except HTTPException as refusal:
            return await error_response(refusal.status_code, refusal.detail)(scope, receive, send_with_headers)
        return await self._app(scope, receive_within_limit, send_with_headers)

    def _check_caller(self, connection: HTTPConnection) -> None:
        headers, path = connection.headers, connection.scope["path"]
        host = headers.get("host", "")
        if not self._settings.token:
            # Another site can point its own name at loopback, and a proxy brings others here.
            name = host if host.endswith("]") else host.rsplit(":", 1)[0]
            if not is_loopback(name) or "forwarded" in headers or "x-forwarded-for" in headers:
                raise HTTPException(403, "without a token the server answers only to localhost; set HARKJE_TOKEN")
        if path in PAGES or path.startswith("/pages/"):
            return
        is_own_origin = headers.get("origin", f"//{host}").partition("//")[2] == host
        if not is_own_origin or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise HTTPException(403, "the pages of other sites cannot call this server")
        if self._settings.token and not self._has_token(connection):
            raise HTTPException(401, "the token is wrong or missing; send it as the API key")

    def _has_token(self, connection: HTTPConnection) -> bool:
        token = self._settings.token
        offers = [
            (connection.headers.get("authorization", "").partition(" ")[2], token),
            (connection.cookies.get(COOKIE, ""), cookie_of(token)),
        ]
        if connection.scope["type"] == "websocket":  # Vosk's clients can set nothing but the address
            offers.append((connection.query_params.get("token", ""), token))
        return any(hmac.compare_digest(offer.encode(), right.encode()) for offer, right in offers)


def _check_size(size: int, megabytes: float) -> None:
    if size > megabytes * 1e6:
        raise HTTPException(413, f"a request may have {megabytes:g} MB at most; send less, such as the sound alone")
