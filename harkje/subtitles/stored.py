"""The files that keep the time of each word: our JSON, and NIST's CTM."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, model_validator

from harkje.errors import HarkjeError
from harkje.files import read_json
from harkje.scoring.nist import read_ctm
from harkje.settings import check
from harkje.transcript import Transcript, Word

FORMAT_VERSION = 1
_Seconds = Annotated[float, Field(ge=0, le=1e7)]
_Text = Annotated[str, Field(max_length=10_000)]


def as_json(transcript: Transcript) -> str:
    words = [
        {
            "text": word.text,
            "start": round(word.start, 3),
            "end": round(word.end, 3),
            "language": word.language,
            "confidence": round(word.confidence, 4),
            "speaker": word.speaker,
            "written": word.written,
            "joined": word.joined,
        }
        for word in transcript.words
    ]
    stored = {
        "format": FORMAT_VERSION,
        "duration": round(transcript.duration, 3),
        "text": transcript.text,
        "written": transcript.readable().text,
        "words": words,
    }
    return json.dumps(stored, ensure_ascii=False, indent=1) + "\n"


def as_ctm(transcript: Transcript, recording: str = "recording") -> str:
    """NIST's timed words, for sclite and rover. No field can hold a space, and a line that starts `;;` is a comment."""
    name = "_".join(recording.replace(";", "_").split())
    return "".join(
        f"{name} 1 {part.start:.3f} {part.end - part.start:.3f} {part.text} {part.confidence:.4f}\n"
        for word in transcript.words
        for part in word.parts(word.text.split())
    )


def read_transcript(path: Path) -> Transcript:
    """Read our JSON, or any system's CTM file of one recording."""
    if path.suffix.lower() == ".ctm":
        words = _only_recording(path)
        duration = max((word.end for word in words), default=0.0)
    elif path.suffix.lower() == ".json":
        stored = _stored_transcript(read_json(path), path)
        words, duration = [Word(**vars(word)) for word in stored.words], stored.duration
    else:
        raise HarkjeError("only .json and .ctm files keep the times of words; name one of those", path)
    return Transcript(tuple(sorted(words, key=lambda word: word.start)), duration)


class _StoredWord(BaseModel):
    text: _Text
    start: _Seconds
    end: _Seconds
    language: _Text = ""
    confidence: float = Field(1.0, ge=0, le=1)
    speaker: _Text = ""
    written: _Text | None = None
    joined: bool = False

    @model_validator(mode="after")
    def _runs_forward(self) -> "_StoredWord":
        if self.end < self.start:
            raise ValueError("the word ends before it starts; correct its times")
        return self


class _StoredTranscript(BaseModel):
    duration: _Seconds
    words: list[_StoredWord]


def _stored_transcript(values: Any, path: Path) -> _StoredTranscript:
    if not isinstance(values, dict) or "format" not in values:
        raise HarkjeError("this is not a transcript; make one with `harkje transcribe --format json`", path)
    if values["format"] != FORMAT_VERSION:
        raise HarkjeError(f"the transcript has format {values['format']!r}, not {FORMAT_VERSION}; update Harkje", path)
    return check(_StoredTranscript, values, path)


def _only_recording(path: Path) -> list[Word]:
    recordings = read_ctm(path)
    if len(recordings) > 1:
        raise HarkjeError("this has a second recording or channel; give each a file of its own", path)
    return next(iter(recordings.values()), [])
