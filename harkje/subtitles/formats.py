"""The files that a transcript is written to, and read back from."""

from collections.abc import Callable, Sequence
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import atomic
from harkje.subtitles.cues import Cue, make_cues
from harkje.subtitles.minutes import as_docx, as_txt
from harkje.subtitles.profiles import DEFAULT_PROFILE, PROFILES, Profile
from harkje.subtitles.srt import as_srt, with_inert_words
from harkje.subtitles.stored import as_ctm, as_json, read_transcript
from harkje.subtitles.ttml import as_ttml
from harkje.subtitles.vtt import as_vtt
from harkje.transcript import Transcript

__all__ = ["CUE_FORMATS", "FORMATS", "read_transcript", "render", "render_cues", "write_transcript"]

FORMATS: dict[str, Callable[[Transcript, Profile, str], str | bytes]] = {
    "txt": lambda transcript, profile, name: as_txt(transcript),
    "docx": lambda transcript, profile, name: as_docx(transcript, name),
    "json": lambda transcript, profile, name: as_json(transcript),
    "ctm": lambda transcript, profile, name: as_ctm(transcript, name),
    "srt": lambda transcript, profile, name: as_srt(make_cues(with_inert_words(transcript), profile)),
    "vtt": lambda transcript, profile, name: as_vtt(make_cues(transcript, profile)),
    "ttml": lambda transcript, profile, name: as_ttml(make_cues(transcript, profile)),
}
CUE_FORMATS = {"srt": as_srt, "vtt": as_vtt, "ttml": as_ttml}


def render(
    transcript: Transcript, kind: str, profile: Profile = PROFILES[DEFAULT_PROFILE], name: str = "recording"
) -> bytes:
    """The content of a file in one of `FORMATS`. CTM and DOCX call the recording by `name`."""
    content = FORMATS[kind](transcript, profile, name)
    return content.encode(errors="replace") if isinstance(content, str) else content


def render_cues(cues: Sequence[Cue], kind: str) -> bytes:
    """As `render`, for cues that are made already, of words from `shown_words`, in one of `CUE_FORMATS`."""
    return CUE_FORMATS[kind](cues).encode(errors="replace")


def write_transcript(transcript: Transcript, path: Path, profile: Profile = PROFILES[DEFAULT_PROFILE]) -> None:
    """Write the format that the suffix names."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise HarkjeError(f"the name tells no format; end it with .{', .'.join(FORMATS)}", path)
    with atomic(path) as draft:
        draft.write_bytes(render(transcript, kind, profile, path.stem))
