"""espeak-ng, from the library in the espeakng-loader wheel, so that nothing needs root.

The library keeps the state of its oscillators for as long as it is loaded. Each batch therefore gets a process of its
own, and the same batch always gives the same sound.
"""

import ctypes
import json
import subprocess
import sys
import wave
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError

# From speak_lib.h.
_SYNCHRONOUS, _DO_NOT_EXIT, _RATE, _BY_CHARACTER, _UTF8 = 2, 0x8000, 1, 1, 1
_Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)


class Reading(NamedTuple):
    text: str
    voice: str  # such as `nl+f2`
    words_per_minute: int


def read_out(readings: Sequence[Reading], folder: Path) -> list[Path]:
    """Write a WAV file for each reading."""
    command = [sys.executable, "-P", "-m", __name__, str(folder)]
    process = subprocess.run(command, input=json.dumps(readings), text=True, capture_output=True)
    if process.returncode:
        cause = process.stderr.strip().rpartition("\n")[2]
        raise HarkjeError(f"espeak-ng, from the package espeakng-loader, made no speech: {cause}")
    return [folder / f"{number}.wav" for number in range(len(readings))]


def _read_out_here(readings: Sequence[Reading], folder: Path) -> None:
    import espeakng_loader

    espeak = ctypes.CDLL(espeakng_loader.get_library_path())
    rate = espeak.espeak_Initialize(_SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), _DO_NOT_EXIT)
    espeak.espeak_ng_SetRandSeed(ctypes.c_long(1))
    sound = bytearray()

    @_Callback
    def collect(samples: int, count: int, _events: int) -> int:
        sound.extend(ctypes.string_at(samples, 2 * count))
        return 0

    espeak.espeak_SetSynthCallback(collect)
    for number, (text, voice, words_per_minute) in enumerate(readings):
        if espeak.espeak_SetVoiceByName(voice.encode()):
            sys.exit(f"it has no voice '{voice}'; name one that `espeak-ng --voices` lists")
        espeak.espeak_SetParameter(_RATE, words_per_minute, 0)
        encoded = text.encode()
        sound.clear()
        espeak.espeak_Synth(encoded, ctypes.c_size_t(len(encoded) + 1), 0, _BY_CHARACTER, 0, _UTF8, None, None)
        with wave.open(str(folder / f"{number}.wav"), "wb") as out:
            out.setparams((1, 2, rate, 0, "NONE", ""))
            out.writeframes(sound)


if __name__ == "__main__":
    _read_out_here(json.load(sys.stdin), Path(sys.argv[1]))
