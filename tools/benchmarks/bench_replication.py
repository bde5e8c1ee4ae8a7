"""Run egs/fame and each set-up of egs/council to the end, on copies of the corpora's layouts with open speech."""

import argparse
import json
import tempfile
from itertools import chain
from pathlib import Path

from imitations import TINY, imitate_cgn, imitate_fame, imitate_fcmc
from measure import print_table, run

from harkje.corpora.loading import load_corpus
from harkje.corpora.manifests import read_manifest
from harkje.corpora.settings import CorpusSettings
from harkje.corpora.utterance import Utterance
from harkje.files import read_text, write_text
from harkje.lexicon.sources import read_pronunciations
from harkje.share import SHARE

SETUPS = ("basic", "speaker", "augmented", "frisian", "modern")
SENTENCES = 200  # of text in each language


def clips(folder: Path, kind: str, language: str, split: str, most: int) -> list[Utterance]:
    settings = CorpusSettings(name="open", format=kind, path=str(folder), language=language, splits=(split,))
    return [entry.utterance for entry in load_corpus(settings, [folder]).entries[:most]]


def imitate(data: Path, root: Path) -> None:
    """Training and dev clips only: nothing is learned here from the open test sets."""
    frisian = clips(data / "speech/commonvoice/fy-NL", "commonvoice", "fy", "train", 40)
    dutch = clips(data / "speech/commonvoice/nl", "commonvoice", "nl", "dev", 20)
    both = list(chain.from_iterable(zip(frisian[::2], frisian[1::2], dutch, strict=False)))
    known = {language: read_pronunciations(data / f"lexicon/{language}_wikipron.tsv") for language in ("fy", "nl")}
    radio = {"train": both[:21], "devel": both[21:24], "test": both[24:30]}
    imitate_fame(root / "fame", radio, lambda word, language: known[language].get(word, [()])[0])
    imitate_fcmc(root / "fcmc", both[30:])
    imitate_cgn(root / "cgn", clips(data / "speech/nl-fillets", "tsv", "nl", "dev", 16))
    for language in known:
        sentences = read_text(data / f"text/{language}/commonvoice.txt").splitlines(keepends=True)
        write_text(root / f"texts/{language}/sentences.txt", "".join(sentences[:SENTENCES]))


def row(name: str, root: Path, work: Path) -> list[object]:
    encoder = "openai/whisper-tiny" if name == "modern" else "null"
    write_text(tiny := work / "tiny.yaml", f"{TINY}features: {{copies: 1, encoder: {encoder}}}")
    recipe, options = ("fame", ()) if name == "fame" else ("council", ("--setup", name))
    corpora, work = root / "fame" if name == "fame" else root, work / name
    done = run(SHARE / f"egs/{recipe}/run.sh", *options, "--config", tiny, "--corpus-root", corpora, "--work", work)
    train = read_manifest(work / "data/train.jsonl")
    *_, last = json.loads(read_text(work / "score/scores.json")).values()
    minutes, tables = sum(one.duration for one in train) / 60, done.output.count("## Table ")
    has_model = "yes" if (work / "model/model.json").exists() else "no"
    return [name, f"{minutes:.1f}", f"{last['test']['wer']:.0f}", tables, has_model, f"{done.cpu_seconds:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="the corpus root of egs/open")
    parser.add_argument("--runs", nargs="+", choices=("fame", *SETUPS), default=("fame", *SETUPS))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the copies and the work folders here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        imitate(arguments.data, work / "corpora")
        rows = [row(name, work / "corpora", work) for name in arguments.runs]
    print_table(("Run", "Minutes of training speech", "Test WER", "The paper's tables", "Model", "CPU seconds"), rows)


if __name__ == "__main__":
    main()
