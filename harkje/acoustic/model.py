"""An acoustic model turns a window of sound into CTC log-posteriors over its units."""

from pathlib import Path
from typing import Protocol

from harkje.acoustic.frontends import load_front_end
from harkje.acoustic.network import LogProbs, Network
from harkje.acoustic.settings import Precision
from harkje.audio.media import Samples
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units


class AcousticModel(Protocol):
    units: Units
    frame_shift: float
    window: float  # the most seconds to give it at a time
    pads: bool  # whether a shorter window costs as much

    def __call__(self, samples: Samples) -> LogProbs: ...


class TrainedModel:
    """A recipe's network over its front end."""

    def __init__(self, folder: Path, precision: Precision = "auto") -> None:
        self._network = Network.load(folder)
        self._front_end = load_front_end(folder, precision)
        if self._front_end.dimension != self._network.shape.inputs:
            raise HarkjeError("the network was trained on other features; run the recipe from stage 5", folder)
        self.units = self._network.units
        self.frame_shift = self._network.frame_shift
        self.window = self._front_end.window
        self.pads = self._front_end.pads

    def __call__(self, samples: Samples) -> LogProbs:
        return self._network(self._front_end(samples))
