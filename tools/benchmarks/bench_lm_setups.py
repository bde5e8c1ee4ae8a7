"""The bilingual set-ups compared in a finished egs/open: dev WER, and perplexity on real code-switched speech."""

import argparse
import json
import tempfile
from pathlib import Path

from measure import HARKJE, print_table, run

from harkje.corpora.manifests import read_manifest
from harkje.files import read_json
from harkje.lexicon.writing import Writer
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import NgramModel
from harkje.lm.perplexity import perplexity
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.share import SHARE
from harkje.tables import read_keyed
from harkje.tags import tag
from harkje.text.evaluation import read_conllu
from harkje.text.folding import fold

LANGUAGES = ("fy", "nl")
SETUPS = ("pooled:3", "parallel:3", "mixture:3", "mixture:4", "switching:3", "switching:4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("work", type=Path, help="a work folder of egs/open, up to stage 6; it is only read")
    parser.add_argument("--setups", nargs="+", default=SETUPS, metavar="PRESET:ORDER")
    arguments = parser.parse_args()
    labelled = read_conllu(arguments.data / "text/mixed/fame_dev.conllu")
    switching = Corpus.of([tag(fold(word), language) for word, language in each] for each in labelled)
    switching = switching.renamed(Writer.load(arguments.work / "lexicon/writing").canonical)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / ".state").mkdir()
        for folder in ("data", "text", "lexicon", "features", "train"):
            (work / folder).symlink_to(arguments.work.resolve() / folder)
        for setup in arguments.setups:
            preset, order = setup.split(":")
            settings = read_json(arguments.work / "settings.json") | {"lm": {"order": int(order)}}
            (work / "base.json").write_text(json.dumps(settings), encoding="utf-8")
            configs = "--config", work / "base.json", "--config", SHARE / f"lm/{preset}.yaml"
            for stage in ("lm", "decode"):
                places = "--work", work, "--corpus-root", arguments.data, "--stage", stage, "--stop-stage", stage
                run(*HARKJE, "run", SHARE / "egs/open", *places, *configs)
            model = NgramModel.load(work / "lm/binary")
            perplexities = (
                read_json(work / "lm/report.json")["dev"]["perplexity"],
                perplexity(model, switching).perplexity,
            )
            rows.append([preset, order, f"{sum(model.counts):,}", *map(round, perplexities), *dev_errors(work)])
    header = ["preset", "order", "n-grams", "perplexity, dev", "perplexity, FAME!", "WER fy", "WER nl", "WER all"]
    print_table(header, rows)
    print("FAME!, last model:", perplexity(model, switching))


def dev_errors(work: Path) -> list[str]:
    said, heard = (read_keyed(work / name) for name in ("text/transcripts/dev.txt", "decode/dev.txt"))
    errors = dict.fromkeys(LANGUAGES, Errors())
    for utterance in read_manifest(work / "data/dev.jsonl"):
        errors[utterance.language] += count_errors(
            *(scoring_words(text[utterance.id], LANGUAGES) for text in (said, heard))
        )
    return [
        f"{each.wer:.1f} ({each.errors}/{each.words})" for each in (*errors.values(), sum(errors.values(), Errors()))
    ]


if __name__ == "__main__":
    main()
