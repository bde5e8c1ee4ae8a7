"""`harkje corpus` beside plain `transcribe`, linking a large archive, and `harkje topics` beside scikit-learn."""

import argparse
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from measure import HARKJE, print_table, run

from harkje.audio.media import SAMPLE_RATE, read, write_wav
from harkje.files import write_text
from harkje.research.table import read_texts
from harkje.tables import read_table, write_table

COMMITTEE = "asr_output/libe_corpus.tsv.xz"
SPEECH = "speech/nl-fillets"
MEETING_SECONDS = 30
DOCUMENTS = 50  # of each meeting in the archive
TOPICS = 8


def days(count: int) -> Iterator[str]:
    return (str(date(2000, 1, 6) + timedelta(weeks=week)) for week in range(count))


def corpus(arguments: argparse.Namespace, scratch: Path) -> None:
    """Each meeting has real papers and a short recording of joined clips, so what a meeting costs stands out."""
    papers = cycle(sorted((arguments.data / "council/meetings").glob("*/papers")))
    clips = read_table(arguments.data / SPEECH / "test.tsv", ["path"])
    sound = np.concatenate([read(arguments.data / SPEECH / row["path"]) for _, row in islice(clips, 20)])
    options, rows = ("--model", arguments.model, "--fast"), []
    for count in 1, 10:
        folder = scratch / str(count)
        for day, own in zip(days(count), papers, strict=False):
            for paper in own.iterdir():
                write_text(folder / day / paper.name, paper.read_text(encoding="utf-8"))
            write_wav(folder / day / f"{day}.wav", sound[: MEETING_SECONDS * SAMPLE_RATE])
        command = *HARKJE, "corpus", folder, *options, "--no-speakers", "-o", scratch / f"{count}.tsv"
        first, again = run(*command), run(*command)
        plain = run(*HARKJE, "transcribe", *folder.glob("*/*.wav"), *options, "-o", scratch / f"plain-{count}")
        for name, each in {"`corpus`": first, "The same again": again, "`transcribe`, without papers": plain}.items():
            rows.append([count, name, f"{each.seconds:.1f}", f"{each.cpu_seconds:.1f}", f"{each.peak_mib:.0f}"])
    print_table(["Meetings", "Command", "Seconds", "CPU seconds", "Peak MiB"], rows)


def links(_: argparse.Namespace, scratch: Path) -> None:
    rows = []
    for count in 100, 1000:
        folder = scratch / str(count)
        for day in days(count):
            (folder / day).mkdir(parents=True)
            for name in ("raad.mp4", *(f"motie {number}.pdf" for number in range(DOCUMENTS))):
                (folder / day / name).touch()
        result = run(*HARKJE, "corpus", folder, "--links-only", "-o", scratch / "links.tsv")
        rows.append([count, f"{count * DOCUMENTS:,}", f"{result.seconds:.1f}", f"{result.peak_mib:.0f}"])
    print_table(["Meetings", "Documents", "`corpus --links-only`, s", "Peak MiB"], rows)


def topics(arguments: argparse.Namespace, scratch: Path) -> None:
    whole = run(*HARKJE, "topics", arguments.data / COMMITTEE)
    texts = list(read_texts(arguments.data / COMMITTEE))
    tenth = texts[: len(texts) // 10]
    write_table(scratch / "tenth.tsv", [{"meeting": meeting, "text": text} for meeting, text in tenth])
    rows = [
        [f"{sum(len(text.split()) for _, text in own):,}", f"{result.seconds:.1f}", f"{result.peak_mib:.0f}"]
        for own, result in ((tenth, run(*HARKJE, "topics", scratch / "tenth.tsv")), (texts, whole))
    ]
    print_table(["Words", "`topics`, s", "Peak MiB"], rows)


def lda(arguments: argparse.Namespace, _: Path) -> None:
    """Both get the same counts. scikit-learn's perplexity is its variational bound, which it also gives for ours."""
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation

    from harkje.research.lda import PASSAGE_PRIOR, WORD_PRIOR, Lda, coherence
    from harkje.research.topics import COHERENT_WORDS, Passages

    texts, rows = list(read_texts(arguments.data / COMMITTEE)), []
    priors = {"doc_topic_prior": PASSAGE_PRIOR, "topic_word_prior": WORD_PRIOR}
    peer = LatentDirichletAllocation(TOPICS, random_state=0, **priors)
    fits = {
        "scikit-learn": lambda counts: peer.fit(counts).components_,
        "Harkje": lambda counts: Lda.fit(counts, TOPICS).words.T,
    }
    for size in len(texts) // 100, len(texts) // 10:
        counts = Passages.of(texts[:size]).counts
        Lda.fit(counts[:10], 2)  # loads the kernel
        for name, fit in fits.items():
            started = time.perf_counter()
            peer.components_ = words = fit(counts)
            seconds = time.perf_counter() - started
            peer.exp_dirichlet_component_ = np.exp(digamma(words) - digamma(words.sum(axis=1, keepdims=True)))
            npmi = np.mean([coherence(counts, top) for top in np.argsort(-words)[:, :COHERENT_WORDS]])
            rows.append([counts.shape[0], name, f"{seconds:.2f}", f"{peer.perplexity(counts):.0f}", f"{npmi:.3f}"])
    print_table(["Passages", f"LDA, {TOPICS} topics", "Seconds", "Perplexity", "Coherence"], rows)


def main() -> None:
    parts = {"corpus": corpus, "links": links, "topics": topics, "lda": lda}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--model", type=Path, help="a model folder of egs/open; `corpus` needs one")
    arguments = parser.parse_args()
    if arguments.part == "corpus" and not arguments.model:
        parser.error("`corpus` needs --model")
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))


if __name__ == "__main__":
    main()
