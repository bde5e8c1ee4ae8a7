"""Whisper models, through faster-whisper, for users who have no trained model yet."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from harkje.audio.media import SAMPLE_RATE, Samples, probe, stream_samples
from harkje.audio.pauses import cut_at_pauses
from harkje.errors import HarkjeError
from harkje.extras import require_extra
from harkje.files import atomic_folder, read_json, write_json
from harkje.model_names import model_file, model_version
from harkje.progress import progress
from harkje.readable.spoken import with_spoken_forms, without_fillers
from harkje.share import cache_folder
from harkje.transcript import Transcript, Word

BLOCK = 300  # seconds that are in memory at a time
BATCH = 4  # windows of 30 s
CONVERTED = "model.bin"  # the weights in CTranslate2's format
TUNED_ON = "language.json"  # Whisper has no Frisian, so a model that is tuned on it borrows another's token
_PRECISIONS = {"auto": "auto", "int8": "int8", "bf16": "bfloat16", "fp32": "float32"}


def is_whisper(model: str) -> bool:
    """Whether a folder or a hub name holds a Whisper model, in the format of transformers or of CTranslate2."""
    path = model_file(model, "config.json")
    config = read_json(path) if path else None
    return isinstance(config, dict) and (config.get("model_type") == "whisper" or "suppress_ids_begin" in config)


class WhisperRecognizer:
    """`language` labels the words. If Whisper lacks it, the model's own setting holds, or else Whisper detects one."""

    def __init__(
        self,
        model: str,
        *,
        terms: Sequence[str] = (),
        language: str = "",
        greedy: bool = False,
        precision: str = "auto",
    ) -> None:
        require_extra("whisper", "a Whisper model")
        from faster_whisper import BatchedInferencePipeline, WhisperModel

        folder = _converted(model)
        try:
            whisper = WhisperModel(str(folder), compute_type=_PRECISIONS[precision])
        except (RuntimeError, ValueError) as error:
            raise HarkjeError(f"cannot load this model; check its files and the precision ({error})", model) from None
        self._pipeline, self._language = BatchedInferencePipeline(whisper), language
        tuned = Path(folder) / TUNED_ON
        known = language if language in whisper.supported_languages else read_json(tuned) if tuned.is_file() else None
        self._options, self._terms = {"language": known, "beam_size": 1 if greedy else 5}, tuple(terms)

    def with_terms(self, terms: Sequence[str]) -> "WhisperRecognizer":
        """A recogniser that shares this one's model, with these terms after its own."""
        other = copy(self)
        other._terms = (*self._terms, *terms)
        return other

    def transcribe(self, path: str | Path, on_progress: Callable[[float], None] | None = None) -> Transcript:
        path, words, duration = Path(path), [], 0.0
        seconds = round(probe(path).duration) if path.is_file() else 0
        with progress(None, "transcribing", total=seconds, unit="s") as bar:
            for start, samples in cut_at_pauses(stream_samples(path), BLOCK):
                duration = start + len(samples) / SAMPLE_RATE
                words += self._words(samples, start, duration)
                bar.update(round(duration) - bar.n)
                if on_progress:
                    on_progress(duration)
        transcript = Transcript(tuple(with_spoken_forms(words)), duration)
        # Many fine-tuned models write neither capitals nor punctuation, which leaves that to the restorer.
        if transcript.readable().text == transcript.text:
            return transcript.verbatim()
        return replace(transcript, words=tuple(without_fillers(transcript.words)))

    def _words(self, samples: Samples, start: float, end: float) -> list[Word]:
        segments, info = self._pipeline.transcribe(
            samples, word_timestamps=True, batch_size=BATCH, hotwords=", ".join(self._terms) or None, **self._options
        )
        pieces = (piece for segment in segments for piece in segment.words)
        return list(whole_words(pieces, start, end, self._language or info.language))


def whole_words(pieces: Iterable[Any], start: float, end: float, language: str) -> Iterator[Word]:
    """Whisper's words, in order of time. It cuts `3,5%` and `zo'n` at their marks, and those are mended."""
    last: Word | None = None
    for piece in pieces:
        begins = min(max(start + float(piece.start), last.end if last else start), end)
        ends = min(max(start + float(piece.end), begins), end)
        word = Word(piece.word.strip(), begins, ends, language, min(float(piece.probability), 1.0))
        if last and not piece.word[:1].isspace() and not (last.text[-1:] + word.text[:1]).isalpha():
            word = replace(word, text=last.text + word.text, start=last.start)
            word = replace(word, confidence=min(last.confidence, word.confidence))
        elif last:
            yield last
        last = word
    if last:
        yield last


def _converted(model: str) -> Path | str:
    """The model in CTranslate2's format. One in the format of transformers is converted once, into the user's cache."""
    config = model_file(model, "config.json")
    if not config or "model_type" not in read_json(config):
        if Path(model).is_dir() and not (Path(model) / "tokenizer.json").is_file():
            raise HarkjeError("this file of the model is missing; copy it there", Path(model) / "tokenizer.json")
        return model
    folder = cache_folder() / "whisper" / hashlib.sha256(model_version(model).encode()).hexdigest()[:16]
    if not (folder / CONVERTED).is_file():
        with atomic_folder(folder, CONVERTED) as draft:
            _convert(model, draft)
    return folder


def _convert(model: str, folder: Path) -> None:
    import torch
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer, WhisperForConditionalGeneration
    from transformers.models.whisper.tokenization_whisper import TO_LANGUAGE_CODE

    from harkje.acoustic.pretrained import from_pretrained, load_network

    network = load_network(WhisperForConditionalGeneration, model, torch.float32)
    tokenizer = from_pretrained(AutoTokenizer, model)
    if "<|notimestamps|>" not in tokenizer.get_vocab():
        raise HarkjeError("this model lacks Whisper's tokenizer; copy tokenizer.json from its base model", model)
    converter = TransformersConverter(model)
    converter.load_model, converter.load_tokenizer = lambda *_, **__: network, lambda *_, **__: tokenizer
    converter.convert(str(folder), quantization="float16", force=True)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    write_json(folder / "preprocessor_config.json", {"feature_size": network.config.num_mel_bins})
    tuned = str(getattr(network.generation_config, "language", "")).strip("<|>").lower()
    code = TO_LANGUAGE_CODE.get(tuned, tuned)
    write_json(folder / TUNED_ON, code if code in TO_LANGUAGE_CODE.values() else None)
