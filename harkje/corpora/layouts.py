"""The layouts that can be read, by the name that a recipe gives as `format`."""

from pathlib import Path

from harkje.corpora.corpus import Corpus, Place
from harkje.corpora.manifests import numbered_utterances
from harkje.corpora.readers import annotated, cgn, clips, fame, fcmc, kaldi
from harkje.corpora.readers.layout import Layout, split_named, split_tables
from harkje.errors import HarkjeError


def _read_manifests(folder: Path, manifests: list[Path], corpus: Corpus) -> None:
    for path in manifests:
        for line, utterance in numbered_utterances(corpus.use(path)):
            corpus.add(utterance, split_named(path.stem), Place(path, line))


def _synthesise(folder: Path, sentences: list[Path], corpus: Corpus) -> None:
    from harkje.corpora.synthetic import synthesise

    assert corpus.scratch  # only a recipe asks for this layout
    for split, utterances in synthesise(folder, corpus.scratch, corpus.settings.name).items():
        for utterance in utterances:
            corpus.add(utterance, split, Place(utterance.audio))


LHOTSE = Layout(
    lambda folder: split_tables(folder, [".jsonl"]),
    _read_manifests,
    "train.jsonl, dev.jsonl or test.jsonl",
    is_flat=True,
)
SYNTHETIC = Layout(lambda folder: sorted(folder.glob("*.*")), _synthesise, "files of sentences", is_flat=True)
# In the order in which they are tried on a folder: FAME! also holds Kaldi folders and TextGrids.
LAYOUTS = {
    "commonvoice": clips.COMMON_VOICE,
    "tsv": clips.TSV,
    "lhotse": LHOTSE,
    "fame": fame.FAME,
    "kaldi": kaldi.KALDI,
    "fcmc": fcmc.FCMC,
    "cgn": cgn.CGN,
    "annotated": annotated.ANNOTATED,
    "synthetic": SYNTHETIC,
}


def detect_format(folder: Path) -> str:
    if not folder.is_dir():
        raise HarkjeError("this is not a folder; name the folder that holds the corpus", folder)
    candidates = {name: layout for name, layout in LAYOUTS.items() if layout is not SYNTHETIC}
    for name, layout in candidates.items():
        if (found := layout.find(folder)) and layout.confirm(found):
            return name
    sought = "".join(f"\n  {name}: {layout.needs}" for name, layout in candidates.items())
    raise HarkjeError(f"found no corpus here; name the folder that has what its format needs:{sought}", folder)
