"""The API behind the review page: meetings, their cues, and what can be downloaded."""

import json
import mimetypes
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask
from starlette.datastructures import FormData, UploadFile

from harkje.errors import HarkjeError
from harkje.server import uploads
from harkje.server.corpus import export_corpus
from harkje.server.cues import Corrections, Seconds
from harkje.server.service import Service, service_of
from harkje.server.store import AGENDA, MAX_CUES, RECORDING, SOUND, Change, Meeting, Options
from harkje.subtitles.check import breaches
from harkje.subtitles.formats import CUE_FORMATS, FORMATS, render, render_cues
from harkje.subtitles.profiles import PROFILES
from harkje.text.captions import Caption
from harkje.text.formats import READERS

router = APIRouter(prefix="/api")


@router.get("/server")
async def about(request: Request) -> dict[str, Any]:
    service = service_of(request)
    system, settings = service.recognizer.system, service.settings
    return {
        "languages": system.decoder.languages if system else (),
        "formats": list(FORMATS),
        "profiles": list(PROFILES),
        "documents": list(READERS),
        **{name: value for name, value in vars(settings).items() if name not in ("data", "token")},
    }


@router.get("/meetings")
def listed(request: Request) -> list[dict[str, Any]]:
    service = service_of(request)
    meetings = service.store.meetings("waiting", "running", "live", "ready", "failed")
    return [_described(service, meeting) for meeting in reversed(meetings)]


@router.post("/meetings", status_code=202)
async def upload(request: Request) -> dict[str, Any]:
    service = service_of(request)
    with service.uploads.one(len(service.jobs.progress)):
        async with request.form(max_files=uploads.MAX_FILES, max_fields=uploads.MAX_FIELDS) as form:
            return await run_in_threadpool(_accept, service, form)


def _accept(service: Service, form: FormData) -> dict[str, Any]:
    store, recording = service.store, uploads.recording_in(form)
    documents = [each for each in form.getlist("agenda") if isinstance(each, UploadFile) and each.filename]
    agenda = {f"{number}{_suffix(each)}": each for number, each in enumerate(documents, 1)}
    options = Options(
        file=uploads.name_of(recording),
        profile=uploads.one_of(uploads.text_in(form, "profile", service.settings.profile), PROFILES, "profile"),
        speakers=uploads.text_in(form, "speakers").lower() in ("true", "on", "1"),
        terms=uploads.checked_terms(line for text in uploads.texts_in(form, "terms") for line in text.splitlines()),
        agenda={ours: uploads.name_of(document) for ours, document in agenda.items()},
    )
    key = store.create(uploads.printable(uploads.text_in(form, "title")) or Path(options.file).stem, options)
    try:
        with uploads.known_as(path := store.folder(key) / RECORDING, options.file):
            uploads.keep(recording, path)
            duration = uploads.stated_duration(path, service.settings.max_hours)
        for ours, document in agenda.items():
            uploads.keep(document, store.folder(key) / AGENDA / ours)
        store.publish(key, "waiting", duration)
    except BaseException:
        store.delete(key)
        raise
    service.jobs.add(key)
    return _described(service, store.meeting(key))


@router.get("/meetings/{key}")
def described(request: Request, key: str) -> dict[str, Any]:
    service = service_of(request)
    return _described(service, service.store.meeting(key))


@router.delete("/meetings/{key}", status_code=204)
def delete(request: Request, key: str) -> None:
    service = service_of(request)
    if service.store.meeting(key).state == "live":
        raise HTTPException(409, "this meeting is still going on; stop its stream first")
    service.delete(key)


@router.post("/meetings/{key}/retry", status_code=202)
async def retry(request: Request, key: str) -> None:
    service = service_of(request)
    with service.uploads.one(len(service.jobs.progress)):
        if service.store.meeting(key).state != "failed":
            raise HTTPException(409, "only a meeting that failed can be tried again")
        service.store.update(key, state="waiting", attempts=0, message="")
        service.jobs.add(key)


@router.get("/meetings/{key}/cues")
def cues(request: Request, key: str) -> Response:
    return Response(service_of(request).store.cues_as_json(_ready(request, key).id), media_type="application/json")


@router.patch("/meetings/{key}/cues")
def edit(request: Request, key: str, changes: Annotated[list[Change], Body(max_length=MAX_CUES)]) -> dict[str, int]:
    return service_of(request).store.edit(key, changes)


@router.post("/breaches/{profile}")
def check(
    profile: str, cues: Annotated[list[tuple[Seconds, Seconds, list[str]]], Body(max_length=MAX_CUES)]
) -> Response:
    """For cues as start, end and lines: each breach's place among them, its kind and its detail."""
    captions = [Caption(*cue, place) for place, cue in enumerate(cues)]
    found = breaches(captions, PROFILES[uploads.one_of(profile, PROFILES, "profile")])
    return Response(json.dumps(found), media_type="application/json")


@router.get("/meetings/{key}/transcript.{kind}")
def download(request: Request, key: str, kind: str) -> Response:
    store, meeting = service_of(request).store, _ready(request, key)
    edited = store.cues(key)
    if uploads.one_of(kind, FORMATS, "format") in CUE_FORMATS:
        content = render_cues([shown for cue in edited if (shown := cue.shown()).lines], kind)
    else:
        content = render(Corrections(store.heard(key)).transcript(edited), kind, name=meeting.title)
    disposition = f"attachment; filename*=UTF-8''{quote(meeting.title, safe='')}.{kind}"
    return Response(content, headers={"Content-Disposition": disposition}, media_type="application/octet-stream")


@router.get("/meetings/{key}/media/{which}")
def media(request: Request, key: str, which: Literal["recording", "sound"]) -> Response:
    meeting = _ready(request, key)
    path = service_of(request).store.folder(key) / (RECORDING if which == "recording" else SOUND)
    if not path.exists():
        raise HTTPException(404, "this meeting was not recorded")
    # Never a type that a browser would run, whatever the client called the file.
    kind = mimetypes.guess_type(meeting.options.file if which == "recording" else SOUND)[0] or ""
    is_media = kind.startswith(("audio/", "video/")) and "mpegurl" not in kind
    return FileResponse(path, media_type=kind if is_media else "application/octet-stream")


@router.get("/corpus.zip")
def corpus(request: Request, meeting: str = "") -> Response:
    store, scratch = service_of(request).store, TemporaryDirectory()
    try:
        (folder := Path(scratch.name, "corrections")).mkdir()
        export_corpus(store, [_ready(request, meeting)] if meeting else store.meetings("ready"), folder)
        archive = shutil.make_archive(str(folder), "zip", scratch.name, folder.name)
    except BaseException:
        scratch.cleanup()
        raise
    return FileResponse(archive, filename=Path(archive).name, background=BackgroundTask(scratch.cleanup))


def _described(service: Service, meeting: Meeting) -> dict[str, Any]:
    return {
        **{name: getattr(meeting, name) for name in ("id", "title", "created", "duration", "state", "message")},
        "progress": 1 if meeting.state == "ready" else round(service.jobs.progress.get(meeting.id, 0), 3),
        "profile": meeting.options.profile,
        "media": [name for name in ("recording", "sound") if any(service.store.folder(meeting.id).glob(f"{name}*"))],
    }


def _ready(request: Request, key: str) -> Meeting:
    if (meeting := service_of(request).store.meeting(key)).state != "ready":
        raise HTTPException(409, f"this meeting is not ready: its state is '{meeting.state}'")
    return meeting


def _suffix(document: UploadFile) -> str:
    name = uploads.name_of(document)
    if (suffix := Path(name).suffix.lower()) not in READERS:
        raise HarkjeError(f"this kind of file is not a document; save it as one of {', '.join(READERS)}", name)
    return suffix
