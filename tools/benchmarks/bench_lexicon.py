"""G2P beside Phonetisaurus, compounds, the speed of the lexicon commands, and the errors that the writer removes."""

import argparse
import tempfile
from collections import Counter
from importlib.util import find_spec
from itertools import cycle, islice, pairwise
from pathlib import Path

from measure import HARKJE, Run, print_table, run

from harkje.files import read_lines
from harkje.lexicon.compounds import Splitter
from harkje.lexicon.evaluation import Pronunciations, cross_validated, error_rates, folds
from harkje.lexicon.joins import compound_writer
from harkje.lexicon.sources import count_words, read_pronunciations, read_words
from harkje.scoring.errors import count_errors, scoring_words
from harkje.tables import read_keyed, read_table
from harkje.text.documents import read_sentences
from harkje.text.normalise import normalise
from harkje.transcript import Word

FOLDS = 5
LANGUAGES = ("fy", "nl")


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def write_lexicon(path: Path, lexicon: Pronunciations) -> Path:
    return write_lines(path, [f"{word}\t{' '.join(said)}" for word in lexicon for said in lexicon[word]])


def cost(*steps: Run) -> str:
    return f"{sum(step.seconds for step in steps):.1f} s, {max(step.peak_mib for step in steps):.0f} MiB"


def answers(result: Run) -> dict[str, list[tuple[str, ...]]]:
    rows = (line.split("\t") for line in result.output.splitlines())
    return {row[0]: [tuple(row[-1].split())] for row in rows}


def rates(lexicon: Pronunciations, found: Pronunciations) -> str:
    return "{:.1f} ({:.1f})".format(*error_rates(lexicon, found))


def harkje(lexicon: Path, words: Path, scratch: Path) -> tuple[list[Run], Run]:
    training = run(*HARKJE, "g2p", "train", lexicon, "-o", scratch / "g2p")
    return [training], run(*HARKJE, "g2p", "apply", scratch / "g2p", words)


def phonetisaurus(lexicon: Path, words: Path, scratch: Path) -> tuple[list[Run], Run]:
    """The three programs that `phonetisaurus-train --seq2_del` runs, with its settings; then its decoder."""
    programs = Path(find_spec("phonetisaurus").origin).with_name("bin")
    corpus, arpa, model = (scratch / name for name in ("corpus", "arpa", "fst"))
    deletions = "--seq1_del=false", "--seq2_del=true"
    steps = [
        run(programs / "phonetisaurus-align", f"--input={lexicon}", f"--ofile={corpus}", *deletions),
        run(programs / "estimate-ngram", "-o", "8", "-t", corpus, "-wl", arpa),
        run(programs / "phonetisaurus-arpa2wfst", f"--lm={arpa}", f"--ofile={model}"),
    ]
    return steps, run(programs / "phonetisaurus-g2pfst", f"--model={model}", f"--wordlist={words}")


def g2p(data: Path, scratch: Path) -> None:
    """Trained on a tenth of SIGMORPHON's Dutch training set, and on all of it."""
    train = read_pronunciations(data / "lexicon/nl_sigmorphon_train.tsv")
    compare(data, scratch, [(dict(list(train.items())[::10]), 2_000), (train, 20_000)])


def g2p_large(data: Path, scratch: Path) -> None:
    """Trained on WikiPron's Dutch without the dev words, the largest lexicon at hand."""
    compare(data, scratch, [(dev_and_others(data)[1], 200_000)])


def dev_and_others(data: Path) -> tuple[Pronunciations, Pronunciations]:
    dev, every = (read_pronunciations(data / f"lexicon/nl_{name}.tsv") for name in ("sigmorphon_dev", "wikipron"))
    return dev, {word: said for word, said in every.items() if word not in dev}


def compare(data: Path, scratch: Path, jobs: list[tuple[Pronunciations, int]]) -> None:
    """Each job is a lexicon to learn and a number of words to pronounce, of which the dev words are the first."""
    dev, others = dev_and_others(data)
    words = [*dev, *others, *filter(str.isalpha, read_words(data / "lexicon/fy_wordlist.txt"))]
    harkje(write_lines(scratch / "one", ["ja\tj a"]), scratch / "one", scratch)  # Numba compiles once
    rows = []
    for lexicon, count in jobs:
        files = write_lexicon(scratch / "lexicon", lexicon), write_lines(scratch / "words", words[:count])
        for name, system in {"Harkje": harkje, "Phonetisaurus": phonetisaurus}.items():
            training, applied = system(*files, scratch)
            errors = rates(dev, answers(applied))
            rows.append([f"{len(lexicon):,}", f"{count:,}", name, errors, cost(*training), cost(applied)])
    print_table(["Words learnt", "Words pronounced", "System", "Word (phone) error on dev, %", "Train", "Apply"], rows)


def frisian(data: Path, scratch: Path) -> None:
    known = read_pronunciations(data / "lexicon/fy_wikipron.tsv")
    found = {"Harkje": cross_validated(known, "fy", FOLDS), "Phonetisaurus": {}}
    for rest, held in folds(known, FOLDS):
        lexicon = write_lexicon(scratch / "fold", rest)
        found["Phonetisaurus"] |= answers(phonetisaurus(lexicon, write_lines(scratch / "held", held), scratch)[1])
    rows = [[name, rates(known, said)] for name, said in found.items()]
    print_table([f"Frisian, {len(known)} words, {FOLDS} folds", "Word (phone) error, %"], rows)


def geometric_mean_split(word: str, counts: Counter[str]) -> str:
    """The baseline of Koehn and Knight: two known parts, if their mean count is above the word's own."""
    candidates = [
        ((counts[word[:cut].removesuffix(link)] * counts[word[cut:]]) ** 0.5, f"{word[:cut]}+{word[cut:]}")
        for cut in range(3, len(word) - 2)
        for link in ("", "s", "e", "en")
    ]
    return max([(counts[word], word), *candidates], key=lambda candidate: candidate[0])[1]


def compounds(data: Path, scratch: Path) -> None:
    texts = sorted((data / "text/nl").iterdir())
    gold = {row["word"]: row["split"] for _, row in read_table(data / "lexicon/nl_compounds.tsv", ["word", "split"])}
    lines = read_lines(Path(__file__).with_name("simple_words_nl.txt"))
    simple = [word for _, line in lines if not line.startswith("#") for word in line.split()]
    words = write_lines(scratch / "compounds", [*gold, *simple])
    result = run(*HARKJE, "compounds", "split", words, "--lang", "nl", "--text", *texts)
    text = count_words(texts, "nl")
    systems = {
        "Harkje": dict(line.split("\t") for line in result.output.splitlines()),
        "Geometric mean of counts": {word: geometric_mean_split(word, text.words) for word in [*gold, *simple]},
    }
    sets = [list(gold), list(gold)[::2], list(gold)[1::2]]
    print_table(
        ["%", "Exact splits", "Odd rows (tuned on)", "Even rows", "Simple words split"],
        [
            [
                name,
                *(f"{100 * sum(splits[word] == gold[word] for word in part) / len(part):.1f}" for part in sets),
                f"{100 * sum('+' in splits[word] for word in simple) / len(simple):.1f}",
            ]
            for name, splits in systems.items()
        ],
    )


def joins(data: Path, scratch: Path) -> None:
    text = count_words(sorted([*data.glob("text/nl/*"), *data.glob("council/earlier_minutes/*")]), "nl")
    writer, splitter = compound_writer(text, ["nl"]), Splitter(text.words, ["nl"])
    minutes = [normalise(line, "nl") for line in read_sentences(data / "council/meetings/2025-05-08/minutes.txt")]
    halves = [
        (word[:cut], word[cut:])
        for line in minutes
        for word in line
        if "-" not in word and (cut := splitter.cut(word, 0))
    ]
    groups = {
        "Parts of a compound that the text has": [pair for pair in halves if "".join(pair) in text.words],
        "Parts of a compound that it lacks": [pair for pair in halves if "".join(pair) not in text.words],
        "Ordinary neighbours": [pair for line in minutes for pair in pairwise(line)],
    }
    joined = {
        name: sum(len(writer.write([Word(part, 0, 0, "nl") for part in pair])) == 1 for pair in pairs)
        for name, pairs in groups.items()
    }
    print_table(
        ["Pairs from the minutes of 2025-05-08", "Count", "Joined, %"],
        [[name, len(pairs), f"{100 * joined[name] / len(pairs):.2f}"] for name, pairs in groups.items()],
    )


def commands(data: Path, scratch: Path) -> None:
    """No peer does these jobs. The text is council minutes and zoning plans, a sentence a line."""
    sources = data / "council/earlier_minutes", data / "text/nl"
    sentences = [sentence for source in sources for sentence in read_sentences(source)]
    compounds = read_words(data / "lexicon/nl_compounds.tsv")
    costs: dict[str, list[str]] = {}
    for share in 10, 1:
        folder = scratch / f"commands-{share}"
        folder.mkdir()
        text = write_lines(folder / "text.txt", sentences[::share])
        words = write_lines(folder / "words.txt", list(islice(cycle(compounds), 20_000 // share)))
        recognised = write_lines(
            folder / "said.txt", [" ".join(normalise(one, "nl")) for one in sentences[:: 10 * share]]
        )
        learn = "--lang", "nl", "--text", text
        jobs = {
            "`lexicon build`, letters": ("lexicon", "build", "--text", f"nl={text}", "-o", folder / "lexicon"),
            "`lexicon convert --to icefall`": (
                "lexicon",
                "convert",
                folder / "lexicon",
                "--to=icefall",
                "-o",
                folder / "l",
            ),
            "`lexicon variants`": ("lexicon", "variants", text, "--lang", "nl"),
            "`compounds split`, 2,000 and 20,000 words": ("compounds", "split", words, *learn),
            "`compounds join`, a tenth of the text": ("compounds", "join", recognised, *learn),
        }
        costs.setdefault("Words of text", []).append(f"{len(text.read_text().split()):,}")
        for name, arguments in jobs.items():
            costs.setdefault(name, []).append(cost(run(*HARKJE, *arguments)))
    header, *rows = ([name, *figures] for name, figures in costs.items())
    print_table(header, rows)


def writing(work: Path) -> None:
    references = read_keyed(work / "text/transcripts/dev.txt")
    hypotheses = [read_keyed(work / "decode" / name) for name in ("dev.spoken.txt", "dev.txt")]
    rows = []
    for language in LANGUAGES:
        errors = [
            [
                count_errors(*(scoring_words(text, LANGUAGES) for text in (said, found[name]))).errors
                for found in hypotheses
            ]
            for name, said in references.items()
            if said.endswith(f"-{language}")
        ]
        changes = [after - before for before, after in errors]
        removed, added = -sum(min(change, 0) for change in changes), sum(max(change, 0) for change in changes)
        rows.append([language, sum(before for before, _ in errors), removed, added])
    print_table(["Dev speech", "Word errors before the writer", "Removed", "Added"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (g2p, g2p_large, frisian, compounds, joins, commands)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--work", type=Path, help="a work folder of egs/open, decoded, for the writer's table")
    parser.add_argument("--only", nargs="*", default=parts, choices=parts, help="the other tables (default: all)")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.only:
            parts[name](arguments.data, Path(scratch))
    if arguments.work:
        writing(arguments.work)


if __name__ == "__main__":
    main()
