"""`harkje live`: captions for a stream, a pipe or a file that is still being written."""

import argparse
import json
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from harkje.cli.subtitles import Publisher, add_output_options
from harkje.errors import HarkjeError
from harkje.transcript import Transcript, Word

if TYPE_CHECKING:
    from harkje.live.listener import Listener

_FIELDS = ("text", "start", "end", "language", "confidence")
SOURCE_HELP = "a stream's address, a growing file, a pipe, or - for standard input"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: arecord -f S16_LE -r 16000 | harkje live - --model egs/open/exp/model -o transcripts"
    parser.add_argument("source", metavar="SOURCE", help=SOURCE_HELP)
    add_live_options(parser)
    add_output_options(parser, "txt,json,srt")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each final word, not text")
    parser.set_defaults(run=_live)


def add_live_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", required=True, metavar="DIR|HUB_ID", help="a recipe's model, or a Hugging Face model")
    add("--terms", type=Path, metavar="FILE", help="names and terms to listen for: text, CSV or XLSX")
    add("--precision", choices=("auto", "bf16", "int8", "fp32"), default="auto", help="of a pretrained network")
    add("--quick", action="store_true", help="captions come sooner from a Whisper encoder, with more errors")
    add("--raw", type=int, metavar="RATE", help="the source is bare 16-bit mono samples at this rate")
    add("--wait", type=positive, default=10, metavar="SECONDS", help="for a file or a stream to go on (default: 10)")


def positive(text: str) -> float:
    if not 0 < (number := float(text)) < 1e6:
        raise argparse.ArgumentTypeError(f"{text} is out of range; give a number above 0")
    return number


def _live(arguments: argparse.Namespace) -> None:
    from harkje.live.listener import Listener, warm_up
    from harkje.live.sources import Source
    from harkje.recognizer import Recognizer

    publisher, source = Publisher(arguments), Source(arguments.source, arguments.wait, arguments.raw)
    recognizer = Recognizer(arguments.model, terms=arguments.terms, fast=True, precision=arguments.precision)
    listener = Listener(recognizer.system, arguments.quick)
    warm_up(listener.system, arguments.quick)
    arguments.output.mkdir(parents=True, exist_ok=True)
    session = _Session(listener, publisher, arguments)
    with _stopped_by_signals() as stop:
        try:
            for samples in source.follow(stop):
                session.show(listener.feed(samples))
        finally:  # also when the source breaks, or nobody reads the captions any more
            if listener.seconds:
                session.close()
    if not (listener.seconds or stop.is_set()):
        raise HarkjeError("this gave no sound; check that it is sending", source.name)


class _Session:
    """Prints final words, and keeps them in a CTM file until the transcript is written, in case of a crash."""

    def __init__(self, listener: "Listener", publisher: Publisher, arguments: argparse.Namespace) -> None:
        from harkje.live.captions import Captioner

        self._listener, self._publisher, self._as_json = listener, publisher, arguments.json
        self._captioner = Captioner(listener.system.restorer)
        self._words: list[Word] = []
        stem = Path(arguments.source).stem if Path(arguments.source).is_file() else "live"
        for number in count(1):  # what was said earlier cannot be heard again, so it is never overwritten
            self._name = Path(f"{stem}-{number}.live" if number > 1 else f"{stem}.live")
            self._journal = arguments.output / self._name.with_suffix(".unfinished.ctm")
            if not any(path.exists() for path in (self._journal, *publisher.targets(self._name))):
                break

    def show(self, final: list[Word]) -> None:
        from harkje.subtitles.stored import as_ctm

        if final:
            self._words += final
            with self._journal.open("a", encoding="utf-8") as file:
                file.write(as_ctm(Transcript(tuple(final), 0), self._name.stem))
        if self._as_json:
            text = "".join(json.dumps({name: getattr(word, name) for name in _FIELDS}) + "\n" for word in final)
        else:
            pieces = self._captioner.add(final, self._listener.pending, not self._listener.hears_speech)
            text = "".join(piece.text for piece in pieces)
        print(text, end="", flush=True)

    def close(self) -> None:
        try:
            self.show(self._listener.finish())
            print(end="" if self._as_json else "\n", flush=True)
        finally:
            transcript = Transcript(tuple(self._words), self._listener.seconds)
            with redirect_stdout(sys.stderr):
                self._publisher.write(self._name, self._listener.system.restorer(transcript))
            self._journal.unlink(missing_ok=True)


@contextmanager
def _stopped_by_signals() -> Iterator[Event]:
    stop = Event()
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
