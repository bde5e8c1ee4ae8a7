"""`harkje lm` beside KenLM and IRSTLM: time and memory of each command, opening a large model, and agreement."""

import argparse
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure import HARKJE, Run, print_table, run

from harkje.files import write_text
from harkje.lm.arpa import open_model
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import END, SPECIAL_WORDS, START

REPEATS = 3
DEV_LINES = 2000
THRESHOLD = "1e-7"
KENLM_PPL = "import kenlm, sys; print(sum(map(kenlm.Model(sys.argv[1]).score, open(sys.argv[2]))))"


@dataclass(frozen=True)
class Bench:
    text: Path
    lmplz: str
    folder: Path

    def own(self, order: int, text: Path | None = None, name: str = "own.arpa") -> Run:
        return run(*HARKJE, "lm", "train", text or self.text, "--order", str(order), "-o", self.folder / name)

    def peer(self, order: int) -> Run:
        if not shutil.which(self.lmplz):
            sys.exit(f"{self.lmplz} was not found; build it as docs/language-models.md says, and give --lmplz")
        options = "-o", str(order), "-S", "2G", "-T", self.folder, "--text", self.text
        return run(self.lmplz, *options, "--arpa", self.folder / "peer.arpa")


def main() -> None:
    # A child's peak memory counts what this process held when it started, so the parts that open models come last.
    parts = {"train": train, "commands": commands, "scale": scale, "opening": opening, "agreement": agreement}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="such as DATA/text/en/books.txt")
    parser.add_argument("--lmplz", default="lmplz", help="the program, built from the kenlm source package")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.only:
            parts[name](Bench(arguments.text, arguments.lmplz, Path(folder)))


def train(bench: Bench) -> None:
    rounds = [(bench.own(3), bench.peer(3)) for _ in range(REPEATS)]
    medians = [sorted(runs, key=lambda each: each.seconds)[REPEATS // 2] for runs in zip(*rounds, strict=True)]
    print_runs(dict(zip(["harkje lm train", "lmplz"], medians, strict=True)))


def commands(bench: Bench) -> None:
    """On trigrams of a tenth of the text and of all. IRSTLM only fits a mixture's weights, and writes no model."""
    lines, folder = bench.text.read_text(encoding="utf-8").splitlines(), bench.folder
    dev, other, lines = lines[:DEV_LINES], lines[DEV_LINES : 2 * DEV_LINES], lines[2 * DEV_LINES :]
    write_text(folder / "dev.txt", "\n".join(dev) + "\n")
    write_text(folder / "marked.txt", "".join(f"<s> {line} </s>\n" for line in dev))
    write_text(folder / "other.txt", "\n".join(other))
    bench.own(3, folder / "other.txt", "other.arpa")
    model, second, output = (folder / name for name in ("own.arpa", "other.arpa", "out.arpa"))
    write_text(folder / "mixture.txt", f"LMINTERPOLATION 2\n0.5 {model}\n0.5 {second}\n")
    pairs = {
        "`ppl`; KenLM": (
            ("ppl", model, folder / "dev.txt"),
            (sys.executable, "-c", KENLM_PPL, model, folder / "dev.txt"),
        ),
        "`mix --dev`; `interpolate-lm`": (
            ("mix", model, second, "--dev", folder / "dev.txt", "-o", output),
            ("irstlm", "interpolate-lm", folder / "mixture.txt", output, f"--learn={folder / 'marked.txt'}"),
        ),
        "`prune`; `prune-lm`": (
            ("prune", model, "--threshold", THRESHOLD, "-o", output),
            ("irstlm", "prune-lm", f"--threshold={THRESHOLD}", model, output),
        ),
        "`adapt --method mdi`": (("adapt", model, folder / "other.txt", "--method", "mdi", "-o", output), ()),
    }
    rows = []
    for step in 10, 1:
        write_text(folder / "part.txt", "\n".join(lines[::step]))
        words = sum(len(line.split()) for line in lines[::step])
        bench.own(3, folder / "part.txt")
        for name, (own, peer) in pairs.items():
            ours, theirs = (
                run(*HARKJE, "lm", *own),
                f"{run(*peer).seconds:.1f}" if peer and shutil.which(peer[0]) else "",
            )
            rows.append([name, f"{words:,}", f"{ours.seconds:.1f}", f"{ours.peak_mib:.0f}", theirs])
    print_table(["Command; peer", "Words", "Seconds", "Peak MiB", "The peer's seconds"], rows)


def scale(bench: Bench) -> None:
    once = bench.own(3)
    write_tenfold(bench.text, bench.folder / "tenfold.txt")
    print_runs({"once": once, "ten times the text": bench.own(3, bench.folder / "tenfold.txt")})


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


def opening(bench: Bench) -> None:
    """A 5-gram, up to its first score."""
    import kenlm

    def seconds(action: Callable[[], object]) -> str:
        started = time.perf_counter()
        action()
        return f"{time.perf_counter() - started:.2f}"

    arpa, binary, word = (bench.folder / name for name in ("own.arpa", "binary", "word.txt"))
    write_text(word, "the\n")
    bench.own(2, word, "word.arpa")
    bench.own(5)
    converting = run(*HARKJE, "lm", "convert", arpa, "--binary", "-o", binary)
    open_model(bench.folder / "word.arpa").log_probs(["the"])  # loads the kernels
    rows = [
        ["binary folder", seconds(lambda: open_model(binary).log_probs(["the"]))],
        ["ARPA", seconds(lambda: open_model(arpa).log_probs(["the"]))],
        ["ARPA, by KenLM", seconds(lambda: kenlm.Model(str(arpa)).score("the"))],
        ["`harkje lm convert --binary`", f"{converting.seconds:.2f}, {converting.peak_mib:.0f} MiB"],
    ]
    print_table(["opening the 5-gram", "seconds"], rows)


def agreement(bench: Bench) -> None:
    rows = []
    for order in 3, 5:
        bench.own(order), bench.peer(order)
        ours, theirs = (open_model(bench.folder / name) for name in ("own.arpa", "peer.arpa"))
        shapes = ((model.words, model.tables.word, model.tables.first_child) for model in (ours, theirs))
        if not all(map(np.array_equal, *shapes)):
            sys.exit(f"the two models of order {order} do not have the same n-grams")
        log_probs = np.delete(ours.tables.log_prob - theirs.tables.log_prob, 1 + START)
        largest = max(np.abs(log_probs).max(), np.abs(ours.tables.backoff - theirs.tables.backoff).max())
        rows.append([order, f"{sum(ours.counts):,}", f"{largest:.1e}"])
    print_table(["order", "n-grams", "largest difference"], rows)


if __name__ == "__main__":
    main()
