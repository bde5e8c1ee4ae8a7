"""`harkje tag`: train, apply and measure the language tagger."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.cli import add_command, log
from harkje.cli.language_files import LANGUAGE_FILE, language_files
from harkje.errors import HarkjeError

if TYPE_CHECKING:
    from harkje.text.evaluation import Scores
    from harkje.text.material import Material


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example: harkje tag train fy=frysk.txt nl=notulen/ -o tagger && harkje tag apply tagger moasjes.txt"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    train = add_command(
        commands,
        "train",
        "learn languages from documents and word lists",
        "harkje tag train fy=frysk.txt fy=wurdlist.txt nl=notulen/ -o tagger",
    )
    _add_materials(train)
    train.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the tagger folder to write")
    train.add_argument(
        "--method", choices=["context", "bayes"], default="context", help="bayes is the paper's (default: context)"
    )
    train.set_defaults(run=_train)

    apply = add_command(commands, "apply", "print a text with each token tagged", "harkje tag apply tagger moasjes.txt")
    apply.add_argument("tagger", type=Path, metavar="DIR", help="made by `harkje tag train` or by stage 1")
    apply.add_argument("text", type=Path, metavar="TEXT", help="a sentence a line")
    apply.set_defaults(run=_apply)

    evaluate = add_command(
        commands, "evaluate", "score a tagger on labelled words", "harkje tag evaluate tagger dev.conllu"
    )
    evaluate.add_argument("tagger", type=Path, metavar="DIR", help="made by `harkje tag train` or by stage 1")
    evaluate.add_argument("labelled", type=Path, metavar="CONLLU", help="with Lang=CODE in the last column")
    evaluate.add_argument("--halves", action="store_true", help="also score the odd and the even sentences apart")
    evaluate.set_defaults(run=_evaluate)

    tables = add_command(
        commands,
        "tables",
        "print the four tables of the paper's appendix A for your own text",
        "harkje tag tables fy=frysk.txt nl=notulen/",
    )
    _add_materials(tables)
    tables.set_defaults(run=_tables)


def _add_materials(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "materials",
        nargs="+",
        metavar=LANGUAGE_FILE,
        help="a document, a folder of them, a word list or a lexicon; a language may be named more than once",
    )


def _read_materials(files: list[tuple[str, Path]]) -> "dict[str, Material]":
    from harkje.text.material import Material

    materials: dict[str, Material] = {}
    for language, path in files:
        material = materials.setdefault(language, Material())
        sentences, listed = len(material.sentences), len(material.listed)
        material.add(path, language)
        new = len(material.sentences) - sentences, len(material.listed) - listed
        log.info("%s=%s: %d sentences, %d new listed words", language, path, *new)
    return materials


def _train(arguments: argparse.Namespace) -> None:
    from harkje.files import atomic_folder, refuse_overwriting
    from harkje.text.tagger import MANIFEST, Tagger

    files = language_files(arguments.materials)
    refuse_overwriting(arguments.output, (path for _, path in files))
    with atomic_folder(arguments.output, MANIFEST) as draft:  # a wrong output is refused before the work
        Tagger.train(_read_materials(files), arguments.method).save(draft)


def _apply(arguments: argparse.Namespace) -> None:
    from harkje.files import read_lines
    from harkje.text.sentences import Sentences
    from harkje.text.tagger import Tagger

    tagger = Tagger.load(arguments.tagger)
    text = Sentences.of(line.split() for _, line in read_lines(arguments.text))
    sys.stdout.writelines(f"{line}\n" for line in tagger.lines(text, tagger.label_written(text)))


def _evaluate(arguments: argparse.Namespace) -> None:
    from harkje.text.evaluation import evaluate, read_conllu
    from harkje.text.tagger import Tagger

    tagger, sentences = Tagger.load(arguments.tagger), read_conllu(arguments.labelled)
    if not any(language in tagger.languages for sentence in sentences for _, language in sentence):
        wanted = " or ".join(f"Lang={language}" for language in tagger.languages)
        raise HarkjeError(f"no word is labelled {wanted}; add that to the last column", arguments.labelled)
    for name, scores in evaluate(tagger, sentences).items():
        if arguments.halves or name == "all":
            _print_scores(f"{name} sentences", scores)


def _tables(arguments: argparse.Namespace) -> None:
    from harkje.text.evaluation import appendix_tables

    materials = _read_materials(language_files(arguments.materials))
    for number, (title, scores) in enumerate(appendix_tables(materials).items(), 1):
        _print_scores(f"Table {number}, {title}", scores)


def _print_scores(title: str, scores: "Scores") -> None:
    print(f"{title}: accuracy {100 * scores.accuracy:.1f}\nlanguage\tprecision\trecall\tF1\tcount")
    for row in scores.rows:
        print(f"{row.language}\t{row.precision:.3f}\t{row.recall:.3f}\t{row.f1:.3f}\t{row.items}")
    print()
