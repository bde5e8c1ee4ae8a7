"""Adapting to papers: perplexity on council minutes, word errors on English speech, and time."""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Sequence
from itertools import groupby, islice, product
from pathlib import Path

import numpy as np
from bench_lm_council import Meeting, spoken, without_quotes
from bench_terms import load
from loose_text import edited
from measure import HARKJE, print_table, run

from harkje.adaptation.adapter import Adapter
from harkje.adaptation.mixing import mixture
from harkje.adaptation.papers import Paper, read_papers
from harkje.adaptation.two_pass import after_first_pass
from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.decoder.tuning import Example, errors_of
from harkje.lexicon.writing import Writer
from harkje.lm.arpa import write_arpa
from harkje.lm.estimate import estimate
from harkje.lm.perplexity import perplexity
from harkje.research.table import read_texts
from harkje.scoring.errors import Errors
from harkje.text.documents import read_sentences

UNRELATED_ROWS = (5000, 6200)  # of the committee transcripts: 58,000 words
GRID = list(product((3, 4, 5, 6), (0.05, 0.1, 0.2, 0.3)))  # orders and weights
FRAME = 0.02


def meeting_folders(data: Path) -> list[Path]:
    return sorted((data / "council/meetings").iterdir())


def perplexities(arguments: argparse.Namespace) -> None:
    """Only words that the original model knows are scored, so both models face the same task."""
    folders = meeting_folders(arguments.data)
    base = estimate(spoken(read_sentences(arguments.data / "council/earlier_minutes")), 3)
    meetings = list(map(Meeting.read, folders))

    def scores(meeting: Meeting, *settings: float) -> list[float]:
        model = mixture(base, meeting.sources["papers"], *settings) if settings else base
        texts = meeting.minutes, meeting.unquoted
        unknown = 100 * perplexity(model, meeting.minutes).unknown_rate
        return [*(perplexity(model, text, base.word_ids).perplexity for text in texts), unknown]

    before, after = (np.array([scores(each, *settings) for each in meetings]) for settings in ((), (0,)))
    grid = np.array([[scores(each, weight, order) for order, weight in GRID] for each in meetings])
    others = np.log(grid[:, :, 0]).sum(axis=0) - np.log(grid[:, :, 0])
    left_out = grid[np.arange(len(meetings)), others.argmin(axis=1)]
    rows = [[folder.name, *_changes(*pair)] for folder, *pair in zip(folders, before, after, strict=True)]
    rows.append(["Mean", *_changes(before.mean(axis=0), after.mean(axis=0))])
    rows.append(["Mean, order and weight fitted on the other four", *_changes(before.mean(0), left_out.mean(0))])
    if arguments.model:
        adapter = _adapter(arguments.model)
        whole = np.mean([_with_model(adapter, folder) for folder in folders], axis=0)
        rows.append(["Mean, MODEL and its tagged words", *_changes(*whole)])
    print_table(["Meeting", "Perplexity", "Without quoted sentences", "Unknown words, %"], rows)


def _adapter(model: Path) -> Adapter:
    return Adapter(Decoder.load(model / "decoder"), Writer.load(model / "writing"), model)


def _with_model(adapter: Adapter, folder: Path) -> list[list[float]]:
    minutes, papers = (adapter.spoken(read_papers(folder / name)).text for name in ("minutes.txt", "papers"))
    unquoted = without_quotes(minutes, papers)
    base = adapter.decoder.lm
    return [
        [perplexity(lm, text, base.word_ids).perplexity for text in (minutes, unquoted)]
        + [100 * perplexity(lm, minutes).unknown_rate]
        for lm in (base, adapter.adapt(read_papers(folder / "papers")).decoder.lm)
    ]


def _changes(before: Sequence[float], after: Sequence[float]) -> list[str]:
    cells = [f"{old:.0f} to {new:.0f} ({new / old - 1:+.0%})" for old, new in zip(before[:2], after[:2], strict=True)]
    return [*cells, f"{before[2]:.1f} to {after[2]:.1f}"]


def word_errors(arguments: argparse.Namespace) -> None:
    units, clips = load(arguments.data / "speech/en-librispeech", arguments.split, arguments.cache)
    examples = [clip.example for clip in clips]
    committee = read_texts(arguments.data / "asr_output/libe_corpus.tsv.xz")
    unrelated = [text for _, text in islice(committee, *UNRELATED_ROWS)]
    said = [" ".join(example.reference) for example in examples]

    def with_papers(sentences: list[str]) -> Callable[[Decoder], Errors]:
        def errors(decoder: Decoder) -> Errors:
            adapted = Adapter(decoder).adapt([Paper("", sentences)])
            return errors_of(adapted.decoder.with_terms(adapted.terms), examples)

        return errors

    trials = {
        "None": lambda decoder: errors_of(decoder, examples),
        "Its text, 20% edited, among unrelated papers": with_papers(edited(said) + unrelated),
        "The same, 50% edited": with_papers(edited(said, 0.5) + unrelated),
        "Unrelated papers": with_papers(unrelated),
        "One unrelated page": with_papers(unrelated[:7]),
        "None; `--two-pass` over each speaker": lambda decoder: _twice(decoder, examples),
    }
    decoders = foreign_decoder(units, estimate([arguments.data / "text/en/books.txt"], 3)), foreign_decoder(units)
    wers = np.array([[trial(decoder).wer for decoder in decoders] for trial in trials.values()])
    rows = [
        [name, *(f"{wer:.2f} ({wer / plain - 1:+.0%})" for wer, plain in zip(row, wers[0], strict=True))]
        for name, row in zip(trials, wers, strict=True)
    ]
    print_table(["Papers", "WER, with a trigram on books", "WER, with no language model"], rows)


def _twice(decoder: Decoder, examples: Sequence[Example]) -> Errors:
    total = Errors()
    for _, group in groupby(examples, lambda example: example.group):
        own = list(group)
        first = [word for at, each in enumerate(own) for word in decoder.decode(each.log_probs, FRAME, 100.0 * at)]
        total += errors_of(after_first_pass(decoder, first), own)
    return total


def speed(arguments: argparse.Namespace) -> None:
    """The peer only mixes language models, and gets its text tagged already."""
    model, folders = arguments.model, [folder / "papers" for folder in meeting_folders(arguments.data)]
    sizes = {
        "A tenth of a meeting": sorted(folders[2].iterdir())[::10],
        "The smallest meeting": folders[4:],
        "The largest meeting": folders[2:3],
        "All papers and earlier minutes": [*folders, arguments.data / "council/earlier_minutes"],
    }
    rows = []
    with tempfile.TemporaryDirectory(dir=model.parent) as name:
        scratch = Path(name)
        # A child's peak memory counts what this process held when it started, so ours come first.
        runs = [run(*HARKJE, "adapt", model, *papers, "-o", scratch / "model") for papers in sizes.values()]
        adapter = _adapter(model)
        write_arpa(adapter.decoder.lm, scratch / "base.arpa")
        for (title, papers), own in zip(sizes.items(), runs, strict=True):
            lines = list(filter(None, adapter.spoken(read_papers(papers)).lines))
            peer = f"{_irstlm(lines, scratch):.1f}" if shutil.which("irstlm") else "-"
            rows.append([title, f"{len(' '.join(lines).split()):,}", f"{own.seconds:.1f}", f"{own.peak_mib:.0f}", peer])
    print_table(["Papers", "Words", "`harkje adapt`, s", "MiB", "IRSTLM, s"], rows)


def _irstlm(lines: Sequence[str], scratch: Path) -> float:
    """Train a 5-gram, and open its mixture with the model's trigram to score one sentence."""
    text, model, mixed = scratch / "papers.txt", scratch / "papers.arpa", scratch / "mixture.txt"
    text.write_text("".join(f"<s> {line} </s>\n" for line in lines), encoding="utf-8")
    (scratch / "one.txt").write_text(f"<s> {lines[0]} </s>\n", encoding="utf-8")
    mixed.write_text(f"LMINTERPOLATION 2\n0.8 {scratch / 'base.arpa'}\n0.2 {model}\n", encoding="utf-8")
    trained = run("irstlm", "tlm", f"-tr={text}", "-n=5", "-lm=wb", "-ps=no", f"-o={model}")
    return trained.seconds + run("irstlm", "interpolate-lm", mixed, f"--eval={scratch / 'one.txt'}").seconds


def main() -> None:
    parts = {"perplexity": perplexities, "errors": word_errors, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--model", type=Path, help="a model folder of egs/open; `speed` needs one")
    parser.add_argument("--cache", type=Path, default=Path("posteriors"), help="keeps the posteriors for `errors`")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    if arguments.part == "speed" and not arguments.model:
        parser.error("`speed` needs --model")
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
