"""The rate and length of a recording, as lhotse will find them, and fast enough for 100,000 clips."""

from pathlib import Path

import soundfile

from harkje.audio.media import AudioInfo, probe
from harkje.audio.truncation import is_truncated

_LIBSNDFILE_SUFFIXES = {".wav", ".flac", ".ogg", ".opus", ".mp3"}
_TAIL = 8192  # samples


def measure(path: Path) -> AudioInfo:
    """lhotse reads with libsndfile, which gives Opus its original rate. FFmpeg does the rest, and names any damage."""
    if path.suffix.lower() not in _LIBSNDFILE_SUFFIXES:
        return probe(path)
    with path.open("rb") as file:
        has_frame_count = any(mark in file.peek()[:512] for mark in (b"Xing", b"Info"))
        if is_truncated(file):
            return probe(path)
    try:
        with soundfile.SoundFile(bytes(path)) as sound:
            samples = _counted(sound) if sound.format == "MP3" and not has_frame_count else sound.frames
            if 0 < samples < 2**40:  # a stream states no length, or the largest there is
                return AudioInfo(sound.samplerate, sound.channels, samples, samples / sound.samplerate)
    except soundfile.SoundFileError:
        pass
    return probe(path)


def _counted(mp3: soundfile.SoundFile) -> int:
    """The length of an MP3 file that states none, or 0 if the end is not just before libsndfile's guess."""
    start = mp3.seek(max(0, mp3.frames - _TAIL))
    found = len(mp3.read(_TAIL, "int16"))
    return start + found if found and start + found < mp3.frames else 0
