"""The parts that recognise speech, opened from a model folder or made for a Hugging Face CTC model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from harkje.acoustic.model import AcousticModel, TrainedModel, Voices
from harkje.acoustic.pretrained_ctc import PretrainedCtc
from harkje.acoustic.settings import Precision
from harkje.adaptation.adapter import Adapter
from harkje.adaptation.findings import Edits
from harkje.adaptation.papers import Paper
from harkje.adaptation.record import Record
from harkje.audio.windows import Window
from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder, with_weights
from harkje.decoder.settings import Method
from harkje.decoder.terms import Term
from harkje.errors import HarkjeError
from harkje.lexicon.writing import Writer
from harkje.lm.arpa import open_model
from harkje.model_folder import is_hub_model, verify
from harkje.readable.restorer import Restorer
from harkje.rescoring.contest import Sound
from harkje.rescoring.rescorer import Rescorer
from harkje.transcript import Word

SENTENCE_PAUSE = 0.6  # seconds without a unit, after which the language model starts a new sentence
SENTENCE_MARGIN = 0.6  # seconds of such a pause that stay with a sentence


@dataclass(frozen=True)
class System:
    acoustic: AcousticModel
    decoder: Decoder
    rescorer: Rescorer | None
    writer: Writer
    restorer: Restorer
    folder: Path | None = None  # a Hugging Face model has none

    @classmethod
    def open(
        cls,
        model: str | Path,
        lm: Path | None = None,
        weights: Path | None = None,
        terms: Sequence[Term] = (),
        search: Method | None = None,
        fast: bool = False,
        precision: Precision = "auto",
    ) -> "System":
        folder, ngrams = Path(model), open_model(lm) if lm else None
        acoustic: AcousticModel
        if is_hub_model(model):
            acoustic, writer, restorer = PretrainedCtc(str(model), precision), Writer(), Restorer()
            decoder = foreign_decoder(acoustic.units, ngrams, search or "lm")
        else:
            verify(folder)
            writer, restorer = Writer.load(folder / "writing"), Restorer.load(folder / "readable")
            acoustic, decoder = _network(folder / "acoustic", precision), Decoder.load(folder / "decoder")
            terms = Record.load(folder).with_terms(terms).terms
            decoder = decoder.with_lm(ngrams) if ngrams else decoder
            decoder = decoder.with_settings(method=search) if search else decoder
            if acoustic.units != decoder.units:
                raise HarkjeError("the network and the decoder have other units; run the recipe from stage 3", folder)
        decoder = with_weights(decoder, weights) if weights else decoder
        decoder = decoder.with_terms(terms) if terms else decoder
        rescorer = None
        if (folder / "rescorer").is_dir() and not fast and decoder.settings.method == "lm":
            rescorer = Rescorer.load(folder / "rescorer", decoder, precision, own_lm=ngrams is None)
        restorer = restorer.with_terms(term.text for term in terms)
        return cls(acoustic, decoder, rescorer, writer, restorer, None if is_hub_model(model) else folder)

    @cached_property
    def adapter(self) -> Adapter:
        return Adapter(self.decoder, self.writer, self.folder)

    def adapted(self, papers: Sequence[Paper], edits: Edits | None = None, language: str = "") -> "System":
        """What `harkje adapt` would write, in memory. `language` is for a model that has none of its own."""
        if not self.decoder.languages:
            papers = [replace(paper, language=paper.language or language) for paper in papers]
        adapted = self.adapter.adapt(papers, edits, self.decoder.terms)
        # The neural language model has not read the papers, and would outvote them.
        rescorer = replace(self.rescorer, model=None) if self.rescorer and self.rescorer.judge else None
        learnt = adapted.restorer and adapted.restorer.with_terms(term.text for term in self.decoder.terms)
        return (
            replace(self, rescorer=rescorer, restorer=learnt or self.restorer)
            .with_decoder(adapted.decoder)
            .with_terms(adapted.terms)
        )

    def with_terms(self, terms: Sequence[Term | str]) -> "System":
        restorer = self.restorer.with_terms(term if isinstance(term, str) else term.text for term in terms)
        return replace(self, restorer=restorer).with_decoder(self.decoder.with_terms(terms))

    def with_decoder(self, decoder: Decoder) -> "System":
        return replace(self, decoder=decoder, rescorer=self.rescorer and replace(self.rescorer, decoder=decoder))

    def hear(self, window: Window, voices: Voices = ()) -> list[Sound]:
        """The sound of each excerpt in a window."""
        shift, (log_probs, frames) = self.acoustic.frame_shift, self.acoustic.hear(window.samples(), voices)
        whole = Sound(log_probs, shift, frames=frames)
        return [
            replace(whole.part(first := round(offset / shift), first + int(each.seconds / shift)), start=each.start)
            for each, offset in zip(window.excerpts, window.offsets, strict=True)
        ]

    def decode(self, sounds: Sequence[Sound]) -> list[list[Word]]:
        """The words of each stretch of a window."""
        sentences = [(number, sentence) for number, sound in enumerate(sounds) for sentence in self._sentences(sound)]
        if self.rescorer:
            found = list(map(self.rescorer.tuning.words, self.rescorer.contests([each for _, each in sentences])))
        else:
            found = [self.decoder.decode(each.log_probs, each.frame_shift, each.start) for _, each in sentences]
        words: list[list[Word]] = [[] for _ in sounds]
        for (number, _), own in zip(sentences, found, strict=True):
            words[number] += own
        return words

    def _sentences(self, sound: Sound) -> Iterator[Sound]:
        """The stretches between long pauses."""
        units, margin = self.acoustic.units, round(SENTENCE_MARGIN / sound.frame_shift)
        spoken = np.flatnonzero(~np.isin(sound.log_probs.argmax(1), units.silent))
        if len(spoken):
            pauses = np.flatnonzero(np.diff(spoken) > SENTENCE_PAUSE / sound.frame_shift)
            cuts = pairwise([0, *((spoken[pauses] + spoken[pauses + 1]) // 2), len(sound.log_probs)])
            for (earliest, latest), own in zip(cuts, np.split(spoken, pauses + 1), strict=True):
                yield sound.part(int(max(earliest, own[0] - margin)), int(min(latest, own[-1] + margin)))


def _network(folder: Path, precision: Precision) -> AcousticModel:
    """An adapted Hugging Face model keeps its network as that library wrote it."""
    return PretrainedCtc(str(folder), precision) if is_hub_model(folder) else TrainedModel(folder, precision)
