"""OpenAI's `POST /v1/audio/transcriptions`: the answer comes in the same request, and nothing is kept."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Event

import regex
from fastapi import APIRouter, Request, Response
from starlette.datastructures import FormData

from harkje.audio.media import limited_to
from harkje.errors import HarkjeError
from harkje.server import uploads
from harkje.server.jobs import Stopped
from harkje.server.replies import GRANULARITIES, RESPONSE_FORMATS, events, reply
from harkje.server.service import Service, service_of
from harkje.subtitles.profiles import PROFILES

GLOSSARY_WORDS = 3  # a part of a prompt that is no longer than this is a term as it stands
_PARTS = regex.compile(r"[,;:\n]|[.?!](?:\s|$)")
_NAME = regex.compile(r"(?<=\s)\p{Lu}[\w'’-]*(?: \p{Lu}[\w'’-]*){0,3}")
router = APIRouter(prefix="/v1")


@router.get("/models")
async def models() -> dict[str, object]:
    return {"object": "list", "data": [{"id": "harkje", "object": "model", "created": 0, "owned_by": "harkje"}]}


@router.post("/audio/transcriptions")
async def transcribe(request: Request) -> Response:
    service, is_gone = service_of(request), Event()
    with service.requests.one():
        async with request.form(max_files=1, max_fields=uploads.MAX_FIELDS) as form:
            uploads.recording_in(form)  # any other kind of body is still unread, and would look like a disconnection
            watch = asyncio.ensure_future(request.receive())  # after the body, only a disconnection can come
            watch.add_done_callback(lambda _: is_gone.set())
            try:
                return await asyncio.wrap_future(service.lane.submit(_answer, service, form, is_gone))
            except Stopped:
                return Response(status_code=499)
            finally:
                watch.cancel()


def _answer(service: Service, form: FormData, is_gone: Event) -> Response:
    def go_on(seconds: float) -> None:
        if is_gone.is_set():
            raise Stopped

    go_on(0)
    upload, settings = uploads.recording_in(form), service.settings
    kind = uploads.one_of(uploads.text_in(form, "response_format", "json"), RESPONSE_FORMATS, "response_format")
    granularities = [
        uploads.one_of(each, GRANULARITIES, "granularity") for each in uploads.texts_in(form, "timestamp_granularities")
    ]
    if uploads.texts_in(form, "known_speaker_references"):
        raise HarkjeError("known_speaker_references is not supported; leave it out, and speakers are A, B and so on")
    terms = uploads.checked_terms([*uploads.texts_in(form, "keywords"), *prompt_terms(uploads.text_in(form, "prompt"))])
    with NamedTemporaryFile() as file, uploads.known_as(path := Path(file.name), uploads.name_of(upload)):
        uploads.keep(upload, path)
        uploads.stated_duration(path, settings.max_hours)
        recognizer = service.recognizer.with_options(terms, speakers=kind == "diarized_json")
        with limited_to(settings.max_hours):
            transcript = recognizer.transcribe(path, go_on)
    if uploads.text_in(form, "stream").lower() == "true":
        return events(transcript, kind)
    return reply(transcript, kind, granularities, PROFILES[settings.profile])


def prompt_terms(prompt: str) -> Iterator[str]:
    """The items of a glossary, and the names inside sentences."""
    for part in map(str.strip, _PARTS.split(prompt)):
        yield from [part] if len(part.split()) <= GLOSSARY_WORDS else _NAME.findall(part)
