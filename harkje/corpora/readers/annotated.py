"""Recordings, each with a TextGrid, an ELAN file or subtitles of the same name."""

import math
import re
from fnmatch import fnmatchcase
from pathlib import Path

from harkje.corpora.brackets import UNDETERMINED
from harkje.corpora.corpus import Corpus, Place
from harkje.corpora.readers.annotation import Annotation
from harkje.corpora.readers.elan import read_elan
from harkje.corpora.readers.layout import Layout, Recordings, name_key, split_of, walk
from harkje.corpora.readers.subtitles import read_subtitles
from harkje.corpora.readers.textgrid import read_textgrid
from harkje.errors import HarkjeError

SUFFIXES = (".textgrid", ".eaf", ".vtt", ".srt")  # the most exact first
_NOT_SPEECH = re.compile(r"background|\b(?:comment|note|noise|event|translation|gloss|phone|word|syllable)s?\b")
_LANGUAGE_SUFFIX = re.compile(r"\.([a-z]{2,3})(?:-[a-z]{2})?$", re.IGNORECASE)


def _find(folder: Path) -> list[Path]:
    return list(walk(folder, SUFFIXES))


def _read(folder: Path, transcripts: list[Path], corpus: Corpus) -> None:
    recordings = Recordings(folder)
    taken: dict[Path, tuple[Path, str]] = {}
    wanted = ("", corpus.settings.language)
    by_exactness = sorted(transcripts, key=lambda path: SUFFIXES.index(path.suffix.lower()))
    for path in sorted(by_exactness, key=lambda path: _language(path) not in wanted):
        with corpus.noting_errors():
            annotations, linked = _annotations(corpus.use(path))
            names = (path.stem, _LANGUAGE_SUFFIX.sub("", path.stem), Path(linked).stem)
            audio = recordings.find(next((name for name in names if name in recordings), path.stem), Place(path))
            language = "" if name_key(audio.stem) == name_key(path.stem) else _language(path)
            other, other_language = taken.setdefault(audio, (path, language))
            if other == path:
                _add(annotations, path, audio, language, split_of(path, folder), corpus)
            elif other_language in (*wanted, language):
                corpus.warn(f"{other.name} is read for {audio.name}, so this is not; remove one", Place(path))
            else:
                raise HarkjeError(f"this or {other.name} is a translation; set `language` to the spoken one", path)
    if not corpus.errors and not corpus.settings.exclude:  # either would explain it
        for audio in recordings.without(taken):
            corpus.warn("this recording has no transcript, so it is left out; add one of the same name", Place(audio))


def _annotations(path: Path) -> tuple[list[Annotation], str]:
    """What a transcript holds, and the recording that it names."""
    match path.suffix.lower():
        case ".eaf":
            return read_elan(path)
        case ".textgrid":
            return read_textgrid(path), ""
    return read_subtitles(path), ""


def _language(path: Path) -> str:
    """The language in a name such as `raad.nl.srt`."""
    suffix = _LANGUAGE_SUFFIX.search(path.stem)
    return suffix[1].lower() if suffix else ""


def _add(annotations: list[Annotation], path: Path, audio: Path, language: str, split: str, corpus: Corpus) -> None:
    codes = corpus.markup.languages
    if not annotations:
        corpus.warn("this transcript holds no speech; check that it was saved whole", Place(path))
    for annotation in annotations:
        place = Place(path, annotation.line)
        if not _is_speech(annotation, corpus.settings.tiers):
            corpus.left_out[f"on the tier '{annotation.tier}'"] += 1
        elif math.isnan(annotation.start + annotation.end):
            corpus.reject("this annotation has no times; align it, or choose its parent tier", place)
        else:
            # `Jan (fy)` and `fy/Jan` name a language; `Jan en Piet` does not.
            parts = [part.strip() for part in re.split(r"[()\[\]/@_.-]", annotation.tier)]
            labels = [annotation.language, *(part.lower() for part in parts)]
            # ELAN's own codes (`fry`, `nld`) say nothing to us, but they do say that the default may be wrong.
            default = "" if annotation.language not in ("", UNDETERMINED) else language or corpus.settings.language
            spoken = next(filter(None, map(codes.get, labels)), default)
            speaker = annotation.speaker or "-".join(part for part in parts if part and part.lower() not in codes)
            spans = corpus.spans(annotation.text, spoken, place)
            corpus.add(annotation.utterance(audio, speaker, spoken, spans), split, place)


def _is_speech(annotation: Annotation, tiers: tuple[str, ...]) -> bool:
    name = annotation.tier.lower()
    if tiers and name:
        return any(name == pattern.lower() or fnmatchcase(name, pattern.lower()) for pattern in tiers)
    return not annotation.is_dependent and not _NOT_SPEECH.search(name.replace("_", " "))


ANNOTATED = Layout(_find, _read, "recordings and their .TextGrid, .eaf, .vtt or .srt files")
