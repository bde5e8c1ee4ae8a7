"""Decoding frames as they come. A whole recording is a stream that is fed once."""

from dataclasses import dataclass

import numpy as np

from harkje.decoder.confidence import Calibration
from harkje.decoder.graph import LABELS, NONE, Graph, label, read_only
from harkje.decoder.lattice import CONFIDENCE_BEAM, Lattice, Names
from harkje.decoder.passing import Rules, Space
from harkje.decoder.search import Piece, Search, joined
from harkje.decoder.settings import DecodeSettings
from harkje.decoder.spelling import word_units
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units
from harkje.lm.ngram import NgramModel, Tables
from harkje.transcript import Word

IMPOSSIBLE = np.float32(-1e4)  # stands in for minus infinity, so that some token always survives


@dataclass(frozen=True, eq=False)
class Setup:
    """What the streams of one decoder share."""

    space: Space
    names: Names
    silent: np.ndarray  # special units, such as <unk>, which count as the blank
    bonuses: np.ndarray  # for each unit
    greedy: bool
    calibration: Calibration

    @classmethod
    def of(
        cls,
        units: Units,
        graph: Graph,
        words: list[str],
        languages: tuple[str, ...],
        lm: NgramModel,
        settings: DecodeSettings,
        calibration: Calibration,
    ) -> "Setup":
        boundary = NONE if units.boundary is None else units.boundary
        weights = settings.search_weights.model_dump()
        rules = Rules(units.blank, boundary, settings.beam, settings.unit_beam, settings.max_tokens, **weights)
        first, later = word_units(units)
        separates = first if boundary == NONE else np.arange(len(first)) == boundary
        texts = [units.text([unit]) for unit in range(len(first))]
        labels = np.array([(pow(256, len(text.encode()), LABELS), label(text)) for text in texts])
        space = Space(graph.read_only(), Tables(*map(read_only, lm.tables)), rules, separates, labels)
        silent = np.flatnonzero(~(first | later | separates))
        bonuses = np.float32(rules.sound) * (first | later | separates)
        return cls(
            space, Names(words, (*languages, ""), texts), silent, bonuses, settings.method == "greedy", calibration
        )


class Stream:
    """Together, `feed` and `finish` return what `Decoder.decode` gives for all the frames. For one thread at a time."""

    def __init__(self, setup: Setup, frame_shift: float, offset: float) -> None:
        self._setup = setup
        self._search = Search(setup.space)
        self._frame_shift = frame_shift
        self._offset = offset

    def feed(self, log_probs: np.ndarray) -> list[Word]:
        """Take the next frames, and return the words that have become final."""
        pieces = [*self._search.feed(self._prepared(log_probs)), self._search.settled()]
        return self._lattice(pieces, CONFIDENCE_BEAM).words()

    def pending(self) -> list[Word]:
        """The best guess at the words after the final ones. Later frames may change it."""
        return self._lattice([self._search.rest()], CONFIDENCE_BEAM).words()

    def stable(self) -> list[Word]:
        """The start of `pending` in which nothing but the confidences can change."""
        until = round(self._offset + self._frame_shift * self._search.agreed_until(), 3)
        return [word for word in self.pending() if word.start < until]

    def finish(self, log_probs: np.ndarray | None = None) -> list[Word]:
        """Take the last frames, if any, and return all remaining words."""
        return self.pending() if log_probs is None else self.lattice(log_probs, CONFIDENCE_BEAM).words()

    def lattice(self, log_probs: np.ndarray, beam: float) -> Lattice:
        """Take the last frames, and return the remaining paths that are within `beam` of the best."""
        return self._lattice([*self._search.feed(self._prepared(log_probs)), self._search.rest()], beam)

    def _prepared(self, log_probs: np.ndarray) -> np.ndarray:
        setup = self._setup
        if log_probs.ndim != 2 or log_probs.shape[1] != len(setup.names.units):
            raise HarkjeError(
                f"the decoder has {len(setup.names.units)} units, and the posteriors have the shape {log_probs.shape}; "
                "use the decoder that was made for this acoustic model"
            )
        scores = np.maximum(log_probs, IMPOSSIBLE, dtype=np.float32, order="C")
        if not scores.max(initial=0) < np.inf:
            raise HarkjeError("the acoustic model gave values that are not numbers; train or copy it again")
        if len(setup.silent) > 1:
            blank = scores.T[setup.silent].max(axis=0)
            scores[:, setup.silent] = IMPOSSIBLE
            scores[:, setup.space.rules.blank] = blank
        if setup.greedy:
            scores[np.arange(scores.shape[1]) != scores.argmax(axis=1, keepdims=True)] = IMPOSSIBLE
        return scores + setup.bonuses

    def _lattice(self, pieces: list[Piece], beam: float) -> Lattice:
        names, calibration = self._setup.names, self._setup.calibration
        return Lattice(*joined(pieces, beam), names, self._frame_shift, self._offset, calibration)
