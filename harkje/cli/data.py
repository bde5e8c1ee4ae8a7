"""`harkje data`: check, split and convert speech corpora."""

import argparse
import json
import re
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.cli import USER_ERROR, add_command, log
from harkje.errors import HarkjeError

if TYPE_CHECKING:
    from harkje.corpora.corpus import Corpus
    from harkje.corpora.report import Figures

FORMATS = ("commonvoice", "tsv", "lhotse", "fame", "kaldi", "fcmc", "cgn", "annotated")
TARGETS = ("tsv", "kaldi", "lhotse")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje data check cv-corpus/fy-NL"
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    check = add_command(
        commands,
        "check",
        "report hours, speakers, words per language, and every problem with its place",
        "harkje data check recordings --language fy",
    )
    split = add_command(
        commands,
        "split",
        "divide a corpus 80/10/10, by 15-minute stretches from different meetings",
        "harkje data split meetings -o meetings-split",
    )
    convert = add_command(
        commands, "convert", "write a corpus in another format", "harkje data convert fame --to kaldi -o data/fame"
    )
    for command in check, split, convert:
        _add_source(command)
    check.add_argument("--decode", action="store_true", help="also decode every recording, to find damage and silence")
    check.add_argument("--json", action="store_true", help="print the report as JSON")
    check.set_defaults(run=_check)
    for command in split, convert:
        command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")
        command.add_argument("--to", choices=TARGETS, default="tsv", help="the format to write (default: tsv)")
        command.add_argument("--untagged", action="store_true", help="write Kaldi's words without their languages")
        command.add_argument("--skip-unusable", action="store_true", help="go on without utterances that have errors")
        command.set_defaults(run=_write, divide=command is split)


def _add_source(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("corpus", type=Path, metavar="CORPUS", help="the folder of the corpus")
    add("--format", choices=FORMATS, help="its layout (default: told from its files)")
    add("--language", default="", metavar="CODE", help="the language of whatever the corpus does not label")
    add("--only-language", action="append", default=[], metavar="CODE", help="keep what is mainly in this language")
    add("--tier", action="append", default=[], metavar="GLOB", help="TextGrid or ELAN tiers that hold the speech")
    add("--exclude", action="append", default=[], metavar="GLOB", help="transcripts to pass over")
    add("--run-pipes", type=Path, metavar="DIR", help="run the shell commands of a wav.scp, and keep their audio here")


def _load(arguments: argparse.Namespace) -> "Corpus":
    from harkje.corpora.layouts import detect_format
    from harkje.corpora.loading import load_corpus
    from harkje.corpora.settings import CorpusSettings
    from harkje.settings import check

    folder = arguments.corpus
    values = {
        "name": "-".join(re.findall(r"\w+", folder.resolve().name))[:100] or "corpus",
        "format": arguments.format or detect_format(folder),
        "path": str(folder),
        "language": arguments.language,
        "only_languages": arguments.only_language,
        "tiers": arguments.tier,
        "exclude": arguments.exclude,
        "skip_unusable": vars(arguments).get("skip_unusable", False),
        "run_pipes": bool(arguments.run_pipes),
    }
    return load_corpus(check(CorpusSettings, values), [folder], scratch=arguments.run_pipes, divide=False)


def _check(arguments: argparse.Namespace) -> int:
    from harkje.corpora import report

    corpus = _load(arguments)
    report.note_doubts(corpus)
    if arguments.decode:
        report.decode_all(corpus)
    if not corpus.entries and not corpus.errors:
        corpus.errors.append(f"{arguments.corpus}: no utterance is left; check the transcripts and the options")
    figures, notes = report.figures(corpus), report.overlaps(corpus)
    if arguments.json:
        content = {
            "format": corpus.settings.format,
            "splits": {name: asdict(part) for name, part in figures.items()},
            "left_out": corpus.left_out,
            "notes": notes,
            "warnings": corpus.warnings,
            "errors": corpus.errors,
        }
        print(json.dumps(content, indent=1))
    else:
        lines = [
            *(f"error: {error}" for error in corpus.errors),
            *(f"warning: {warning}" for warning in corpus.warnings),
            *_table(figures),
            *(f"left out: {count} {reason}" for reason, count in corpus.left_out.items()),
            *notes,
            f"format: {corpus.settings.format}; errors: {len(corpus.errors)}; warnings: {len(corpus.warnings)}",
        ]
        encoding = sys.stdout.encoding or "utf-8"  # a file's name need not be valid in it
        print("\n".join(lines).encode(encoding, "backslashreplace").decode(encoding))
    return USER_ERROR if corpus.errors else 0


def _table(figures: "dict[str, Figures]") -> list[str]:
    languages = list(dict.fromkeys(language for part in figures.values() for language in part.words))
    header = ["split", "utterances", "hours", "speakers", "meetings", "switched"]
    rows: list[list[object]] = [[*header, *(f"words {language}" for language in languages)]]
    for name, part in figures.items():
        words = (part.words.get(language, 0) for language in languages)
        rows.append([name, part.utterances, f"{part.hours:.2f}", part.speakers, part.meetings, part.switched, *words])
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(str(cell).rjust(width) for cell, width in zip(row, widths, strict=True)) for row in rows]


def _write(arguments: argparse.Namespace) -> None:
    from harkje.corpora.loading import divided
    from harkje.corpora.pooling import refuse_errors
    from harkje.corpora.report import summary
    from harkje.corpora.utterance import SPLITS
    from harkje.corpora.writers import write_corpus

    corpus = _load(arguments)
    refuse_errors(corpus, "to go on without these, add --skip-unusable")
    for problem in (*corpus.errors, *corpus.warnings):
        log.warning("warning: %s", problem)
    if arguments.divide:
        corpus.entries = divided(corpus.entries)
    if not corpus.entries or (arguments.divide and not all(map(corpus.split, SPLITS))):
        raise HarkjeError(f"there are too few utterances ({summary(corpus)}); add recordings", arguments.corpus)
    write_corpus(corpus, arguments.output, arguments.to, tags=not arguments.untagged)
    log.info("%s", summary(corpus))
