"""A corpus made on the spot: espeak-ng reads out sentences, so that the toolkit can be tried with no recordings."""

import tempfile
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field, PositiveInt

from harkje.audio import media
from harkje.corpora.brackets import Markup, parse_brackets
from harkje.corpora.espeak import Reading, read_out
from harkje.corpora.utterance import SPLITS, Span, Utterance
from harkje.errors import HarkjeError
from harkje.files import read_json, read_lines
from harkje.settings import Settings, check

MARGIN = 0.25  # seconds of quiet on either side of a sentence
HISS = 0.001  # no microphone gives digital silence, and a model must not learn to expect it


class Voices(Settings):
    languages: dict[str, dict[str, str]]  # for each, the letters that the voice would misread and their stand-ins
    voice: str
    speakers: dict[str, PositiveInt] = Field(min_length=1)  # a variant of the voice, and its words per minute

    def reading(self, spans: tuple[Span, ...], speaker: str) -> Reading:
        respelled = (
            "".join(self.languages[span.language].get(letter, letter) for letter in span.text.lower()) for span in spans
        )
        return Reading(" ".join(respelled), f"{self.voice}+{speaker}", self.speakers[speaker])


class _Line(NamedTuple):
    split: str
    number: int
    language: str
    spans: tuple[Span, ...]
    speaker: str


def synthesise(text_folder: Path, audio_folder: Path, name: str) -> dict[str, list[Utterance]]:
    """Read out `train.txt`, `dev.txt` and `test.txt`."""
    voices = check(Voices, read_json(text_folder / "voices.json"), text_folder / "voices.json")
    lines = [line for split in SPLITS for line in _read_script(text_folder / f"{split}.txt", voices)]
    utterances: dict[str, list[Utterance]] = {split: [] for split in SPLITS}
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        sounds = read_out([voices.reading(line.spans, line.speaker) for line in lines], Path(scratch))
        for line, sound in zip(lines, sounds, strict=True):
            samples = np.pad(media.read(sound), round(MARGIN * media.SAMPLE_RATE))
            samples += HISS * random.standard_normal(len(samples), np.float32)
            audio = audio_folder / f"{name}-{line.split}-{line.number:03}.wav"
            media.write_wav(audio, samples)
            utterances[line.split].append(
                Utterance(
                    id=audio.stem,
                    audio=audio,
                    start=0.0,
                    duration=len(samples) / media.SAMPLE_RATE,
                    speaker=f"{name}-{line.speaker}",
                    language=line.language,
                    spans=line.spans,
                    corpus=name,
                )
            )
    return utterances


def _read_script(path: Path, voices: Voices) -> Iterator[_Line]:
    markup = Markup({language: language for language in voices.languages})
    speakers = cycle(voices.speakers)
    for number, line in read_lines(path):
        if not line.strip():
            continue
        language, *words = line.split()
        if language not in voices.languages or not words:
            choice = " or ".join(voices.languages)
            raise HarkjeError(
                f"a line holds a language ({choice}) and then a sentence; add what is missing", path, number
            )
        spans, faults = parse_brackets(" ".join(words), language, markup)
        if faults:
            raise HarkjeError(faults[0], path, number)
        yield _Line(path.stem, number, language, spans, next(speakers))
