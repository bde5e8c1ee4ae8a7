"""Cuts a recording of any length into windows, at its pauses."""

from collections.abc import Iterable, Iterator

import numpy as np

from harkje.audio.media import SAMPLE_RATE, Samples

PAUSE = 0.3  # seconds of silence between clips that share a window; in training, up to this
_STEP = SAMPLE_RATE // 100
_SMOOTHING = np.hanning(41)  # weighs 0.4 s of steps: longer than the closure of a stop, and lowest mid-pause
_EARLIEST_CUT = 0.7  # of a window; fuller windows are cheaper for an encoder that pads them


def cut_at_pauses(pieces: Iterable[Samples], seconds: float) -> Iterator[tuple[float, Samples]]:
    """Yield the start time and the samples of windows that are at most `seconds` long, and that leave nothing out."""
    limit = round(seconds * SAMPLE_RATE)
    waiting: list[Samples] = []
    start = count = 0
    for piece in pieces:
        waiting.append(piece)
        count += len(piece)
        while count > limit:
            samples = np.concatenate(waiting) if len(waiting) > 1 else waiting[0]
            cut = _quietest(samples[:limit])
            yield start / SAMPLE_RATE, samples[:cut]
            waiting, start, count = [samples[cut:]], start + cut, count - cut
    if count:
        yield start / SAMPLE_RATE, np.concatenate(waiting)


def trimmed(samples: Samples) -> Samples:
    """Without the ends that are 35 dB below the loudest moment."""
    loudness = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP).std(1)
    loud = np.flatnonzero(loudness > loudness.max(initial=0) * 10 ** (-35 / 20))
    return samples[max(0, loud[0] - 3) * _STEP : (loud[-1] + 4) * _STEP] if len(loud) else samples


def _quietest(window: Samples) -> int:
    steps = window[: len(window) // _STEP * _STEP].reshape(-1, _STEP)
    loudness = np.convolve(steps.std(1), _SMOOTHING, "valid")
    earliest = int(_EARLIEST_CUT * len(loudness))
    latest_first = loudness[earliest:][::-1]
    return (len(loudness) - 1 - int(latest_first.argmin()) + len(_SMOOTHING) // 2) * _STEP
