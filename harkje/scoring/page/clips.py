"""The audio of utterances, small enough to go inside a page."""

import base64
import io
import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

import av

from harkje.audio.media import SAMPLE_RATE, Samples, probe, read
from harkje.corpora import corpus
from harkje.corpora.readers.layout import Recordings
from harkje.errors import HarkjeError
from harkje.scoring.transcripts import Place, Transcripts

BIT_RATE = 24_000  # 240 kB of page a minute
log = logging.getLogger("harkje")


def located(references: Transcripts, audio: Path) -> dict[str, Place]:
    """Each utterance's place in one recording, or in a folder where a file has its recording's name or its id."""
    places = {key: references.places.get(key, Place(key)) for key in references.texts}
    names = {place.recording for place in places.values()}
    if audio.is_dir():
        recordings = Recordings(audio)
        files = {name: recordings.find(name, corpus.Place(references.path)) for name in names if name in recordings}
    else:
        probe(audio)
        files = {name: audio for name in names if len(names) == 1 or name == audio.stem}
    if not files:
        raise HarkjeError(f"found no recording named '{min(names)}'; add a manifest that tells where each id is", audio)
    return {key: place._replace(audio=files.get(place.recording)) for key, place in places.items()}


def clips(ids: Iterable[str], places: Mapping[str, Place], minutes: float) -> dict[str, str]:
    """MP3 in Base64, which every browser plays, for these utterances in turn until `minutes` are used."""
    made, left, unreadable = {}, 60 * minutes, set[Path]()
    for key in ids:
        place = places.get(key)
        if left <= 0 or not place or not place.audio or place.audio in unreadable or place.end <= place.start:
            continue
        try:
            samples = read(place.audio, place.start, min(place.end - place.start, left), place.channel)
        except (HarkjeError, OSError) as error:
            if not unreadable:
                log.warning("warning: the report lacks audio that cannot be read, such as: %s", error)
            unreadable.add(place.audio)
            continue
        if len(samples):
            made[key] = base64.b64encode(_as_mp3(samples)).decode()
            left = round(left - len(samples) / SAMPLE_RATE, 3)
    return made


def _as_mp3(samples: Samples) -> bytes:
    with av.open(buffer := io.BytesIO(), "w", "mp3") as container:
        stream = container.add_stream("mp3", SAMPLE_RATE, layout="mono", bit_rate=BIT_RATE)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = SAMPLE_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()
