"""From folders to a checked corpus: read, filter, measure, divide and cap."""

import math
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from harkje.audio.media import AudioInfo
from harkje.corpora.corpus import TO_THE_END, Corpus, Entry
from harkje.corpora.layouts import LAYOUTS
from harkje.corpora.measuring import measure
from harkje.corpora.settings import CorpusSettings
from harkje.corpora.splitting import assign_splits, shuffle_key
from harkje.corpora.utterance import Span, identifier
from harkje.errors import HarkjeError
from harkje.progress import progress

END_TOLERANCE = 0.5  # seconds by which a transcript may outlast its recording; Kaldi allows as much


def load_corpus(
    settings: CorpusSettings,
    folders: Sequence[Path],
    languages: Sequence[str] = (),
    scratch: Path | None = None,
    divide: bool = True,
) -> Corpus:
    """Read the folders of one corpus. A fault in a single utterance goes into `errors`, and that one is left out.

    With `divide`, what has no split gets one: the only one that the settings ask for, or else its share of 80/10/10.
    """
    corpus = Corpus(settings, tuple(languages), scratch)
    for folder in folders:
        _read(folder, corpus)
    entries = _without_repeats([entry for entry in corpus.entries if _is_wanted(entry, corpus)], corpus)
    entries = _named(entries, corpus)
    splits = list(dict.fromkeys(settings.splits))
    if divide and len(splits) == 1:
        entries = [entry._replace(split=splits[0]) for entry in entries]
    elif divide:
        undivided = _measured([entry for entry in entries if not entry.split], corpus)
        entries = [entry for entry in entries if entry.split] + divided(undivided)
    corpus.entries = []
    for split in (*splits, ""):
        members = [entry for entry in entries if entry.split == split]
        corpus.entries += _measured(members, corpus, settings.hours_of(split))
    return corpus


def divided(entries: Sequence[Entry]) -> list[Entry]:
    splits = assign_splits([entry.utterance for entry in entries])
    return [entry._replace(split=split) for entry, split in zip(entries, splits, strict=True)]


def _read(folder: Path, corpus: Corpus) -> None:
    settings = corpus.settings
    layout = LAYOUTS[settings.format]
    if not (folder.is_dir() and (found := layout.find(folder))):
        raise HarkjeError(
            f"this is no corpus in the format '{settings.format}'; name a folder with {layout.needs}", folder
        )
    names = {path: f"/{path.relative_to(folder).as_posix()}" for path in found}
    kept = [path for path in found if not any(fnmatchcase(names[path], f"*/{glob}") for glob in settings.exclude)]
    layout.read(folder, kept, corpus)


def _is_wanted(entry: Entry, corpus: Corpus) -> bool:
    if entry.split and entry.split not in corpus.settings.splits:
        return False
    language, languages = entry.utterance.language, corpus.settings.only_languages or corpus.languages
    if language and languages and language not in languages:
        corpus.left_out[f"mainly in '{language}'"] += 1
    elif not any(map(str.isalnum, entry.utterance.text)):
        corpus.left_out["without words"] += 1
    else:
        return True
    return False


def _without_repeats(entries: list[Entry], corpus: Corpus) -> list[Entry]:
    firsts: dict[object, Entry] = {}
    for entry in entries:
        utterance = entry.utterance
        voice = "" if utterance.duration == TO_THE_END else utterance.speaker  # in a meeting, two may start at once
        first = firsts.setdefault((str(utterance.audio), utterance.start, utterance.channel, voice), entry)
        if first.place != entry.place:
            corpus.reject(f"this stretch of audio is also listed at {first.place}; keep one of the two", entry.place)
    return list(firsts.values())


def _named(entries: list[Entry], corpus: Corpus) -> list[Entry]:
    """Give each utterance an id that is unique and has no spaces, and spans in the recipe's languages only."""
    uses: Counter[str] = Counter()
    named = []
    for utterance, split, place in entries:
        unique = identifier(utterance.id, uses)
        spans = utterance.spans
        if corpus.languages and any(span.language not in corpus.languages for span in spans):
            # An English word in a Frisian sentence was still said: it stays, and the tagger finds it a language.
            spans = tuple(span if span.language in corpus.languages else Span(span.text) for span in spans)
        speaker = unicodedata.normalize("NFC", utterance.speaker)
        utterance = replace(utterance, id=unique, corpus=corpus.settings.name, speaker=speaker, spans=spans)
        named.append(Entry(utterance, split, place))
    return named


def _measured(entries: list[Entry], corpus: Corpus, hours: float = math.inf) -> list[Entry]:
    """The entries that fit their recordings. Under a cap, a fixed random sample: the others' audio is never opened."""
    order = list(range(len(entries)))
    if hours < math.inf:
        order.sort(key=lambda index: shuffle_key(entries[index].utterance.id))
    kept: dict[int, Entry] = {}
    room = hours * 3600
    for done, index in enumerate(progress(order, corpus.settings.name, unit="utterance")):
        with corpus.noting_errors():
            entry = entries[index]
            entry = _fitted(entry, _audio_info(entry, corpus))
            room -= entry.utterance.duration
            if room < 0:
                corpus.left_out["over max_hours"] += len(order) - done
                break
            kept[index] = entry
    return [kept[index] for index in sorted(kept)]


def _audio_info(entry: Entry, corpus: Corpus) -> AudioInfo:
    audio = entry.utterance.audio
    if audio not in corpus.audio:
        try:
            if not os.path.isfile(audio):  # noqa: PTH113 (this one takes any name)
                raise HarkjeError("there is no such file; correct the path, or restore the file", audio)
            corpus.audio[audio] = measure(audio)
        except (HarkjeError, OSError) as error:
            corpus.use(audio)  # so that mending it counts as a change
            raise HarkjeError(str(error), *entry.place) from None
    return corpus.audio[audio]


def _fitted(entry: Entry, info: AudioInfo) -> Entry:
    utterance = entry.utterance
    name = utterance.audio.name
    if not 0 <= (utterance.channel or 0) < info.channels:
        raise HarkjeError(f"{name} has no channel {utterance.channel}; count its {info.channels} from 0", *entry.place)
    if not (utterance.duration >= 0.001 and utterance.start >= 0):
        raise HarkjeError(
            "the utterance starts before 0, or does not end after it starts; correct its times", *entry.place
        )
    is_too_long = utterance.duration != TO_THE_END and utterance.end > info.duration + END_TOLERANCE
    if is_too_long or utterance.start + 0.001 > info.duration:
        raise HarkjeError(
            f"the utterance runs past the end of {name}, at {info.duration:.2f} s; check its times and the recording",
            *entry.place,
        )
    duration = round(min(utterance.duration, info.duration - utterance.start), 6)
    return entry._replace(utterance=replace(utterance, duration=duration))
