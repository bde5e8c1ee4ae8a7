"""`harkje text`: documents to spoken-form sentences."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from harkje.cli import log
from harkje.errors import HarkjeError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje text notulen.pdf stukken/ --lang nl --tagger exp/text/tagger -o sinnen.txt"
    parser.add_argument(
        "documents",
        nargs="+",
        type=Path,
        metavar="DOCUMENT",
        help="PDF, DOCX, HTML, Markdown, text, SRT or VTT, or a folder of them",
    )
    parser.add_argument("--lang", default="", metavar="CODE", help="the language of the documents, such as fy")
    parser.add_argument("--tagger", type=Path, metavar="DIR", help="find each word's language, and tag it")
    parser.add_argument("--lines", action="store_true", help="plain text with a sentence a line: keep all its lines")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: standard output")
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    from harkje.files import atomic

    if not (arguments.lang or arguments.tagger):
        raise HarkjeError("numbers are said in their sentence's language; name it with --lang, or give a --tagger")
    if arguments.output and any(
        arguments.output.resolve().is_relative_to(path.resolve()) for path in arguments.documents
    ):
        raise HarkjeError(
            "this is a document, or in a folder of them; name a file elsewhere to write", arguments.output
        )
    language, written = arguments.lang.lower(), _written(arguments.documents, arguments.lines)
    lines = _tagged(written, language, arguments.tagger) if arguments.tagger else _untagged(written, language)
    text = (f"{line}\n" for line in lines if line or arguments.lines)
    if arguments.output:
        with atomic(arguments.output) as draft, draft.open("w", encoding="utf-8") as stream:
            stream.writelines(text)
    else:
        sys.stdout.writelines(text)


def _written(paths: list[Path], as_lines: bool) -> Iterator[str]:
    from harkje.files import read_lines
    from harkje.text.documents import read_sentences

    for path in paths:
        yield from (line for _, line in read_lines(path)) if as_lines else read_sentences(path)


def _untagged(written: Iterable[str], language: str) -> list[str]:
    from harkje.text.normalise import normalise
    from harkje.text.numbers import can_spell

    if not can_spell(language):
        log.warning(
            "the numbers of '%s' are not known, so digits stay; check the code, or add a numbers.toml", language
        )
    return [" ".join(normalise(sentence, language)) for sentence in written]


def _tagged(written: Iterable[str], stated: str, folder: Path) -> list[str]:
    from harkje.text.passage import Passage
    from harkje.text.tagger import Tagger

    tagger = Tagger.load(folder)
    return Passage.of(written, stated).tagged(tagger)
