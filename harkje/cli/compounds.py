"""harkje compounds: split compounds, and rejoin their parts."""

import argparse
from pathlib import Path

from harkje.cli import add_command, log


def configure(parser: argparse.ArgumentParser) -> None:
    example = "harkje compounds split words.txt --lang nl --text minutes.txt"
    parser.epilog = f"example: {example}"
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    split = add_command(commands, "split", "print word<TAB>part+part", example)
    split.add_argument("words", type=Path, metavar="WORDS", help="a word on each line")
    split.set_defaults(run=_split)

    example = "harkje compounds join recognised.txt --lang nl --text minutes.txt"
    join = add_command(commands, "join", "print each line with its split compounds joined", example)
    join.add_argument("lines", type=Path, metavar="TEXT", help="recognised words, with or without language tags")
    join.set_defaults(run=_join)

    for command in (split, join):
        command.add_argument(
            "--lang",
            type=lambda codes: codes.lower().split(","),
            action="extend",
            required=True,
            metavar="CODES",
            help="the language; fy,nl for mixed compounds",
        )
        command.add_argument(
            "--text",
            type=Path,
            nargs="+",
            action="extend",
            required=True,
            metavar="FILE",
            help="plain text to learn from",
        )


def _split(arguments: argparse.Namespace) -> None:
    from harkje.lexicon.compounds import Splitter
    from harkje.lexicon.sources import count_words, read_words

    _warn_without_rules(arguments.lang)
    words = read_words(arguments.words)
    splitter = Splitter(count_words(arguments.text, arguments.lang[0]).words, arguments.lang)
    for word in words:
        print(word, "+".join(splitter.split_written(word)), sep="\t")


def _join(arguments: argparse.Namespace) -> None:
    from harkje.files import read_lines
    from harkje.lexicon.joins import compound_writer
    from harkje.lexicon.sources import count_words
    from harkje.tags import split_tag
    from harkje.text.folding import fold
    from harkje.transcript import Word

    _warn_without_rules(arguments.lang)
    lines = [fold(line) for _, line in read_lines(arguments.lines)]
    writer = compound_writer(count_words(arguments.text, arguments.lang[0]), arguments.lang)
    for line in lines:
        tokens = [split_tag(token, arguments.lang) for token in line.split()]
        written = writer.write([Word(text, 0, 0, language or arguments.lang[0]) for text, language in tokens])
        tagged = any(language for _, language in tokens)
        print(*(word.tagged if tagged else word.text for word in written))


def _warn_without_rules(languages: list[str]) -> None:
    from harkje.share import pack_file

    for language in languages:
        if not pack_file(language, "compounds.toml"):
            log.warning("the linking elements of '%s' are not known; check the code, or add a compounds.toml", language)
