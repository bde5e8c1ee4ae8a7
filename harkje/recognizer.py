"""From recordings to transcripts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from harkje.acoustic.settings import Precision
from harkje.acoustic.workers import map_windows
from harkje.adaptation.findings import Edits, Terms
from harkje.adaptation.hotwords import hotwords
from harkje.adaptation.papers import Source, read_papers
from harkje.adaptation.two_pass import after_first_pass, remembering
from harkje.audio.media import probe
from harkje.audio.windows import End, Excerpt, Window, windows_of
from harkje.decoder.settings import Method
from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.readable.restorer import Restorer
from harkje.speaker_pass import SpeakerPass, embedder_of
from harkje.speakers.diarizer import Diarizer, Heard
from harkje.speakers.labels import refuse_times_of_day, with_speakers
from harkje.speakers.timeline import read_timeline
from harkje.system import System
from harkje.transcript import Transcript, Word
from harkje.whisper_recognizer import WhisperRecognizer, is_whisper

Result = Transcript | HarkjeError | OSError
OnProgress = Callable[[float], None]  # gets the seconds that are done, and may raise to stop the work


@dataclass(frozen=True)
class _Found:
    """What is kept of an excerpt."""

    end: float
    words: list[Word]
    voices: Heard | None


class Recognizer:
    """A model, ready to transcribe: a recipe's model folder, or a Hugging Face CTC or Whisper model's name or folder.

    The options are those of `harkje transcribe`. `speakers` is True, or a timeline; `terms` is a file or a list;
    `context` is a document or a folder of them, or a list of those, each perhaps in a pair after its language.
    """

    def __init__(
        self,
        model: str | Path,
        *,
        terms: Terms = None,
        context: Source | Sequence[Source] = (),
        two_pass: bool = False,
        speakers: bool | str | Path | None = False,
        speaker_count: int | None = None,
        language: str = "",
        fast: bool = False,
        lm: str | Path | None = None,
        weights: str | Path | None = None,
        search: Method | None = None,
        precision: Precision = "auto",
    ) -> None:
        edits, papers = Edits.of(terms), read_papers(context)
        self._language, self._two_pass = language, two_pass
        self._timeline = Path(speakers) if isinstance(speakers, str | Path) else None
        embedder = embedder_of(model)
        self._load_diarizer = cache(lambda: Diarizer(embedder, speaker_count))
        self._diarizer = self._load_diarizer() if speakers is True or speaker_count else None
        self._engine: System | WhisperRecognizer
        if is_whisper(str(model)):
            if lm or weights or two_pass:
                raise HarkjeError("a Whisper model has no language model to replace or adapt; name a CTC model", model)
            texts, greedy = hotwords(papers, edits), fast or search == "greedy"
            self._engine = WhisperRecognizer(
                str(model), terms=texts, language=language, greedy=greedy, precision=precision
            )
            self._restorer = Restorer()
            return
        files = (Path(lm) if lm else None, Path(weights) if weights else None)
        self._engine = System.open(model, *files, () if papers else edits.terms, search, fast, precision)
        if papers:
            self._engine = self._engine.adapted(papers, edits, language)
        self._restorer = self._engine.restorer
        self._speaker_pass = SpeakerPass.needed_by(self._engine.acoustic, embedder)

    @property
    def system(self) -> System | None:
        """A Whisper model has none."""
        return self._engine if isinstance(self._engine, System) else None

    def with_options(
        self, terms: Sequence[str] = (), context: Sequence[Source] = (), speakers: bool = False
    ) -> "Recognizer":
        """A recogniser for one job, which shares this one's networks."""
        other = copy(self)
        other._diarizer = self._load_diarizer() if speakers else self._diarizer
        if system := self.system:
            if context:
                system = system.adapted(read_papers(context), Edits.of(terms), self._language)
            elif terms:
                system = system.with_terms(terms)
            other._engine, other._restorer = system, system.restorer
        elif isinstance(self._engine, WhisperRecognizer):
            other._engine = self._engine.with_terms(hotwords(read_papers(context), Edits.of(terms)))
        return other

    def transcribe(self, path: str | Path, on_progress: OnProgress | None = None) -> Transcript:
        (result,) = self.transcribe_all([path], on_progress)
        if isinstance(result, Exception):
            raise result
        return result

    def transcribe_all(self, paths: Iterable[str | Path], on_progress: OnProgress | None = None) -> Iterator[Result]:
        """Yield each recording's transcript in turn, or its error. For short files this beats separate calls."""
        files = [Path(path) for path in paths]
        if self._timeline and files:  # so that it fails now, and not after hours of work
            refuse_times_of_day(read_timeline(self._timeline, files[0]), max(map(_seconds_in, files)))
        if isinstance(self._engine, System) and not self._two_pass:
            yield from self._in_windows(self._engine, files, on_progress)
            return
        for path in files:
            try:
                if isinstance(self._engine, System):
                    yield self._twice(self._engine, path, on_progress)
                else:
                    yield self._finished(path, self._engine.transcribe(path, on_progress), None)
            except (HarkjeError, OSError) as error:
                yield error

    def _twice(self, system: System, path: Path, on_progress: OnProgress | None) -> Result:
        if path.is_fifo():
            raise HarkjeError("two passes read a recording twice, which a pipe cannot give; save it as a file", path)
        plain = copy(self)
        plain._diarizer, plain._timeline, plain._language, plain._restorer = None, None, "", Restorer()
        with remembering(system.acoustic, with_frames=bool(system.rescorer and system.rescorer.judge)) as acoustic:
            (result,) = plain._in_windows(replace(system, acoustic=acoustic, rescorer=None), [path], on_progress)
            if isinstance(result, Transcript):
                system = system.with_decoder(after_first_pass(system.decoder, result.words))
                (result,) = self._in_windows(replace(system, acoustic=acoustic), [path], None)
        return result

    def _in_windows(self, system: System, files: Sequence[Path], on_progress: OnProgress | None) -> Iterator[Result]:
        windows = windows_of(files, system.acoustic.window, shared=system.acoustic.pads)
        results = map_windows(lambda window: self._recognise(system, window), windows)
        found: list[_Found] = []
        done = 0.0
        with progress(None, "transcribing", total=round(sum(map(_seconds_in, files))), unit="s") as bar:
            for part in chain.from_iterable(results):
                if isinstance(part, _Found):
                    found.append(part)
                    bar.update(round(done + part.end) - bar.n)
                    if on_progress:
                        on_progress(done + part.end)
                    continue
                bar.clear()
                words = system.writer.write([word for each in found for word in each.words])
                voices = [each.voices for each in found if each.voices]
                found, done = [], done + part.duration
                try:
                    yield part.error or self._finished(part.path, Transcript(tuple(words), part.duration), voices)
                except (HarkjeError, OSError) as error:
                    yield error

    def _recognise(self, system: System, window: Window) -> list[_Found | End]:
        if not window.excerpts:
            return [part for part in window.parts if isinstance(part, End)]
        voices = self._speaker_pass.voices_in(window) if self._speaker_pass else ()
        words = iter(system.decode(system.hear(window, voices)))
        return [self._found(part, next(words)) if isinstance(part, Excerpt) else part for part in window.parts]

    def _found(self, excerpt: Excerpt, words: list[Word]) -> _Found:
        voices = self._diarizer.hear(excerpt.start, excerpt.samples, excerpt.speech) if self._diarizer else None
        return _Found(excerpt.start + excerpt.seconds, words, voices)

    def _finished(self, path: Path, transcript: Transcript, voices: list[Heard] | None) -> Transcript:
        if self._language:
            words = (word if word.language else replace(word, language=self._language) for word in transcript.words)
            transcript = replace(transcript, words=tuple(words))
        if self._timeline:
            transcript = with_speakers(transcript, read_timeline(self._timeline, path))
        elif self._diarizer:
            turns = self._diarizer.diarize(path) if voices is None else self._diarizer.turns(voices)
            transcript = with_speakers(transcript, turns)
        return self._restorer(transcript)


def _seconds_in(path: Path) -> float:
    with suppress(HarkjeError, OSError):  # reported when its turn comes
        return probe(path).duration if path.is_file() else 0
    return 0
