"""Where people speak, by Silero's voice activity detector."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from harkje.audio.media import SAMPLE_RATE, Samples

Stretch = tuple[float, float]  # start and end, in seconds
_FRAME, _CONTEXT = 512, 64  # samples
_SURE, _POSSIBLE = 0.35, 0.15  # speech holds a sure frame, and lasts while it is possible. Lost words cost the most.
_LOUD, _MAX_GAIN = 0.5, 100.0


def speech_in(samples: Samples) -> list[Stretch]:
    """The stretches of speech in a window, which pauses of 0.2 s or more separate. Threads can call it at once."""
    chances = speech_chances(samples * np.float32(np.clip(_LOUD / np.abs(samples).max(initial=1e-9), 1, _MAX_GAIN)))
    runs = np.flatnonzero(np.diff(chances > _POSSIBLE, prepend=False, append=False)).reshape(-1, 2)
    sure = [(first, last) for first, last in runs.tolist() if chances[first:last].max() > _SURE]
    stretches = ((first * _FRAME / SAMPLE_RATE, last * _FRAME / SAMPLE_RATE) for first, last in sure)
    return widened(stretches, margin=0.03, pause=0.2, duration=len(samples) / SAMPLE_RATE)


def widened(stretches: Iterable[Stretch], margin: float, pause: float, duration: float) -> list[Stretch]:
    """The stretches with a margin on each side, and joined where less than `pause` lay between them."""
    joined: list[Stretch] = []
    for start, end in stretches:
        joined.append((joined.pop()[0] if joined and start - joined[-1][1] < pause else start, end))
    return [(max(0.0, start - margin), min(duration, end + margin)) for start, end in joined]


def speech_chances(samples: Samples) -> Samples:
    """The probability of speech in each 32 ms."""
    padded = np.pad(samples, (_CONTEXT, -len(samples) % _FRAME if len(samples) else _FRAME))
    frames = np.ascontiguousarray(sliding_window_view(padded, _CONTEXT + _FRAME)[::_FRAME])
    state = np.zeros((1, 1, 128), np.float32)
    return _detector().run(None, {"input": frames, "h": state, "c": state})[0].ravel()


@cache
def _detector() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    # Not imported: the package would limit torch to one thread.
    model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k_sequence.onnx")
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
