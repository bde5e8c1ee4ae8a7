"""An acoustic model turns a window of sound into CTC log-posteriors over its units."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from harkje.acoustic.frontends import load_front_end
from harkje.acoustic.network import LogProbs, Network
from harkje.acoustic.settings import Precision
from harkje.acoustic.voices import with_voices
from harkje.audio.media import Samples
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units

Voices = Sequence[tuple[Tensor, float, float]]  # a speaker's voice, and from when to when in the window it is heard


class AcousticModel(Protocol):
    units: Units
    frame_shift: float
    window: float  # the most seconds to give it at a time
    pads: bool  # whether a shorter window costs as much, unless `padded` is false

    def hear(self, samples: Samples, voices: Voices = (), padded: bool = True) -> tuple[LogProbs, Tensor | None]:
        """The log-posteriors, and the front end's frames if there is one."""


class TrainedModel:
    """A recipe's network over its front end."""

    def __init__(self, folder: Path, precision: Precision = "auto") -> None:
        self.network = Network.load(folder)
        self.front_end = load_front_end(folder, precision)
        self.shape, self.units, self.frame_shift = self.network.shape, self.network.units, self.network.frame_shift
        self.window, self.pads = self.front_end.window, self.front_end.pads
        if self.front_end.dimension != self.shape.inputs and self.shape.speaker_input in ("none", "mean"):
            raise HarkjeError("the network was trained on other features; run the recipe from stage 5", folder)

    @torch.inference_mode()
    def hear(self, samples: Samples, voices: Voices = (), padded: bool = True) -> tuple[LogProbs, Tensor]:
        frames, shift = self.front_end(torch.from_numpy(samples), padded), self.front_end.frame_shift
        turns = ((voice, round(start / shift), round(end / shift)) for voice, start, end in voices)
        return self.network(with_voices(frames, self.shape.inputs, turns)), frames
