"""Check `harkje score` against jiwer, sclite and published error rates, and time all three."""

import argparse
import compileall
import json
import re
import shutil
import sys
import tempfile
import timeit
from pathlib import Path

import jiwer
from measure import HARKJE, Run, print_table, run

import harkje
from harkje.files import write_text
from harkje.scoring.errors import scoring_words
from harkje.scoring.score import score
from harkje.tables import read_table, write_keyed

PUBLISHED = {"1b_10h": 8.83, "300m": 9.58, "1b_1h": 25.40}
JIWER = """
import sys, jiwer
texts = ([line.partition(" ")[2].strip() for line in open(path, encoding="utf-8")] for path in sys.argv[1:])
counts = jiwer.process_words(*texts)
print(counts.substitutions + counts.deletions + counts.insertions)
"""
SCORERS = ("Harkje", "jiwer", "sclite")
TIMED = (*SCORERS, "--details", "--html")
Pairs = list[tuple[str, str]]
Command = tuple[str | Path, ...]


def read_pairs(path: Path) -> Pairs:
    """References and hypotheses, normalised beforehand, since the peers do not normalise."""
    rows = [row for _, row in read_table(path, ["reference", "hypothesis"])]
    return [tuple(" ".join(scoring_words(row[side], ())) for side in ("reference", "hypothesis")) for row in rows]


def joined(pairs: Pairs, words: int) -> Pairs:
    """The first utterances as one, of about this many words."""
    count = round(words / sum(len(reference.split()) for reference, _ in pairs) * len(pairs))
    return [tuple(" ".join(side) for side in zip(*pairs[:count], strict=True))]


def fastest(command: Command, runs: int) -> Run:
    return min((run(*command) for _ in range(runs)), key=lambda one: one.seconds)


def write_pairs(pairs: Pairs, folder: Path) -> tuple[Path, Path]:
    """The references and hypotheses as Kaldi text, and beside that in sclite's format."""
    paths = folder / "reference", folder / "hypothesis"
    for path, texts in zip(paths, zip(*pairs, strict=True), strict=True):
        write_keyed(path, {f"s-{number}": text for number, text in enumerate(texts)})
        write_text(path.with_suffix(".trn"), "".join(f"{text} (s-{number})\n" for number, text in enumerate(texts)))
    return paths


def commands(pairs: Pairs, folder: Path) -> dict[str, Command]:
    reference, hypothesis = write_pairs(pairs, folder)
    ours = (*HARKJE, "score", reference, hypothesis, "--json")
    found = {"Harkje": ours, "jiwer": (sys.executable, "-c", JIWER, reference, hypothesis)}
    if len(pairs) > 1 and shutil.which("sctk"):  # for one long utterance, its table would take gigabytes
        files = ("-r", f"{reference}.trn", "trn", "-h", f"{hypothesis}.trn", "trn")
        found["sclite"] = ("sctk", "sclite", *files, "-i", "rm", "-e", "utf-8", "-o", "rsum", "stdout")
    return found | {"--details": (*ours, "--details"), "--html": (*ours, "--html", folder / "report.html")}


def count_row(name: str, pairs: Pairs, folder: Path) -> list[object]:
    outputs = {scorer: run(*line).output for scorer, line in commands(pairs, folder).items() if scorer in SCORERS}
    ours, sclite = json.loads(outputs["Harkje"]), re.search(r"\| Sum .*", outputs.get("sclite", ""))
    errors = ours["errors"], int(outputs["jiwer"]), re.findall(r"\d+", sclite[0])[6] if sclite else "-"
    return [name, ours["words"], *errors, f"{ours['wer']:.2f}", PUBLISHED.get(name, "-")]


def time_row(pairs: Pairs, folder: Path) -> list[object]:
    repeats = 9 if len(pairs) < 10_000 else 2
    lines = commands(pairs, folder)
    runs = {scorer: fastest(line, repeats if scorer in SCORERS else 1) for scorer, line in lines.items()}
    shown = {scorer: f"{one.seconds:.3f} s, {one.peak_mib:.0f} MiB" for scorer, one in runs.items()}
    words = json.loads(runs["Harkje"].output)["words"]
    return [f"{len(pairs):,}", f"{words:,}", *(shown.get(scorer, "-") for scorer in TIMED)]


def in_python(pairs: Pairs) -> list[object]:
    """Without start-up and reading. Ours also normalises, and has a bootstrap interval."""
    references, hypotheses = map(list, zip(*pairs, strict=True))
    by_id = [dict(enumerate(side)) for side in (references, hypotheses)]
    calls = lambda: score(*by_id, ()), lambda: jiwer.process_words(references, hypotheses)
    return [f"{len(pairs):,}", *(f"{min(timeit.repeat(call, number=1, repeat=3)):.4f} s" for call in calls)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root, with asr_output/")
    outputs = parser.parse_args().data / "asr_output"
    systems = {name: read_pairs(outputs / f"fy_xlsr_{name}.tsv") for name in PUBLISHED}
    compileall.compile_dir(Path(harkje.__file__).parent, quiet=1)  # as pip has done for jiwer
    usual = systems["1b_1h"]
    sizes = usual[:100], usual, usual * 10, joined(usual * 10, 40_000)
    with tempfile.TemporaryDirectory() as folder:
        checked = systems | {"1b_1h, joined": sizes[-1]}
        counts = [count_row(name, pairs, Path(folder)) for name, pairs in checked.items()]
        print_table(["Output", "Words", *(f"Errors, {scorer}" for scorer in SCORERS), "WER", "Published"], counts)
        print_table(["Utterances", "Words", *TIMED], [time_row(pairs, Path(folder)) for pairs in sizes])
    print_table(["Utterances", "`score` in Python", "`jiwer.process_words`"], list(map(in_python, sizes)))


if __name__ == "__main__":
    main()
