"""A transcript in each of the response formats of OpenAI's transcription API."""

import json
import math
import zlib
from collections.abc import Sequence
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from starlette.responses import JSONResponse, PlainTextResponse, Response

from harkje.subtitles.formats import render
from harkje.subtitles.profiles import Profile
from harkje.subtitles.sentences import sentences
from harkje.subtitles.words import main_language, shown_words, text_of
from harkje.transcript import Transcript, Word

RESPONSE_FORMATS = ("json", "text", "srt", "vtt", "verbose_json", "diarized_json")
GRANULARITIES = ("segment", "word")


def reply(transcript: Transcript, kind: str, granularities: Sequence[str], profile: Profile) -> Response:
    if kind in ("srt", "vtt"):
        return PlainTextResponse(render(transcript, kind, profile))
    words = shown_words(transcript)
    if kind == "text":
        return PlainTextResponse(text_of(words) + "\n")
    body: dict[str, Any] = {"text": text_of(words), "usage": {"type": "duration", "seconds": transcript.duration}}
    if kind == "json":
        return JSONResponse(body | {"languages": _languages(words)})
    body |= {"task": "transcribe", "duration": transcript.duration}
    if kind == "diarized_json":
        return JSONResponse(body | {"segments": _turns(words)})
    if "word" in granularities:
        body["words"] = [{"word": word.text, **_times([word])} for word in words]
    if "segment" in granularities or not granularities:
        body["segments"] = [_segment(number, sentence) for number, sentence in enumerate(sentences(words))]
    return JSONResponse(body | {"language": main_language(words)})


def events(transcript: Transcript, kind: str) -> Response:
    """The reply to `stream=true`."""
    words = shown_words(transcript)
    if kind == "diarized_json":
        parts = _turns(words)
    else:
        texts = (" " * (number > 0) + text_of(sentence) for number, sentence in enumerate(sentences(words)))
        parts = [{"type": "transcript.text.delta", "delta": text} for text in texts]
    done = {"type": "transcript.text.done", "text": text_of(words), "languages": _languages(words)}
    return Response("".join(f"data: {json.dumps(part)}\n\n" for part in [*parts, done]), media_type="text/event-stream")


def _segment(number: int, words: Sequence[Word]) -> dict[str, Any]:
    text = text_of(words)
    return {
        "id": number,
        **_times(words),
        "text": text,
        "avg_logprob": round(fmean(math.log(max(word.confidence, 1e-4)) for word in words), 4),
        "compression_ratio": round(len(text.encode()) / len(zlib.compress(text.encode())), 4),
        # These describe Whisper's search, and clients require them.
        "seek": 0,
        "tokens": [],
        "temperature": 0.0,
        "no_speech_prob": 0.0,
    }


def _turns(words: Sequence[Word]) -> list[dict[str, Any]]:
    labels = {speaker: _letters(place) for place, speaker in enumerate(dict.fromkeys(word.speaker for word in words))}
    return [
        {
            "type": "transcript.text.segment",
            "id": f"seg_{number}",
            **_times(sentence),
            "speaker": labels[sentence[0].speaker],
            "text": text_of(sentence),
        }
        for number, sentence in enumerate(sentences(words))
    ]


def _letters(number: int) -> str:
    """A to Z, and then AA."""
    return (_letters(number // 26 - 1) if number >= 26 else "") + ascii_uppercase[number % 26]


def _times(words: Sequence[Word]) -> dict[str, float]:
    return {"start": round(words[0].start, 3), "end": round(words[-1].end, 3)}


def _languages(words: Sequence[Word]) -> list[dict[str, str]]:
    return [{"code": code} for code in dict.fromkeys(word.language for word in words) if code]
