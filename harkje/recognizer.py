"""From recordings to transcripts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np

from harkje.acoustic.model import AcousticModel, TrainedModel
from harkje.acoustic.network import LogProbs
from harkje.acoustic.pretrained_ctc import PretrainedCtc
from harkje.acoustic.settings import Precision
from harkje.acoustic.workers import map_windows
from harkje.audio.media import SAMPLE_RATE, probe
from harkje.audio.windows import End, Excerpt, Window, windows_of
from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.decoder.settings import Method
from harkje.decoder.terms import Term, read_terms
from harkje.errors import HarkjeError
from harkje.lexicon.writing import Writer
from harkje.lm.arpa import read_arpa
from harkje.model_folder import verify
from harkje.progress import progress
from harkje.transcript import Transcript, Word

SENTENCE_PAUSE = 0.6  # seconds without a unit, after which the language model starts a new sentence


class Recognizer:
    """A model, ready to transcribe. `model` is a recipe's model folder, or a Hugging Face CTC model's name or folder.

    `lm` is an ARPA file to use in place of the model's own, and `terms` a file or a list of names to listen for.
    """

    def __init__(
        self,
        model: str | Path,
        *,
        lm: str | Path | None = None,
        terms: str | Path | Iterable[Term | str] | None = None,
        search: Method | None = None,
        precision: Precision = "auto",
    ) -> None:
        folder = Path(model)
        term_list = read_terms(Path(terms)) if isinstance(terms, str | Path) else list(terms or ())
        ngrams = read_arpa(Path(lm)) if lm else None
        self._acoustic: AcousticModel
        if (folder / "config.json").is_file() or not (folder.exists() or folder.is_absolute() or len(folder.parts) > 2):
            self._acoustic = PretrainedCtc(str(model), precision)
            decoder, self._writer = foreign_decoder(self._acoustic.units, ngrams, search or "lm"), Writer()
        else:
            verify(folder)
            decoder, self._writer = Decoder.load(folder / "decoder"), Writer.load(folder / "writing")
            decoder = decoder.with_lm(ngrams) if ngrams else decoder
            decoder = decoder.with_settings(method=search) if search else decoder
            self._acoustic = TrainedModel(folder / "acoustic", precision)
            if self._acoustic.units != decoder.units:
                raise HarkjeError("the network and the decoder have other units; run the recipe from stage 3", folder)
        self._decoder = decoder.with_terms(term_list) if term_list else decoder

    def transcribe(self, path: str | Path) -> Transcript:
        (result,) = self.transcribe_all([path])
        if isinstance(result, Exception):
            raise result
        return result

    def transcribe_all(self, paths: Iterable[str | Path]) -> Iterator[Transcript | HarkjeError | OSError]:
        """Yield each recording's transcript in turn, or its error. For short files this beats separate calls."""
        files = [Path(path) for path in paths]
        windows = windows_of(files, self._acoustic.window, shared=self._acoustic.pads)
        words: list[Word] = []
        with progress(None, "transcribing", total=_seconds_in(files), unit="s") as bar:
            for results in map_windows(self._recognise, windows):
                for part, found in results:
                    if isinstance(part, End):
                        bar.clear()
                        yield part.error or Transcript(tuple(self._writer.write(words)), part.duration)
                        words = []
                    else:
                        words += found
                        bar.update(round(len(part.samples) / SAMPLE_RATE))

    def _recognise(self, window: Window) -> list[tuple[Excerpt | End, list[Word]]]:
        if not window.length:
            return [(part, []) for part in window.parts]
        log_probs = self._acoustic(window.samples())
        return [(part, self._decode(part, log_probs) if isinstance(part, Excerpt) else []) for part in window.parts]

    def _decode(self, excerpt: Excerpt, window: LogProbs) -> list[Word]:
        shift, seconds = self._acoustic.frame_shift, len(excerpt.samples) / SAMPLE_RATE
        log_probs = window[round(excerpt.offset / SAMPLE_RATE / shift) :][: int(seconds / shift)]
        units = self._acoustic.units
        silent = np.isin(log_probs.argmax(1), [units.blank, units.blank if units.boundary is None else units.boundary])
        words = []
        for first, last in _sentences(silent, round(SENTENCE_PAUSE / shift)):
            words += self._decoder.decode(log_probs[first:last], shift, excerpt.start + first * shift)
        return words


def _sentences(silent: np.ndarray, pause: int) -> Iterator[tuple[int, int]]:
    """The stretches of frames between the middles of long pauses."""
    spoken = np.flatnonzero(~silent)
    if len(spoken):
        long = np.flatnonzero(np.diff(spoken) > pause)
        yield from pairwise([0, *((spoken[long] + spoken[long + 1]) // 2).tolist(), len(silent)])


def _seconds_in(paths: Sequence[Path]) -> int:
    total = 0.0
    for path in paths:
        with suppress(HarkjeError, OSError):  # reported when its turn comes
            total += probe(path).duration if path.is_file() else 0
    return round(total)
