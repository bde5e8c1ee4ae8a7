"""FAME!, the corpus of Frisian radio: Kaldi lists for the three splits, and TextGrids that know the languages."""

from pathlib import Path

from harkje.corpora.brackets import Markup
from harkje.corpora.corpus import TO_THE_END, Corpus, Place
from harkje.corpora.readers.kaldi import tagged_spans
from harkje.corpora.readers.layout import Layout, Recordings, name_key, split_named, walk
from harkje.corpora.readers.textgrid import read_textgrid
from harkje.corpora.utterance import Utterance
from harkje.tables import read_keyed_lines

# `fr` is Frysk and `fa` is French. A word that mixes two languages counts as the first; `o` is any other.
MARKUP = Markup(
    {"fr": "fy", "nl": "nl", "fr-nl": "fy", "nl-fr": "nl", "en": "en", "fa": "fr", "o": ""},
    noises=frozenset({"spn", "nsn", "lach"}),
)
_WORD_TAGS = {"fr": "fy", "nl": "nl"}
_SPEAKER_PREFIX = len("sp0999f_")


def _find(folder: Path) -> list[Path]:
    return [path for path in walk(folder, ["text"]) if path.name == "text" and split_named(path.parent.name)]


def _read(folder: Path, texts: list[Path], corpus: Corpus) -> None:
    recordings = Recordings(folder)
    grids = {name_key(path.stem): path for path in walk(folder, [".textgrid"])}
    seen: set[Path] = set()
    for path in texts:
        if (split := split_named(path.parent.name)) not in corpus.settings.splits:
            continue
        for key, (line, text) in sorted(read_keyed_lines(corpus.use(path)).items()):
            place, name = Place(path, line), key[_SPEAKER_PREFIX:]
            with corpus.noting_errors():
                audio = recordings.find(name, place)
                if (grid := grids.get(name_key(name))) is None:
                    language, speaker = corpus.settings.language, key[: _SPEAKER_PREFIX - 1]
                    spans = tagged_spans(text, language, place, corpus, MARKUP, _WORD_TAGS)
                    corpus.add(Utterance(key, audio, 0.0, TO_THE_END, None, speaker, language, spans), split, place)
                elif audio not in seen:  # each speaker of a recording has a line
                    seen.add(audio)
                    _read_grid(corpus.use(grid), audio, split, corpus)


def _read_grid(grid: Path, audio: Path, split: str, corpus: Corpus) -> None:
    for annotation in read_textgrid(grid):
        if "background" in annotation.tier.lower():
            continue
        place = Place(grid, annotation.line)
        parts = [part.strip() for part in annotation.tier.lower().split("/")]
        label = next((part for part in parts if part in MARKUP.languages), None)
        speaker = next((part for part in parts if part.startswith("sp")), "")
        if label is None and not speaker:
            corpus.left_out[f"on the tier '{annotation.tier}'"] += 1
            continue
        language = MARKUP.languages[label] if label else corpus.settings.language
        spans = corpus.spans(annotation.text, language, place, MARKUP)
        corpus.add(annotation.utterance(audio, speaker, language, spans), split, place)


def _has_audio_folder(texts: list[Path]) -> bool:
    return (texts[0].absolute().parent.parent.parent / "fame").is_dir()


FAME = Layout(_find, _read, "data/{train,devel,test}/text and fame/", confirm=_has_audio_folder)
