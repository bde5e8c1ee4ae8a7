"""Checked cues as a training corpus: clips and a table, in the `tsv` format that a recipe reads."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import soundfile

from harkje.audio.media import SAMPLE_RATE, read
from harkje.corpora.brackets import as_brackets
from harkje.corpora.readers.layout import UNDIVIDED
from harkje.corpora.utterance import join_spans
from harkje.corpora.writers import FORMAT_VERSION, MARKER
from harkje.errors import HarkjeError
from harkje.files import write_json
from harkje.server.cues import Corrections, EditedCue
from harkje.server.store import SOUND, Meeting, Store
from harkje.subtitles.words import main_language
from harkje.tables import write_table
from harkje.transcript import Word

LONGEST = 15.0  # seconds of a clip
PAUSE = 0.5  # seconds; a clip ends at such a pause
MARGIN = 0.3  # seconds around its words, where no other word is nearer
_UNNAMED = re.compile(r"S\d+")  # is another person in each meeting


def export_corpus(store: Store, meetings: Sequence[Meeting], folder: Path) -> None:
    """No sound leaves the server but that of the checked cues."""
    rows = []
    for meeting in meetings:
        if not (sound := store.folder(meeting.id) / SOUND).exists():
            continue
        cues = store.cues(meeting.id)
        for number, (words, start, end) in enumerate(_clips(cues, Corrections(store.heard(meeting.id))), 1):
            if len(samples := read(sound, start, end - start)):
                name, speaker, language = f"{meeting.id}-{number:05}.flac", words[0].speaker, main_language(words)
                soundfile.write(folder / name, samples, SAMPLE_RATE)
                text = as_brackets(join_spans((word.text, word.language) for word in words), language)
                speaker = f"{meeting.id}-{speaker}" if _UNNAMED.fullmatch(speaker) else speaker
                rows.append(
                    {"path": name, "speaker": speaker, "text": text, "language": language, "meeting": meeting.id}
                )
    if not rows:
        raise HarkjeError("no cue with sound has been checked yet; correct or approve some on the review page")
    write_table(folder / f"{UNDIVIDED}.tsv", rows)
    write_json(folder / MARKER, {"format": "tsv", "version": FORMAT_VERSION})


def _clips(cues: Sequence[EditedCue], corrections: Corrections) -> Iterator[tuple[list[Word], float, float]]:
    """The words, start and end of each clip."""
    passages = [
        (is_checked, words)
        for is_checked, run in groupby(_with_breaks(cues), lambda pair: pair[0])
        for words in corrections.passages([cue for _, cue in run])
        if words
    ]
    for place, ((is_checked, _), words) in enumerate(passages):
        if is_checked:
            start, end = words[0].start, words[-1].end
            before = (passages[place - 1][1][-1].end + start) / 2 if place else 0
            after = (passages[place + 1][1][0].start + end) / 2 if place + 1 < len(passages) else end + MARGIN
            yield words, min(start, max(start - MARGIN, before)), max(end, min(end + MARGIN, after))


def _with_breaks(cues: Sequence[EditedCue]) -> Iterator[tuple[tuple[bool, float], EditedCue]]:
    """Each cue, after whether it is checked and when its clip starts. Fewer cuts mean fewer words cut in two."""
    start = end = -LONGEST
    for cue in cues:
        if words := [word for line in cue.lines for word in line]:
            if words[0].start - end >= PAUSE or words[-1].end - start > LONGEST:
                start = words[0].start
            end = words[-1].end
            yield (cue.checked, start), cue
