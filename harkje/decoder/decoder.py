"""The decoder as its users see it."""

from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path

import numpy as np

from harkje.decoder import storage
from harkje.decoder.alignment import Aligner
from harkje.decoder.biasing import term_graph
from harkje.decoder.confidence import Calibration
from harkje.decoder.graph import SPELLING, join
from harkje.decoder.lattice import Lattice
from harkje.decoder.nbest import Hypothesis, nbest
from harkje.decoder.settings import DecodeSettings
from harkje.decoder.stream import Setup, Stream
from harkje.decoder.terms import Term
from harkje.decoder.vocabulary import ModelWords, grown_graph, lexicon_graph, lexicon_of, new_words, no_model
from harkje.errors import HarkjeError
from harkje.files import atomic_folder
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units
from harkje.lm.ngram import NgramModel
from harkje.transcript import Word

DEFAULTS = DecodeSettings()


class Decoder:
    """Finds the words in CTC log-posteriors. It never changes, so threads can share it: `with_...` gives a new one."""

    def __init__(
        self,
        units: Units,
        lexicon: Lexicon,
        lm: NgramModel | None,
        languages: Sequence[str],
        settings: DecodeSettings = DEFAULTS,
        pronouncer: Pronouncer | None = None,
    ) -> None:
        """`pronouncer` is for the words of terms and of other language models. By default they are spelled."""
        self.units = units
        self.languages = tuple(languages)
        self.settings = settings
        self.calibration = Calibration()
        self.terms: tuple[Term, ...] = ()
        self._pronouncer = pronouncer or Pronouncer(units)
        self._model = ModelWords(lm or no_model())
        self._graph, self._words = lexicon_graph(units, lexicon, self._model, self.languages)
        self._set_up()

    def decode(self, log_probs: np.ndarray, frame_shift: float, offset: float = 0.0) -> list[Word]:
        """The best words for natural-log posteriors of shape [frames, units], whose first frame is at `offset` s."""
        return self.stream(frame_shift, offset).finish(log_probs)

    def stream(self, frame_shift: float, offset: float = 0.0) -> Stream:
        return Stream(self._setup, frame_shift, offset)

    def lattice(self, log_probs: np.ndarray, frame_shift: float, offset: float = 0.0) -> Lattice:
        return self.stream(frame_shift, offset).lattice(log_probs, self.settings.beam)

    def nbest(self, log_probs: np.ndarray, frame_shift: float, offset: float = 0.0, count: int = 0) -> list[Hypothesis]:
        """The best `count` texts, or as many as the settings say. The first is what `decode` gives."""
        return nbest(self.lattice(log_probs, frame_shift, offset), count or self.settings.nbest)

    def align(
        self, log_probs: np.ndarray, words: Sequence[str], frame_shift: float, offset: float = 0.0
    ) -> Hypothesis | None:
        """The best path for these untagged words, scored as in `nbest`. None if one has no units, or they do not fit.

        Nothing competes with the words, so a confidence is only the mean posterior of a word's sounds.
        """
        return self._aligner.align(log_probs, words, frame_shift, offset)

    def with_terms(self, terms: Iterable[Term | str]) -> "Decoder":
        """Favour these terms too. One that cannot be pronounced is named in a warning."""
        return self._with(terms=(*self.terms, *(Term(term) if isinstance(term, str) else term for term in terms)))

    def with_settings(self, **changes: object) -> "Decoder":
        return self._with(settings=self.settings.changed(**changes))

    def with_calibration(self, calibration: Calibration) -> "Decoder":
        return self._with(calibration=calibration)

    def with_lm(self, lm: NgramModel) -> "Decoder":
        """Use another language model, in any letter case and tagged or not. Its new words join the lexicon."""
        model = ModelWords(lm)
        languages = tuple(dict.fromkeys((*self.languages, *model.languages)))
        lexicon = self.lexicon
        lexicon.entries += new_words(model.ids, lexicon.words, self._pronouncer, languages).entries
        if not any(entry.word in model.ids or entry.word.rpartition("-")[0] in model.ids for entry in lexicon.entries):
            raise HarkjeError("the acoustic model can write no word of this language model; use one for its language")
        graph, words = lexicon_graph(self.units, lexicon, model, languages)
        return self._with(languages=languages, _model=model, _graph=graph, _words=words)

    def with_mixture(self, lm: NgramModel) -> "Decoder":
        """As `with_lm`, and several times faster, for a `mix` of this decoder's model with others of its languages."""
        assert lm.words[: len(self.lm.words)] == self.lm.words
        model = ModelWords(lm, self._model)
        graph, words = grown_graph(self._graph, self._words, model, self._pronouncer, self.languages)
        return self._with(_model=model, _graph=graph, _words=words)

    @property
    def model_words(self) -> ModelWords:
        return self._model

    @property
    def lexicon(self) -> Lexicon:
        return lexicon_of(self._graph, self._words, self.units, self.languages)

    @property
    def pronouncer(self) -> Pronouncer:
        return self._pronouncer

    @property
    def lm(self) -> NgramModel:
        return self._model.lm

    def save(self, folder: Path) -> None:
        """Write all but the terms to a folder that needs no other file."""
        header = storage.Header(
            languages=self.languages, settings=self.settings, calibration=self.calibration, words=self._words
        )
        with atomic_folder(folder, storage.HEADER) as draft:
            storage.write_graph(draft, header, self._graph)
            self.units.save(draft)
            self.lm.save(draft / "lm")
            self._pronouncer.save(draft / "pronouncer")

    @classmethod
    def load(cls, folder: Path) -> "Decoder":
        header, units, lm = storage.read_header(folder), Units.load(folder), NgramModel.load(folder / "lm")
        return cls.__new__(cls)._with(
            units=units,
            languages=header.languages,
            settings=header.settings,
            calibration=header.calibration,
            terms=(),
            _pronouncer=Pronouncer.load(folder / "pronouncer"),
            _model=ModelWords(lm),
            _graph=storage.read_graph(folder, header, len(units.symbols), len(lm.words)),
            _words=header.words,
        )

    def _with(self, **attributes: object) -> "Decoder":
        other = copy(self)
        vars(other).update(attributes)
        other._set_up()
        return other

    def _set_up(self) -> None:
        graph, words, settings = self._graph, self._words, self.settings
        if settings.method == "greedy" and self.units.phonetic:
            raise HarkjeError("greedy decoding spells its words, which phones cannot do; use the method 'beam' or 'lm'")
        spells = graph.nodes["kind"][graph.entrances["node"]] == SPELLING
        spellers = graph.entrances["node"][spells].tolist()
        if not settings.open_vocabulary and settings.method != "greedy":
            graph = graph._replace(entrances=graph.entrances[~spells])
        if self.terms:
            trees, texts = term_graph(self.terms, self._pronouncer, self._model, self.languages, settings, len(words))
            graph, words = join(graph, trees), words + texts
        self._setup = Setup.of(self.units, graph, words, self.languages, self.lm, settings, self.calibration)
        self._aligner = Aligner(self._setup, spellers, self._model, self._pronouncer)
