"""Stage 0 and `harkje data` beside lhotse on a Common Voice release of linked clips, and the bracket parser."""

import argparse
import json
import re
import shutil
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measure import HARKJE, Run, print_table, run

from harkje.corpora.brackets import FILLERS, parse_brackets
from harkje.corpora.readers.fame import MARKUP
from harkje.files import read_text
from harkje.tables import read_table, write_table

LHOTSE = """
import sys
from lhotse.recipes import prepare_commonvoice
if __name__ == "__main__":
    prepare_commonvoice(sys.argv[1], sys.argv[2], languages="nl", num_jobs=2)
"""


def make_release(sample: Path, folder: Path, size: int) -> None:
    """A release of `size` clips, which are the sample's over and over."""
    rows = [row for _, row in read_table(sample / "test.tsv", ("client_id", "path", "sentence"))]
    originals = shutil.copytree(sample / "clips", folder / "originals")
    (folder / "clips").mkdir()
    for split, share in {"train": 0.8, "dev": 0.1, "test": 0.1}.items():
        table = []
        for number, row in enumerate(islice(cycle(rows), round(share * size))):
            name = f"{split}_{number}.mp3"
            (folder / "clips" / name).hardlink_to(originals / row["path"])
            table.append(row | {"path": name, "locale": "nl", "gender": "", "age": "", "accents": "", "variant": ""})
        write_table(folder / f"{split}.tsv", table)


def stage_0(root: Path, work: str, **settings: object) -> Run:
    corpus = {"name": "cv", "format": "commonvoice", "path": "nl", **settings}
    (root / "recipe.yaml").write_text(json.dumps({"languages": ["nl"], "data": {"corpora": [corpus]}}))
    return run(*HARKJE, "run", root, "--corpus-root", root, "--work", root / work, "--stop-stage", "0")


def agreeing_utterances(treebank: Path) -> tuple[int, int]:
    """How many utterances get the treebank's words and languages from their brackets, and how many there are."""
    blocks = [block.splitlines() for block in read_text(treebank).strip().split("\n\n")]
    agreeing = 0
    for block in blocks:
        notes = dict(line[2:].split(" = ", 1) for line in block if line.startswith("#"))
        tokens = [line.split("\t") for line in block if not line.startswith("#")]
        labelled = [(token[1], re.findall(r"Lang=([a-z]+)", token[9])[0]) for token in tokens]
        spans, _ = parse_brackets(notes["text_switch"], MARKUP.languages[notes["speaker"].split("/")[0]], MARKUP)
        parsed = [(word, span.language) for span in spans for word in span.text.split()]
        ours, theirs = ([pair for pair in words if pair[0] not in FILLERS] for words in (parsed, labelled))
        agreeing += ours == theirs
    return agreeing, len(blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--clips", type=int, default=100_000, help="the size of the larger release")
    arguments = parser.parse_args()
    agreeing = agreeing_utterances(arguments.data / "text/mixed/fame_dev.conllu")
    print_table(("FAME! utterances parsed as labelled", "Of"), [agreeing])
    rows = []
    for size in arguments.clips // 10, arguments.clips:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch)
            make_release(arguments.data / "speech/commonvoice/nl", root / "nl", size)
            runs = {"stage 0": stage_0(root, "all"), "stage 0 again, unchanged": stage_0(root, "all")}
            runs["`data check`"] = run(*HARKJE, "data", "check", root / "nl")
            runs["`data split`"] = run(*HARKJE, "data", "split", root / "nl", "-o", root / "split")
            if size == arguments.clips:
                hours = {"train": 10, "dev": 1, "test": 1}
                runs["stage 0, capped at 12 hours"] = stage_0(root, "capped", max_hours=hours)
                runs["lhotse, 2 jobs"] = run(sys.executable, "-c", LHOTSE, root, root / "lhotse")
            rows += [
                (f"{size:,}", name, f"{done.seconds:.1f}", f"{done.cpu_seconds:.1f}", round(done.peak_mib))
                for name, done in runs.items()
            ]
    print_table(("Clips", "Program", "Seconds", "CPU seconds", "Peak MiB"), rows)


if __name__ == "__main__":
    main()
