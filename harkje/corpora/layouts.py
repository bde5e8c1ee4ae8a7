"""The layouts that can be read, by the name that a recipe gives as `format`."""

from pathlib import Path

from harkje.corpora.corpus import Corpus, Place
from harkje.corpora.readers import clips
from harkje.corpora.readers.layout import Layout
from harkje.errors import HarkjeError


def _synthesise(folder: Path, sentences: list[Path], corpus: Corpus) -> None:
    from harkje.corpora.synthetic import synthesise

    if corpus.scratch is None:
        raise HarkjeError("speech is synthesised by a recipe only; name this folder in one", folder)
    for split, utterances in synthesise(folder, corpus.scratch, corpus.settings.name).items():
        for utterance in utterances:
            corpus.add(utterance, split, Place(utterance.audio))


LAYOUTS = {
    "commonvoice": clips.COMMON_VOICE,
    "tsv": clips.TSV,
    "synthetic": Layout(lambda folder: sorted(folder.glob("*.*")), _synthesise, "files of sentences", is_flat=True),
}
