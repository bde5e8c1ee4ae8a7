"""`harkje lm train` beside KenLM's lmplz: agreement, time, memory, ten times the text, and opening a large model."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measure import HARKJE, Run, print_table, run

from harkje.lm.arpa import open_model
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import END, SPECIAL_WORDS, START

PARTS = ("speed", "scale", "opening", "agreement")
REPEATS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="such as DATA/text/en/books.txt")
    parser.add_argument("--lmplz", default="lmplz", help="the program, built from the kenlm source package")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    if not shutil.which(arguments.lmplz):
        sys.exit(f"{arguments.lmplz} was not found; build it as docs/language-models.md says, and give --lmplz")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def own(order: int, text: Path = arguments.text) -> Run:
            return run(*HARKJE, "lm", "train", text, "--order", str(order), "-o", folder / "own.arpa")

        def peer(order: int) -> Run:
            options = "-o", str(order), "-S", "2G", "-T", folder, "--text", arguments.text
            return run(arguments.lmplz, *options, "--arpa", folder / "peer.arpa")

        # A child's peak memory counts what this process held when it started, so the timed parts come first.
        own(3)  # compiles the kernels, if this is the first use
        if "speed" in arguments.only:
            rounds = [(own(3), peer(3)) for _ in range(REPEATS)]
            medians = [sorted(runs, key=lambda each: each.seconds)[REPEATS // 2] for runs in zip(*rounds, strict=True)]
            print_runs(dict(zip(["harkje lm train", "lmplz"], medians, strict=True)))
        if "scale" in arguments.only:
            once = own(3)
            write_tenfold(arguments.text, folder / "tenfold.txt")
            print_runs({"once": once, "ten times the text": own(3, folder / "tenfold.txt")})
        if "opening" in arguments.only:
            own(5)
            opening(folder)
        if "agreement" in arguments.only:
            print_table(["order", "n-grams", "largest difference"], [agreement(n, own, peer, folder) for n in (3, 5)])


def print_runs(runs: dict[str, Run]) -> None:
    rows = [[name, f"{r.seconds:.2f}", f"{r.cpu_seconds:.2f}", f"{r.peak_mib:.0f}"] for name, r in runs.items()]
    print_table(["trigram", "seconds", "CPU seconds", "MiB"], rows)


def write_tenfold(source: Path, target: Path) -> None:
    """Ten copies, in each of which words trade places with others about as frequent, so that most n-grams are new."""
    text, random = Corpus.read([source]), np.random.default_rng(0)
    ranked = len(SPECIAL_WORDS) + np.argsort(-text.word_counts()[len(SPECIAL_WORDS) :])
    words = np.array([f"{word} " for word in text.words], object)
    words[END] = "\n"
    with target.open("w", encoding="utf-8") as stream:
        for _ in range(10):
            stream.writelines(words[text.tokens])
            words[ranked] = words[ranked[np.argsort(np.arange(len(ranked)) + random.uniform(0, 50, len(ranked)))]]


def agreement(order: int, own: Callable[[int], Run], peer: Callable[[int], Run], folder: Path) -> list[object]:
    own(order), peer(order)
    ours, theirs = (open_model(folder / name) for name in ("own.arpa", "peer.arpa"))
    same = (
        np.array_equal(getattr(ours.tables, name), getattr(theirs.tables, name)) for name in ("word", "first_child")
    )
    if ours.words != theirs.words or not all(same):
        sys.exit(f"the two models of order {order} do not have the same n-grams")
    log_probs = np.delete(ours.tables.log_prob - theirs.tables.log_prob, 1 + START)
    largest = max(np.abs(log_probs).max(), np.abs(ours.tables.backoff - theirs.tables.backoff).max())
    return [order, f"{sum(ours.counts):,}", f"{largest:.1e}"]


def opening(folder: Path) -> None:
    """Of the last model that was trained, up to its first score."""
    import kenlm

    def seconds(action: Callable[[], object]) -> str:
        started = time.perf_counter()
        action()
        return f"{time.perf_counter() - started:.2f}"

    run(*HARKJE, "lm", "convert", folder / "own.arpa", "--binary", "-o", folder / "binary")
    (folder / "word.txt").write_text("the\n")
    estimate([folder / "word.txt"], 1).log_probs(["the"])  # loads the kernels
    rows = [
        ["binary folder", seconds(lambda: open_model(folder / "binary").log_probs(["the"]))],
        [
            "the same, as a whole process",
            seconds(lambda: run(*HARKJE, "lm", "ppl", folder / "binary", folder / "word.txt")),
        ],
        ["ARPA", seconds(lambda: open_model(folder / "own.arpa").log_probs(["the"]))],
        ["ARPA, by KenLM", seconds(lambda: kenlm.Model(str(folder / "own.arpa")).score("the"))],
    ]
    print_table(["opening the 5-gram", "seconds"], rows)


if __name__ == "__main__":
    main()
