"""Corpora written as TSV tables, lhotse manifests or Kaldi data folders."""

import os
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import soundfile

from harkje.audio.media import SAMPLE_RATE, AudioInfo, stream_samples
from harkje.corpora.brackets import as_brackets
from harkje.corpora.corpus import Corpus
from harkje.corpora.manifests import write_manifest
from harkje.corpora.readers.layout import UNDIVIDED
from harkje.corpora.utterance import SPLITS, Utterance, identifier
from harkje.files import atomic_folder, refuse_overwriting, write_json
from harkje.progress import progress
from harkje.tables import write_keyed, write_table
from harkje.tags import tag
from harkje.text.normalise import normalise

MARKER = "corpus.json"
FORMAT_VERSION = 1


def write_corpus(corpus: Corpus, folder: Path, kind: str, tags: bool = True) -> None:
    """Write a table, manifest or folder for each split. Audio stays where it is, unless Kaldi cannot read it."""
    folder = folder.resolve()
    refuse_overwriting(folder, (*corpus.files, *corpus.audio))
    with atomic_folder(folder, MARKER) as draft:
        write_json(draft / MARKER, {"format": kind, "version": FORMAT_VERSION})
        waves = _Waves(draft, folder)
        for split in (*SPLITS, ""):
            name = split or UNDIVIDED
            if not (utterances := corpus.split(split)):
                continue
            if kind == "tsv":
                write_table(draft / f"{name}.tsv", [_row(one, corpus.audio[one.audio], folder) for one in utterances])
            elif kind == "lhotse":
                write_manifest(draft / f"{name}.jsonl", utterances, corpus.audio)
            else:
                _write_kaldi(draft / name, utterances, waves, tags)


def _row(utterance: Utterance, info: AudioInfo, folder: Path) -> dict[str, str]:
    is_whole = not utterance.start and utterance.duration > info.duration - 0.001
    return {
        "path": os.path.relpath(utterance.audio.parent.resolve() / utterance.audio.name, folder),
        "speaker": utterance.speaker,
        "text": as_brackets(utterance.spans, utterance.language),
        "language": utterance.language,
        "start": "" if is_whole else _time(utterance.start),
        "end": "" if is_whole else _time(utterance.end),
        "channel": "" if utterance.channel is None else str(utterance.channel),
        "meeting": utterance.meeting,
    }


def _time(seconds: float) -> str:
    return f"{seconds:.6f}".rstrip("0").rstrip(".")


class _Waves:
    """Recordings as Kaldi reads them, 16-bit mono WAV at one rate, each with an id. Others are converted."""

    def __init__(self, draft: Path, folder: Path) -> None:
        self._draft, self._folder = draft, folder
        self._known: dict[tuple[Path, int | None], tuple[str, Path]] = {}
        self._uses: Counter[str] = Counter()

    def of(self, utterance: Utterance) -> tuple[str, Path]:
        audio, channel = key = utterance.audio, utterance.channel
        if key not in self._known:
            name = identifier(audio.stem[:150], self._uses)
            self._known[key] = name, audio.absolute() if _suits_kaldi(audio) else self._converted(name, audio, channel)
        return self._known[key]

    def _converted(self, name: str, audio: Path, channel: int | None) -> Path:
        path = Path("wav", f"{name}.wav")
        (self._draft / "wav").mkdir(exist_ok=True)
        with (self._draft / path).open("wb") as file, soundfile.SoundFile(file, "w", SAMPLE_RATE, 1, "PCM_16") as wave:
            for samples in stream_samples(audio, channel=channel):
                wave.write(samples)
        return self._folder / path


def _suits_kaldi(audio: Path) -> bool:
    if not (audio.suffix.lower() == ".wav" and str(audio.absolute()).isprintable()):
        return False
    try:
        info = soundfile.info(audio)
    except soundfile.SoundFileError:
        return False
    return (info.format, info.subtype, info.samplerate, info.channels) == ("WAV", "PCM_16", SAMPLE_RATE, 1)


def _kaldi_ids(utterances: Sequence[Utterance]) -> list[tuple[str, str]]:
    """Each utterance's id and speaker. Kaldi wants both to sort alike, and an unknown speaker to be the id."""
    uses: Counter[str] = Counter()
    speakers = {name: identifier(name, uses) for name in sorted({one.speaker for one in utterances} - {""})}
    pairs = [(one.id, speakers.get(one.speaker, one.id)) for one in utterances]
    if all(first <= second for (_, first), (_, second) in pairwise(sorted(pairs))):
        return pairs
    return [(key if key == speaker else f"{speaker}+{key}", speaker) for key, speaker in pairs]  # `+` sorts first


def _write_kaldi(folder: Path, utterances: Sequence[Utterance], waves: _Waves, tags: bool) -> None:
    tables: dict[str, dict[str, str]] = {name: {} for name in ("text", "wav.scp", "segments", "utt2spk", "utt2lang")}
    spoken_by: dict[str, list[str]] = {}
    for utterance, (key, speaker) in zip(progress(utterances, folder.name), _kaldi_ids(utterances), strict=True):
        recording, wave = waves.of(utterance)
        tables["wav.scp"][recording] = str(wave)
        tables["segments"][key] = f"{recording} {_time(utterance.start)} {_time(utterance.end)}"
        tables["utt2spk"][key] = speaker
        tables["utt2lang"][key] = utterance.language
        tables["text"][key] = " ".join(
            tag(word, span.language if tags else "")
            for span in utterance.spans
            for word in normalise(span.text, span.language or utterance.language)
        )
        spoken_by.setdefault(speaker, []).append(key)
    tables["spk2utt"] = {speaker: " ".join(sorted(keys)) for speaker, keys in spoken_by.items()}
    if not all(tables["utt2lang"].values()):
        del tables["utt2lang"]
    for name, table in tables.items():
        write_keyed(folder / name, dict(sorted(table.items())))  # code points sort as UTF-8 does under LC_ALL=C
