"""Sound from any container that FFmpeg reads, as 16 kHz mono on the timeline that a player shows."""

import logging
import wave
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from harkje.audio.truncation import is_truncated
from harkje.errors import HarkjeError
from harkje.files import atomic

Samples = NDArray[np.float32]
SAMPLE_RATE = 16000
MAX_HOURS = 48
_ESTIMATED_LENGTH = {"mp3", "aac", "ac3", "mpeg", "mpegts"}  # formats whose stated length can be a guess
_GAPS = (0.1, 3600)  # a shorter jump in the timestamps is rounding; a longer one is a reset of the clock
_CUT_OFF = "the file is cut off; copy or download it again"
_max_hours: ContextVar[float] = ContextVar("max_hours")
log = logging.getLogger("harkje")


@dataclass(frozen=True)
class AudioInfo:
    sample_rate: int
    channels: int
    samples: int
    duration: float


def probe(path: Path) -> AudioInfo:
    """What the first sound track holds, without decoding it."""
    with _open(path) as (container, stream):
        duration = _stated_length(container, stream)
        if duration is None:
            duration = float(sum(packet.duration or 0 for packet in container.demux(stream)) * (stream.time_base or 0))
        samples = round(duration * stream.sample_rate)
        return AudioInfo(stream.sample_rate, stream.channels, samples, samples / stream.sample_rate)


def read(path: Path, start: float = 0.0, duration: float | None = None, channel: int | None = None) -> Samples:
    """A stretch of a recording. Channels are mixed unless one is named."""
    wanted = None if duration is None else round(duration * SAMPLE_RATE)
    pieces, count = [np.zeros(0, np.float32)], 0
    for piece in stream_samples(path, start, channel):
        pieces.append(piece)
        count += len(piece)
        if wanted is not None and count >= wanted:
            break
    return np.concatenate(pieces)[:wanted]


def stream_samples(path: Path, start: float = 0.0, channel: int | None = None) -> Iterator[Samples]:
    """Yield a recording from `start` on, in short pieces. A hole in the track is silence, so times stay true."""
    with _open(path) as (container, stream):
        if channel is not None and channel >= stream.channels:
            raise HarkjeError(f"there is no channel {channel}: the file has {stream.channels}, counted from 0", path)
        origin = (container.start_time or 0) / av.time_base
        seeking = start > 2
        if seeking:  # to a second early, for the codec to settle
            container.seek(int((origin + start - 1) * av.time_base))
        first, position = round(start * SAMPLE_RATE), 0
        for time, piece in _resampled(_frames(container, stream, path), channel):
            gap = 0 if time is None else round((time - origin) * SAMPLE_RATE) - position
            if seeking:
                position, seeking = gap, False
            elif _GAPS[0] < gap / SAMPLE_RATE < _GAPS[1]:
                for silent in range(max(position, first), position + gap, SAMPLE_RATE):
                    yield np.zeros(min(SAMPLE_RATE, position + gap - silent), np.float32)
                position += gap
            if position + len(piece) > first:
                yield piece[max(0, first - position) :]
            position += len(piece)
            if position > (hours := _max_hours.get(MAX_HOURS)) * 3600 * SAMPLE_RATE:
                raise HarkjeError(f"the recording is longer than {hours:g} hours; split it", path)
        stated = _stated_length(container, stream) or 0
        if position / SAMPLE_RATE < stated - max(0.5, stated / 500):
            raise HarkjeError(f"the sound ends after {position / SAMPLE_RATE:.1f} of {stated:.1f} s: {_CUT_OFF}", path)
        if not position and not start:
            raise HarkjeError("the sound track is empty; check that the file plays", path)


@contextmanager
def limited_to(hours: float) -> Iterator[None]:
    """In this thread, refuse a recording as soon as it proves longer, whatever length it states."""
    before = _max_hours.set(min(hours, MAX_HOURS))
    try:
        yield
    finally:
        _max_hours.reset(before)


def live_samples(
    source: Any, name: str, kind: str | None, options: Mapping[str, str], wait: float | None
) -> Iterator[Samples]:
    """Yield sound as it arrives from an address or a reader. `kind` and `options` are for FFmpeg's demuxer."""
    with av.open(source, "r", kind, dict(options), metadata_errors="ignore", timeout=wait) as container:
        if not container.streams.audio:
            raise HarkjeError("this has no sound track; name a source with sound", name)
        for _, piece in _resampled(_frames(container, container.streams.audio[0], name), None):
            yield piece


def new_resampler(layout: av.AudioLayout | str) -> av.AudioResampler:
    # Its own threads would live until the garbage collector comes by: thousands, after a corpus of clips.
    return av.AudioResampler("fltp", layout, SAMPLE_RATE, threads=1)


def write_wav(path: Path, samples: Samples) -> None:
    with atomic(path) as draft, wave.open(str(draft), "wb") as out:
        out.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        out.writeframes(np.round(np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())


@contextmanager
def _open(path: Path) -> Iterator[tuple[InputContainer, av.AudioStream]]:
    with path.open("rb") as file:
        if not file.peek(1):
            raise HarkjeError("the file is empty; copy or download it again", path)
        if is_truncated(file):
            raise HarkjeError(_CUT_OFF, path)
        try:
            # With no protocol allowed, a playlist in disguise can open no other file or address.
            with av.open(file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore") as container:
                if not container.streams.audio:
                    raise HarkjeError("the file has no sound track; export it again with sound", path)
                stream = container.streams.audio[0]
                if not stream.codec_context or not stream.sample_rate:
                    raise HarkjeError("the sound track is damaged, or in a codec that FFmpeg lacks", path)
                yield container, stream
        except av.FFmpegError as error:
            raise HarkjeError(f"this is not audio or video, or it is cut off ({error.strerror})", path) from None


def _stated_length(container: InputContainer, stream: av.AudioStream) -> float | None:
    if container.format.name in _ESTIMATED_LENGTH:
        return None
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if ends := stream.metadata.get("DURATION"):  # Matroska: the time at which this track ends
        hours, minutes, seconds = map(float, ends.split(":"))
        return 3600 * hours + 60 * minutes + seconds - (container.start_time or 0) / av.time_base
    return None


def _frames(container: InputContainer, stream: av.AudioStream, path: Path | str) -> Iterator[av.AudioFrame]:
    damaged = 0
    for packet in container.demux(stream):
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:  # one bad packet must not cost a whole meeting
            damaged += 1
    if damaged:
        log.warning("%s: %d damaged packets of sound were skipped", path, damaged)


def _resampled(frames: Iterator[av.AudioFrame], channel: int | None) -> Iterator[tuple[float | None, Samples]]:
    """Yield each frame's time and samples. A broadcast may change its rate or layout on the way."""
    resampler, form = None, None

    def convert(frame: av.AudioFrame | None) -> Samples:
        converted: list[Samples] = [part.to_ndarray() for part in resampler.resample(frame)] if resampler else []
        mono = [part.mean(0) if channel is None and len(part) > 1 else part[channel or 0] for part in converted]
        return mono[0] if len(mono) == 1 else np.concatenate([np.zeros(0, np.float32), *mono])

    for frame in frames:
        if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
            if resampler:
                yield None, convert(None)
            resampler = new_resampler(frame.layout)
        yield frame.time, convert(frame)
    yield None, convert(None)
