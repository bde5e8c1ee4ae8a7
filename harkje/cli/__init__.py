"""The `harkje` command.

A command is the module of its name in this package. Its `configure(parser)` adds the arguments and sets `run`, which
takes them and may return an exit status. Heavy imports wait inside that function, so that `--help` is instant.
"""

import argparse
import atexit
import gc
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

from harkje import __version__
from harkje.errors import HarkjeError

COMMANDS = {
    "transcribe": "turn recordings into transcripts and subtitles",
    "adapt": "adapt a model to the papers of a meeting",
    "live": "caption a stream, a pipe or a growing file",
    "serve": "run the transcription API, live captions and the review page",
    "subtitles": "check subtitle files, and render a saved transcript again",
    "diarize": "tell who speaks when",
    "align": "find the time of each word of a known text",
    "harvest": "make training data from recordings and their minutes",
    "new": "start a recipe of your own",
    "run": "run the stages of a recipe",
    "score": "count word errors",
    "ner": "rate subtitles by the NER model",
    "data": "check, split and convert speech corpora",
    "text": "turn documents into spoken-form sentences",
    "tag": "label each word with its language",
    "lexicon": "build and convert pronunciation lexicons",
    "g2p": "pronounce new words",
    "compounds": "split and rejoin compounds",
    "lm": "train, mix, prune, adapt and evaluate language models",
    "corpus": "turn a folder of meetings into one table",
    "topics": "find the topics of a corpus",
    "tune": "fit the decoding weights of a finished CTC model",
    "combine": "merge the transcripts of several systems",
}
USER_ERROR = 2
log = logging.getLogger("harkje")


class _Parser(argparse.ArgumentParser):
    """What holds for every command: an option is spelled in full, but `--lang` and `--language` are the same."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def add_argument(self, *names: str, **options: Any) -> argparse.Action:
        other_spelling = {"--lang": ["--language"], "--language": ["--lang"]}.get(names[0], [])
        return super().add_argument(*names, *other_spelling, **options)


def add_command(commands: argparse._SubParsersAction, name: str, summary: str, example: str) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=summary, description=summary, epilog=f"example: {example}")


def report(error: HarkjeError | OSError) -> None:
    """Log a user's mistake as one message."""
    if isinstance(error, OSError) and error.filename:
        log.error("error: %s: %s", error.filename, error.strerror)
    else:
        log.error("error: %s", error)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # a process of our own, in which collecting the objects of Numba and torch costs half a second
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        argv = sys.argv[1:]
    argv = argv or ["--help"]
    arguments = _parser(chosen=argv[0]).parse_args(argv)
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    try:
        return arguments.run(arguments) or 0
    except BrokenPipeError:  # as after `| head`; without the redirect Python complains again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (HarkjeError, OSError) as error:
        report(error)
        return USER_ERROR
    except MemoryError:
        log.error("error: out of memory; give a smaller input, or use a machine with more")
        return USER_ERROR
    except KeyboardInterrupt:
        return 130


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="harkje",
        description="Speech recognition for code-switched meetings.",
        epilog="example: harkje transcribe raad.mp4 --model egs/open/exp/model -o subtitles",
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in [chosen] if chosen in COMMANDS else COMMANDS:  # the others would take a twentieth of a short run
        command = commands.add_parser(name, help=COMMANDS[name], description=COMMANDS[name])
        if name == chosen:
            importlib.import_module(f"harkje.cli.{name}").configure(command)
    return parser
