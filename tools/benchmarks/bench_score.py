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

from measure import HARKJE, Run, print_table, run

import harkje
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
Pairs = list[tuple[str, str]]


def read_pairs(path: Path) -> Pairs:
    """References and hypotheses, normalised beforehand, since the peers do not normalise."""
    rows = [row for _, row in read_table(path, ["reference", "hypothesis"])]
    return [tuple(" ".join(scoring_words(row[side], ())) for side in ("reference", "hypothesis")) for row in rows]


def joined(pairs: Pairs, words: int) -> Pairs:
    """The first utterances as one, of about this many words."""
    count = round(words / sum(len(reference.split()) for reference, _ in pairs) * len(pairs))
    return [tuple(" ".join(side) for side in zip(*pairs[:count], strict=True))]


def fastest(*command: str | Path) -> Run:
    first = run(*command)
    again = [run(*command) for _ in range(8 if first.seconds < 0.5 else 1)]
    return min(first, *again, key=lambda one: one.seconds)


def compare(
    pairs: Pairs, folder: Path, with_sclite: bool, with_details: bool
) -> tuple[dict, dict[str, tuple[int, Run]]]:
    """Our figures, and each scorer's error count and run."""
    reference, hypothesis = folder / "reference", folder / "hypothesis"
    for path, texts in zip((reference, hypothesis), zip(*pairs, strict=True), strict=True):
        write_keyed(path, {f"s-{number}": text for number, text in enumerate(texts)})
        path.with_suffix(".trn").write_text("".join(f"{text} (s-{number})\n" for number, text in enumerate(texts)))
    ours = fastest(*HARKJE, "score", reference, hypothesis, "--json")
    jiwer = fastest(sys.executable, "-c", JIWER, reference, hypothesis)
    figures = json.loads(ours.output)
    results = {"Harkje": (figures["errors"], ours), "jiwer": (int(jiwer.output), jiwer)}
    if with_details:
        details = fastest(*HARKJE, "score", reference, hypothesis, "--json", "--details")
        results["Harkje --details"] = json.loads(details.output)["errors"], details
        page = run(*HARKJE, "score", reference, hypothesis, "--json", "--html", folder / "report.html")
        results["Harkje --html"] = json.loads(page.output)["errors"], page
    if with_sclite and shutil.which("sctk"):
        files = ("-r", f"{reference}.trn", "trn", "-h", f"{hypothesis}.trn", "trn")
        sclite = fastest("sctk", "sclite", *files, "-i", "rm", "-e", "utf-8", "-o", "rsum", "stdout")
        total = next(line for line in sclite.output.splitlines() if "| Sum" in line)
        results["sclite"] = int(re.findall(r"\d+", total)[6]), sclite
    return figures, results


def in_python(pairs: Pairs) -> list[object]:
    """Without start-up and reading. Ours also normalises, and has a bootstrap interval."""
    import jiwer  # only now: a child process starts with its parent's peak memory

    references, hypotheses = map(list, zip(*pairs, strict=True))
    by_id = [dict(enumerate(side)) for side in (references, hypotheses)]
    calls = lambda: score(*by_id, ()), lambda: jiwer.process_words(references, hypotheses)
    return [f"{len(pairs):,}", *(f"{min(timeit.repeat(call, number=1, repeat=3)):.3f} s" for call in calls)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root, with asr_output/")
    outputs = parser.parse_args().data / "asr_output"
    systems = {name: read_pairs(outputs / f"fy_xlsr_{name}.tsv") for name in PUBLISHED}
    compileall.compile_dir(Path(harkje.__file__).parent, quiet=1)  # as pip has done for jiwer
    many = systems["1b_1h"] * 10
    jobs = {
        **{name: (pairs, True) for name, pairs in systems.items()},
        "1b_1h, 10 times": (many, False),
        "1b_1h, joined": (joined(many, 40_000), False),  # sclite's table would take gigabytes
    }
    scorers, counts, times = ("Harkje", "jiwer", "sclite"), [], []
    timed = (*scorers, "Harkje --details", "Harkje --html")
    with tempfile.TemporaryDirectory() as folder:
        for name, (pairs, with_sclite) in jobs.items():
            figures, results = compare(pairs, Path(folder), with_sclite, name in ("1b_1h", "1b_1h, joined"))
            errors = [results[scorer][0] if scorer in results else "-" for scorer in scorers]
            counts.append([name, figures["words"], *errors, f"{figures['wer']:.2f}", PUBLISHED.get(name, "-")])
            if name.startswith("1b_1h"):
                runs = {scorer: f"{one.seconds:.3f} s, {one.peak_mib:.0f} MiB" for scorer, (_, one) in results.items()}
                times.append([f"{len(pairs):,}", f"{figures['words']:,}", *(runs.get(one, "-") for one in timed)])
    print_table(["Output", "Words", *(f"Errors, {scorer}" for scorer in scorers), "WER", "Published"], counts)
    print_table(["Utterances", "Words", *timed], times)
    calls = systems["1b_1h"], many, jobs["1b_1h, joined"][0]
    print_table(["Utterances", "`score` in Python", "`jiwer.process_words`"], list(map(in_python, calls)))


if __name__ == "__main__":
    main()
