"""Two ways to guess at the latest words of a stretch of speech that is still going on."""

from typing import Protocol

import numpy as np

from harkje.acoustic.model import TrainedModel
from harkje.audio.media import SAMPLE_RATE, Samples
from harkje.live.conformer import StreamingConformer
from harkje.rescoring.contest import Sound
from harkje.system import SENTENCE_PAUSE, System
from harkje.transcript import Word

WINDOW = 6.0  # seconds that are decoded again at each step; networks learn from unpadded windows of up to 8
PADDING = 2.0  # seconds of silence, at least, at the end of a padded window
CONTEXT = 30  # words that an ear remembers


class Ear(Protocol):
    heard_until: float  # the time up to which the guess has been made

    def hear(self, samples: Samples) -> list[Word]:
        """Take the next sound, and return the best guess at the recent words, old and new."""

    def finish(self, samples: Samples) -> list[Word]:
        """The same, for the last sound."""


class WindowEar:
    """For a network that must see its input whole: each step hears the last seconds again.

    Whisper's encoder is far more accurate on a whole, `padded` window, which costs five times as much.
    """

    def __init__(self, system: System, start: float, padded: bool) -> None:
        self._system, self._padded, self._window = system, padded, np.zeros(0, np.float32)
        self._size = round((system.acoustic.window - PADDING if padded else WINDOW) * SAMPLE_RATE)
        self.heard_until = start

    def hear(self, samples: Samples) -> list[Word]:
        self._window = np.concatenate([self._window, samples])[-self._size :]
        self.heard_until += len(samples) / SAMPLE_RATE
        model, start = self._system.acoustic, self.heard_until - len(self._window) / SAMPLE_RATE
        log_probs, _ = model.hear(self._window, padded=self._padded)
        first = max(0, len(log_probs) - round(WINDOW / model.frame_shift))
        return self._system.decode([Sound(log_probs, model.frame_shift, start).part(first, len(log_probs))])[0]

    finish = hear


class StreamEar:
    """For the streaming conformer: the network and the search both go on where they were."""

    def __init__(self, system: System, start: float) -> None:
        assert isinstance(system.acoustic, TrainedModel)
        model = system.acoustic
        self._network, self._decoder, self._shift = StreamingConformer(model), system.decoder, model.frame_shift
        self._look_ahead = model.shape.network.look_ahead
        self._silent = model.units.silent
        self._stream = self._decoder.stream(self._shift, start)
        self._settled: list[Word] = []
        self._pause: int | None = None  # frames since the sentence's last unit
        self.heard_until = start

    def hear(self, samples: Samples) -> list[Word]:
        pieces = np.array_split(samples, range(self._frames(1.0), len(samples), self._frames(1.0)))
        log_probs = np.concatenate([self._network.feed(piece) for piece in pieces])
        done = 0
        for frame, is_silent in enumerate(np.isin(log_probs.argmax(1), self._silent).tolist(), 1):
            if not is_silent:
                self._pause = 0
            elif self._pause is not None:
                self._pause += 1
            if self._pause == round(SENTENCE_PAUSE / self._shift):
                self._settled += self._stream.finish(log_probs[done:frame])
                self._stream, done = self._decoder.stream(self._shift, self.heard_until + frame * self._shift), frame
        self._settled = [*self._settled[-CONTEXT:], *self._stream.feed(log_probs[done:])]
        self.heard_until += len(log_probs) * self._shift
        return [*self._settled, *self._stream.pending()]

    def finish(self, samples: Samples) -> list[Word]:
        silence = self._frames(self._look_ahead) + -len(samples) % self._frames(self._shift)
        return self.hear(np.pad(samples, (0, silence)))

    def _frames(self, seconds: float) -> int:
        """The samples in the nearest whole number of frames."""
        return round(seconds / self._shift) * round(self._shift * SAMPLE_RATE)
