"""`harkje serve`: the transcription API, live captions and the review page."""

import argparse
import os
import socket
import tempfile
from contextlib import closing
from pathlib import Path

from harkje.cli import log
from harkje.cli.live import SOURCE_HELP, add_live_options, positive
from harkje.cli.subtitles import language_code
from harkje.errors import HarkjeError
from harkje.extras import require_extra
from harkje.files import read_text, refuse_unwritable
from harkje.server.settings import ServerSettings
from harkje.subtitles.profiles import PROFILES

MIN_TOKEN = 16  # characters
_DEFAULTS = ServerSettings()


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje serve --model egs/open/exp/model --port 8000 --keep-days 90"
    add_live_options(parser)
    add = parser.add_argument
    add("--live", metavar="SOURCE", help=f"feeds the caption page: {SOURCE_HELP}")
    add("--fast", action="store_true", help="skip the rescoring pass")
    add("--language", type=language_code, metavar="LANG", help="of the speech, for a Hugging Face model")
    add("--host", default="127.0.0.1", help="any but loopback needs a token (default: %(default)s)")
    add("--port", type=int, default=8000, metavar="N", help="0 takes a free one (default: %(default)s)")
    add("--token-file", type=Path, metavar="FILE", help="holds the token that clients must give; or set HARKJE_TOKEN")
    add("--certificate", type=Path, metavar="PEM", help="for HTTPS: the certificate chain and its private key")
    add("--data", type=Path, metavar="DIR", help="where meetings are kept (default: %(default)s)")
    add("--keep-days", type=positive, metavar="N", help="delete each meeting this long after it came (default: never)")
    add("--record-live", action="store_true", help="keep the sound of live streams, and not only their words")
    add("--profile", choices=PROFILES, help="subtitle norms (default: %(default)s)")
    add("--max-upload", type=positive, metavar="MB", help="of one request (default: %(default)s)")
    add("--max-hours", type=positive, metavar="N", help="of one recording or stream (default: %(default)s)")
    add("--max-queue", type=int, metavar="N", help="meetings that wait, and as many requests (default: %(default)s)")
    add("--max-streams", type=int, metavar="N", help="live streams at once (default: %(default)s)")
    parser.set_defaults(run=_serve, **vars(_DEFAULTS))


def _serve(arguments: argparse.Namespace) -> None:
    require_extra("serve", "the server")
    arguments.token = _token(arguments)
    if arguments.certificate:
        _check_certificate(arguments.certificate)
    settings = ServerSettings(**{name: getattr(arguments, name) for name in vars(_DEFAULTS)})
    refuse_unwritable(settings.data, "give --data another")
    with _listening(arguments.host, arguments.port) as listener:
        from harkje.live.listener import for_live_use, warm_up
        from harkje.live.sources import Source
        from harkje.recognizer import Recognizer
        from harkje.server.app import make_server
        from harkje.server.service import Service
        from harkje.server.store import Store

        source = Source(arguments.live, arguments.wait, arguments.raw) if arguments.live else None
        given = {name: getattr(arguments, name) for name in ("terms", "fast", "precision")}
        recognizer = Recognizer(arguments.model, language=arguments.language or "", **given)
        if source:
            for_live_use(recognizer.system)  # refuses now, and not when the stream starts
        if recognizer.system:
            warm_up(recognizer.system, settings.quick)
        store = Store(settings.data)
        tempfile.tempdir = str(store.scratch)  # uploads are as secret as meetings, and may be larger than /tmp
        host = f"[{arguments.host}]" if ":" in arguments.host else arguments.host
        address = f"{'https' if arguments.certificate else 'http'}://{host}:{listener.getsockname()[1]}"
        log.info("listening on %s; meetings are kept in %s", address, settings.data.resolve())
        with closing(Service(recognizer, store, settings)) as service:
            make_server(service, source, ssl_certfile=arguments.certificate).run([listener])


def _token(arguments: argparse.Namespace) -> str:
    from harkje.server.guard import is_loopback

    token = (read_text(arguments.token_file) if arguments.token_file else os.environ.get("HARKJE_TOKEN", "")).strip()
    remedy = "make one with `openssl rand -hex 16`, and give it in HARKJE_TOKEN or --token-file"
    if not (token or is_loopback(arguments.host)):
        raise HarkjeError(f"other computers can reach {arguments.host or 'this'}, so a token is needed; {remedy}")
    if (token or arguments.token_file) and not (len(token) >= MIN_TOKEN and token.isascii() and token.isprintable()):
        raise HarkjeError(f"a token has {MIN_TOKEN} or more ASCII characters on one line; {remedy}")
    return token


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise HarkjeError(f"cannot listen on {host}, port {port} ({error}); give another --host or --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each short reply would wait 40 ms
    return listener


def _check_certificate(path: Path) -> None:
    import ssl

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, password="")
    except OSError as error:
        remedy = "name one PEM file with the chain and its key, without a password"
        raise HarkjeError(f"this is no usable certificate ({error.strerror}); {remedy}", path) from None
