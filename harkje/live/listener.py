"""One live stream: sound goes in, in pieces of any size, and final words come out."""

import math
from dataclasses import replace
from time import perf_counter

import numpy as np

from harkje.acoustic.model import TrainedModel
from harkje.audio.activity import speech_in
from harkje.audio.media import SAMPLE_RATE, Samples
from harkje.audio.windows import MARGIN
from harkje.errors import HarkjeError
from harkje.live.agreement import Agreement
from harkje.live.conformer import can_stream
from harkje.live.ears import Ear, StreamEar, WindowEar
from harkje.system import System
from harkje.transcript import Transcript, Word

STEP = round(0.36 * SAMPLE_RATE)  # a whole number of frames of 20 or 30 ms
RECENT = 4  # steps in which the voice detector looks for speech; with none in them, a stretch of speech has ended
PADDED_STRIDE = 4  # steps that are taken as one, for an encoder that pads each window
MAX_STRIDE = 8  # steps that are taken as one, when the machine cannot keep up


def for_live_use(system: System | None) -> System:
    """The system without its second pass, or the reason why it cannot listen."""
    if system is None:
        raise HarkjeError("a Whisper model cannot recognise live; name a recipe's model or a CTC model")
    if isinstance(system.acoustic, TrainedModel) and system.acoustic.shape.speaker_input != "none":
        raise HarkjeError("this model needs a pass over the speakers first; train one with speaker_input: none")
    return replace(system, rescorer=None)


def warm_up(system: System, quick: bool) -> None:
    """Load now what the first word would have to wait for."""
    silence = np.zeros(STEP, np.float32)
    speech_in(silence)
    system.decoder.decode(system.acoustic.hear(silence, padded=not quick)[0], system.acoustic.frame_shift)
    system.restorer(Transcript((Word("a", 0, 1),), 1))


class Listener:
    """The words do not depend on the sizes of the pieces. For one thread at a time.

    `quick` spares an encoder its padding: words come sooner, with more errors.
    With `keep_up`, a network that hears each window anew takes longer steps for as long as it is slower than the sound.
    """

    def __init__(self, system: System | None, quick: bool = False, keep_up: bool = True) -> None:
        self.system = for_live_use(system)
        self.keeps_state = can_stream(self.system.acoustic)
        self._keep_up = keep_up and not self.keeps_state
        self._agreement = Agreement()
        self._ear: Ear | None = None  # while there is speech
        self._waiting = self._recent = np.zeros(0, np.float32)
        self._position = 0  # where `_waiting` starts
        self._padded = self.system.acoustic.pads and not quick
        self._stride = self._least_stride = PADDED_STRIDE if self._padded else 1
        self._next_look = 0  # for the voice detector

    @property
    def pending(self) -> list[Word]:
        """The best guess at the words after the final ones."""
        return self._agreement.pending

    @property
    def hears_speech(self) -> bool:
        return self._ear is not None

    @property
    def seconds(self) -> float:
        return (self._position + len(self._waiting)) / SAMPLE_RATE

    def feed(self, samples: Samples) -> list[Word]:
        """Take the next sound, and return the words that have become final."""
        self._waiting, final = np.concatenate([self._waiting, samples]), []
        while len(self._waiting) >= self._stride * STEP:
            started = perf_counter()
            final += self._step(self._take(self._stride * STEP))
            if self._keep_up:
                needed = 1 + int((perf_counter() - started) * SAMPLE_RATE / STEP)
                self._stride = max(self._least_stride, min(MAX_STRIDE, needed))
        return final

    def finish(self) -> list[Word]:
        """Make all words final. More sound may follow."""
        final = self._step(self._take(len(self._waiting)), is_last=True)
        self._recent = self._recent[:0]
        return final

    def _new_ear(self, start: float) -> Ear:
        return StreamEar(self.system, start) if self.keeps_state else WindowEar(self.system, start, self._padded)

    def _take(self, count: int) -> Samples:
        samples, self._waiting = self._waiting[:count], self._waiting[count:]
        self._position += count
        return samples

    def _step(self, samples: Samples, is_last: bool = False) -> list[Word]:
        self._recent = np.concatenate([self._recent, samples])[-max(RECENT * STEP, len(samples) + STEP) :]
        if not self._ear:
            if not (speech := speech_in(self._recent)):
                return []
            samples = self._recent[int(max(0, speech[0][0] - MARGIN) * SAMPLE_RATE) // STEP * STEP :]
            start = (self._position - len(samples)) / SAMPLE_RATE
            self._ear = self._new_ear(start)
        elif self._position >= self._next_look:
            speech = speech_in(self._recent)
            is_last = is_last or not speech
            # No sooner can the last speech have left what is recent.
            self._next_look = self._position + round(speech[-1][1] * SAMPLE_RATE) if speech else 0
        ear = self._ear
        if is_last:
            self._ear = None
            guess = [word for word in ear.finish(samples) if word.start < self.seconds]
            return self._agreement.settle(self.system.writer.write(guess), math.inf)
        return self._agreement.settle(self.system.writer.write(ear.hear(samples)), ear.heard_until)
