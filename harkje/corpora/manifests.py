"""Manifests: a lhotse cut for each utterance. They are handled as plain JSON lines, since lhotse imports torch."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from harkje.audio.media import AudioInfo
from harkje.corpora.measuring import measure
from harkje.corpora.utterance import Span, Utterance
from harkje.errors import HarkjeError
from harkje.files import atomic, read_lines


def write_manifest(path: Path, utterances: Iterable[Utterance], audio: Mapping[Path, AudioInfo] | None = None) -> None:
    """Write a CutSet. Recordings that `audio` does not describe are measured."""
    infos = dict(audio or {})
    with atomic(path) as draft, draft.open("w", encoding="utf-8", errors="backslashreplace") as stream:
        for utterance in utterances:
            if utterance.audio not in infos:
                infos[utterance.audio] = measure(utterance.audio)
            stream.write(json.dumps(_cut(utterance, infos[utterance.audio]), ensure_ascii=False) + "\n")


def read_manifest(path: Path) -> list[Utterance]:
    return [utterance for _, utterance in numbered_utterances(path)]


def numbered_utterances(path: Path) -> Iterator[tuple[int, Utterance]]:
    for line, text in read_lines(path):
        try:
            if text.strip():
                yield line, _utterance(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise HarkjeError(
                "this is not a lhotse cut of one audio file with one supervision; make the manifest again", path, line
            ) from None


def _cut(utterance: Utterance, info: AudioInfo) -> dict[str, Any]:
    channels = list(range(info.channels))
    is_mixed = utterance.channel is None and info.channels > 1
    channel = channels if is_mixed else utterance.channel or 0
    source = str(utterance.audio.absolute())
    supervision = {
        "id": utterance.id,
        "recording_id": source,
        "start": 0.0,
        "duration": utterance.duration,
        "channel": channel,
        "text": utterance.text,
        "language": utterance.language or None,
        "speaker": utterance.speaker or None,
        "custom": {
            "spans": [[span.text, span.language] for span in utterance.spans],
            "corpus": utterance.corpus,
            "meeting": utterance.meeting,
        },
    }
    return {
        "id": utterance.id,
        "start": utterance.start,
        "duration": utterance.duration,
        "channel": channel,
        "supervisions": [supervision],
        "recording": {
            "id": source,
            "sources": [{"type": "file", "channels": channels, "source": source}],
            "sampling_rate": info.sample_rate,
            "num_samples": info.samples,
            "duration": info.duration,
            "channel_ids": channels,
        },
        "type": "MultiCut" if is_mixed else "MonoCut",
    }


def _utterance(cut: dict[str, Any]) -> Utterance:
    (supervision,) = cut["supervisions"]
    (source,) = cut["recording"]["sources"]
    if source["type"] != "file" or cut["recording"].get("transforms"):
        raise ValueError
    custom = supervision.get("custom") or {}
    language = supervision.get("language") or ""
    spans = custom["spans"] if "spans" in custom else [(supervision["text"], language)]
    return Utterance(
        id=str(cut["id"]),
        audio=Path(source["source"]),
        start=float(cut["start"] + supervision["start"]),
        duration=float(supervision["duration"]),
        channel=cut["channel"] if isinstance(cut["channel"], int) and len(source["channels"]) > 1 else None,
        speaker=str(supervision.get("speaker") or ""),
        language=language,
        spans=tuple(Span(text.strip(), code.strip()) for text, code in spans),
        corpus=custom.get("corpus", ""),
        meeting=custom.get("meeting", ""),
    )
