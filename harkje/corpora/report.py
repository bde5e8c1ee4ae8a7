"""What a corpus holds, and what in it deserves a second look."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harkje.audio.media import stream_samples
from harkje.corpora.brackets import UNDETERMINED
from harkje.corpora.corpus import Corpus
from harkje.corpora.readers.layout import UNDIVIDED
from harkje.corpora.utterance import SPLITS, Utterance
from harkje.errors import HarkjeError
from harkje.progress import progress
from harkje.text.normalise import normalise

LONGEST_SECONDS = 60
FASTEST_LETTERS = 35  # a second; fast speech has about 20
SILENCE = 1e-4  # of full scale
FULL_BAND = 16000  # Hz


@dataclass(frozen=True)
class Figures:
    utterances: int
    hours: float
    speakers: int
    meetings: int
    switched: int  # utterances with more than one language
    words: dict[str, int]  # as spoken, by language


def summary(corpus: Corpus) -> str:
    """One line for a log."""
    parts = [f"{name} {_hours(part):.2f} h ({len(part)} utterances)" for name, part in _parts(corpus).items()]
    omitted = "".join(f"; left out {count} {reason}" for reason, count in corpus.left_out.items())
    return f"{corpus.settings.name}: {', '.join(parts) or 'nothing'}{omitted}"


def figures(corpus: Corpus) -> dict[str, Figures]:
    return {name: _figures(part) for name, part in _parts(corpus).items()}


def overlaps(corpus: Corpus) -> list[str]:
    """What the held-out sets share with the training set. That is no mistake, but it flatters a score."""
    train, notes = corpus.split("train"), []
    speakers = {utterance.speaker for utterance in train} - {""}
    sentences = {utterance.text.lower() for utterance in train}
    for name in SPLITS[1:]:
        part = corpus.split(name)
        if shared := speakers & {utterance.speaker for utterance in part}:
            notes.append(f"speakers of {name} who are also in train: {len(shared)}")
        if repeated := sum(utterance.text.lower() in sentences for utterance in part):
            notes.append(f"transcripts of {name} that are also in train: {repeated}")
    return notes


def note_doubts(corpus: Corpus) -> None:
    """Warn of utterances that can be used, but are probably not what was meant."""
    narrow = set()
    for utterance, _, place in corpus.entries:
        audio, duration = utterance.audio, utterance.duration
        if duration > LONGEST_SECONDS:
            corpus.warn(f"the utterance lasts {duration:.0f} s, too long to train on; cut it at pauses", place)
        if (letters := sum(map(str.isalnum, utterance.text))) > FASTEST_LETTERS * duration:
            corpus.warn(f"nobody says {letters} letters in {duration:.2f} s; check the times and the text", place)
        if "\ufffd" in utterance.text:
            corpus.warn("a letter was lost in a change of encoding (\ufffd); type it again", place)
        if (rate := corpus.audio[audio].sample_rate) < FULL_BAND and audio not in narrow:
            narrow.add(audio)
            corpus.warn(
                f"{audio.name} is sampled at {rate} Hz, like a telephone; use a better copy if there is one", place
            )


def decode_all(corpus: Corpus) -> None:
    """Play every recording to its end, for the faults that its header does not show."""
    for audio in progress(corpus.audio, "decoding", unit="file"):
        with corpus.noting_errors():
            if max(np.abs(samples).max(initial=0) for samples in stream_samples(audio)) < SILENCE:
                raise HarkjeError("the recording is silent; check how it was made", audio)


def _parts(corpus: Corpus) -> dict[str, list[Utterance]]:
    return {split or UNDIVIDED: part for split in (*SPLITS, "") if (part := corpus.split(split))}


def _hours(utterances: Sequence[Utterance]) -> float:
    return sum(utterance.duration for utterance in utterances) / 3600


def _figures(utterances: Sequence[Utterance]) -> Figures:
    words: Counter[str] = Counter()
    for utterance in utterances:
        for span in utterance.spans:
            words[span.language or UNDETERMINED] += len(normalise(span.text, span.language or utterance.language))
    return Figures(
        utterances=len(utterances),
        hours=round(_hours(utterances), 6),
        speakers=len({utterance.speaker for utterance in utterances} - {""}),
        meetings=len({utterance.meeting for utterance in utterances} - {""}),
        switched=sum(len({span.language for span in utterance.spans}) > 1 for utterance in utterances),
        words=dict(words.most_common()),
    )
