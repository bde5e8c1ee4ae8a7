"""The Frisian Council Meetings Corpus: chunks of audio, and `labels.txt` with a line for each utterance."""

from pathlib import Path, PureWindowsPath

from harkje.corpora.brackets import Markup
from harkje.corpora.corpus import Corpus, Place
from harkje.corpora.readers.annotation import segment_id
from harkje.corpora.readers.layout import Layout, Recordings, seconds, walk
from harkje.corpora.utterance import Utterance
from harkje.errors import HarkjeError
from harkje.tables import read_rows

MARKUP = Markup(
    {"frl": "fy", "frl-nl": "fy", "frl-sw": "fy", "nl": "nl", "nl-frl": "nl", "en": "en"}
    | {"nl-overlap": "nl", "overlap-nl": "nl"},
    noises=frozenset({"++", "--", "frl-??", "frl_??"}),  # the last two are spelled by ear
)


def _find(folder: Path) -> list[Path]:
    return [path for path in walk(folder, ["labels.txt"]) if path.name.lower() == "labels.txt"]


def _read(folder: Path, tables: list[Path], corpus: Corpus) -> None:
    recordings = Recordings(folder)
    for table in tables:
        for line, cells in read_rows(corpus.use(table)):
            place = Place(table, line)
            with corpus.noting_errors():
                corpus.add(_utterance(cells, place, recordings, corpus), "", place)


def _utterance(cells: list[str], place: Place, recordings: Recordings, corpus: Corpus) -> Utterance:
    if len(cells) < 6:
        raise HarkjeError(
            "too few cells; write meeting, chunk, language, start, end and text, with tabs between", *place
        )
    meeting, chunk, label, begins, ends, *text = cells
    start, end = seconds(begins, place), seconds(ends, place)
    audio = recordings.find(PureWindowsPath(chunk).stem, place)  # either kind of slash
    if label.lower() not in MARKUP.languages:
        corpus.warn(f"the language '{label}' is unknown, so the tagger will decide; write FRL or NL", place)
    language = MARKUP.languages.get(label.lower(), "")
    return Utterance(
        id=segment_id(audio, start),
        audio=audio,
        start=start,
        duration=end - start,
        language=language,
        spans=corpus.spans(" ".join(text).replace("$$", " "), language, place, MARKUP),
        meeting=meeting.removesuffix(".wav"),
    )


FCMC = Layout(_find, _read, "labels.txt")
