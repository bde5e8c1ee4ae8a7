"""The rate and length of a recording, as lhotse will find them, and fast enough for 100,000 clips."""

import re
from pathlib import Path

import soundfile

from harkje.audio.media import AudioInfo, probe
from harkje.audio.truncation import is_truncated

_LIBSNDFILE_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}
_CLIP_BYTES = 2**20
# MPEG-1 layer III, ISO/IEC 11172-3: the third byte of a frame gives its bit rate and sample rate, the fourth its mode.
_FRAME = re.compile(rb"\xff[\xfa\xfb]([\x10-\xeb])(.)", re.DOTALL)
_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_RATES = (44100, 48000, 32000, 0)
_FRAME_SAMPLES = 1152
_COUNT_HEADER = re.compile(rb"\0(?:Xing|Info)\0\0\0")


def measure(path: Path) -> AudioInfo:
    """lhotse reads with libsndfile, which gives Opus its original rate. FFmpeg does the rest, and names any damage."""
    suffix = path.suffix.lower()
    if suffix not in _LIBSNDFILE_SUFFIXES:
        return probe(path)
    with path.open("rb") as file:
        if suffix == ".mp3" and not _COUNT_HEADER.search(content := file.read(_CLIP_BYTES), 0, 4096):
            return _even_mp3(content) or probe(path)  # libsndfile would guess the length from the first frame
        if is_truncated(file):
            return probe(path)
    try:
        with soundfile.SoundFile(bytes(path)) as sound:
            if 0 < sound.frames < 2**40:  # a stream states no length, or the largest there is
                return AudioInfo(sound.samplerate, sound.channels, sound.frames, sound.frames / sound.samplerate)
    except soundfile.SoundFileError:
        pass
    return probe(path)


def _even_mp3(content: bytes) -> AudioInfo | None:
    """A clip of equal frames from start to end, as in Common Voice. FFmpeg would count them one by one."""
    first = _FRAME.search(content, 0, 4096)
    if not first or len(content) == _CLIP_BYTES or not (rate := _RATES[first[1][0] >> 2 & 3]):
        return None
    size = _FRAME_SAMPLES * _KILOBITS[first[1][0] >> 4] * 125 // rate
    frames, rest = divmod(len(content) - first.start(), size)
    if rest or any(len(set(content[first.start() + byte :: size])) > 1 for byte in range(3)):
        return None
    samples = frames * _FRAME_SAMPLES
    return AudioInfo(rate, 1 if first[2][0] >> 6 == 3 else 2, samples, samples / rate)
