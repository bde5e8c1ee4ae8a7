"""Speakers and embeddings for the utterances of a corpus."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from harkje.acoustic.workers import map_windows
from harkje.audio.media import read
from harkje.corpora.utterance import Utterance
from harkje.progress import progress
from harkje.speakers.clustering import speakers_of
from harkje.speakers.embedder import Embedder, Vectors
from harkje.tables import read_keyed

LABELS, EMBEDDINGS = "utt2spk", "embeddings.npy"


def speaker_name(utterance: Utterance) -> str:
    """Two corpora may give one name to different people."""
    return "_".join(f"{utterance.corpus}/{utterance.speaker}".split())


def given_speakers(utterances: Sequence[Utterance]) -> dict[str, str]:
    """Where the corpus names nobody, a recording counts as one speaker, who is named after its first utterance."""
    firsts: dict[Path, str] = {}
    return {one.id: speaker_name(one) if one.speaker else firsts.setdefault(one.audio, one.id) for one in utterances}


def voices_of(utterances: Sequence[Utterance], embedder: Embedder) -> list[Vectors]:
    voices = map_windows(lambda one: embedder.voice(read(one.audio, one.start, one.duration, one.channel)), utterances)
    return list(progress(voices, "voices", total=len(utterances), unit="utterance"))


def find_speakers(utterances: Sequence[Utterance], voices: Mapping[str, Vectors], spread: float) -> dict[str, str]:
    """A speaker for each utterance. Labels hold within a meeting, else a recording, else a corpus of single clips."""
    per_recording = Counter(utterance.audio for utterance in utterances)
    groups: dict[tuple[str, str], list[Utterance]] = {}
    for utterance in utterances:
        recording = str(utterance.audio) if per_recording[utterance.audio] > 1 else ""
        groups.setdefault((utterance.corpus, utterance.meeting or recording), []).append(utterance)
    names = {}
    for number, group in enumerate(groups.values(), 1):
        seconds = np.array([utterance.duration for utterance in group])
        sums = np.stack([voices[utterance.id] * np.float32(utterance.duration) for utterance in group])
        for utterance, label in zip(group, speakers_of(sums, seconds, spread), strict=True):
            names[utterance.id] = f"{utterance.corpus}#{number}-S{label + 1}"
    return names


def read_embeddings(folder: Path) -> dict[str, Vectors]:
    """The embedding of each utterance of one split, such as `speakers/train`."""
    return dict(zip(read_keyed(folder / LABELS), np.load(folder / EMBEDDINGS), strict=True))
