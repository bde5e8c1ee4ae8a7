"""`harkje harvest`: training data from recordings and loose transcripts."""

import argparse
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.cli import USER_ERROR, report
from harkje.cli.subtitles import language_code
from harkje.errors import HarkjeError

if TYPE_CHECKING:
    from harkje.harvest.interpreting import Interpreting
    from harkje.harvest.meetings import Meeting

_OPTIONS = ("language", "text_weight", "min_confidence")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje harvest ried.mp4 notulen.pdf --model egs/open/exp/model -o harvest"
    add = parser.add_argument
    add("media", type=Path, metavar="MEDIA", help="a recording; or a folder of them, with texts of the same names")
    add("text", type=Path, nargs="*", metavar="TEXT", help="its minutes or subtitles, which need not be verbatim")
    add_model_options(parser, "a recipe's model, or a Hugging Face CTC or Whisper model")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="gets train.jsonl; later runs add to it")
    add("--text-weight", type=float, metavar="W", help="the share of TEXT in the language model (default: 0.5)")
    add("--min-confidence", type=float, metavar="P", help="the mean to ask (default: the recording's, 0.6 to 0.9)")
    add("--general", type=Path, action="append", default=[], metavar="DOCUMENT", help="text for all meetings")
    add("--channel", type=_channel, metavar="N", help="the channel of the floor, from 0 (default: all, mixed)")
    add = parser.add_argument_group("other languages, which are translated into --language").add_argument
    add_several = partial(add, type=_with_language, action="append", default=[])
    add_several("--interpreter", metavar="LANG=MEDIA|N", help="an interpreter's recording, or channel of MEDIA")
    add_several("--translated", metavar="LANG=DOCUMENT", help="the minutes in another language")
    add("--interpreter-model", metavar="DIR|HUB_ID", help="transcribes the interpreters; Whisper knows many languages")
    add("--translation-model", metavar="DIR|HUB_ID", help="a Hugging Face translation model")
    parser.set_defaults(run=_harvest)


def add_model_options(parser: argparse.ArgumentParser, kinds: str) -> None:
    add = parser.add_argument
    add("--model", required=True, metavar="DIR|HUB_ID", help=kinds)
    add("--lm", type=Path, metavar="ARPA|DIR", help="a language model, in place of the model's own")
    add("--weights", type=Path, metavar="JSON", help="decoding weights that `harkje tune` wrote")
    add("--language", type=language_code, metavar="LANG", help="of the speech, if there is one")


def _channel(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is no channel; count them from 0")
    return int(text)


def _with_language(text: str) -> tuple[str, str]:
    language, _, source = text.partition("=")
    if not source:
        raise argparse.ArgumentTypeError(f"'{text}' has no language; write it as en={text}")
    return language_code(language), source


def _harvest(arguments: argparse.Namespace) -> int:
    from harkje.harvest.folder import claim, gather, report_lines
    from harkje.harvest.harvester import Harvester
    from harkje.harvest.settings import Options
    from harkje.harvest.teacher import open_teacher
    from harkje.model_names import model_version
    from harkje.resume import signature
    from harkje.settings import check
    from harkje.share import pack_folders

    options = check(Options, {name: value for name in _OPTIONS if (value := getattr(arguments, name)) is not None})
    meetings = _meetings(arguments)
    claim(arguments.output)
    interpreting = _interpreting(arguments)
    has_text = bool(arguments.general or interpreting) or all(meeting.texts for meeting in meetings)
    teacher = open_teacher(arguments.model, options.language, arguments.lm, arguments.weights, has_text)
    harvester = Harvester(teacher, options, interpreting)
    if arguments.general:
        harvester = harvester.with_general_text(arguments.general)

    models = filter(None, (arguments.model, arguments.interpreter_model, arguments.translation_model))
    files = filter(None, (arguments.lm, arguments.weights, *arguments.general, *pack_folders()))
    origin = ascii([options, *map(model_version, models), *map(signature, files)])
    errors = gather(meetings, harvester.harvest, origin, arguments.output)
    for error in errors:
        report(error)
    for line in report_lines(arguments.output):
        print(line)
    return USER_ERROR if errors else 0


def _meetings(arguments: argparse.Namespace) -> "list[Meeting]":
    from dataclasses import replace

    from harkje.corpora.readers.layout import MEDIA_SUFFIXES
    from harkje.harvest.meetings import Meeting, find_meetings

    heard = tuple((code, int(name) if name.isdecimal() else Path(name)) for code, name in arguments.interpreter)
    translated = tuple((code, Path(name)) for code, name in arguments.translated)
    meeting = Meeting(arguments.media, tuple(arguments.text), arguments.channel, heard, translated)
    for path in meeting.files:
        path.stat()  # so that a missing file is named before any model loads
    if recordings := [path for path in meeting.texts if path.suffix.lower() in MEDIA_SUFFIXES]:
        remedy = "name one recording and then its text, or a folder of recordings"
        raise HarkjeError(f"this is a recording, in the place of a text; {remedy}", recordings[0])
    if meeting.channel is None and any(isinstance(source, int) for _, source in heard):
        raise HarkjeError("the interpreter's channel would be mixed with the floor; name the floor's with --channel")
    if not meeting.media.is_dir():
        return [meeting]
    if meeting.files[1:]:
        raise HarkjeError("in a folder, each recording has its own text beside it; or use --general", meeting.media)
    if not (found := find_meetings([meeting.media])):
        raise HarkjeError("this folder holds no audio or video file; check its name", meeting.media)
    return [replace(meeting, media=each.media, texts=each.texts) for each in found]


def _interpreting(arguments: argparse.Namespace) -> "Interpreting | None":
    from harkje.harvest.interpreting import Interpreting
    from harkje.recognizer import Recognizer
    from harkje.subtitles.translator import Translator

    if bool(arguments.interpreter) != bool(arguments.interpreter_model):
        raise HarkjeError("--interpreter and --interpreter-model go together; give both, or neither")
    if not (arguments.interpreter or arguments.translated):
        return None
    if not (arguments.language and arguments.translation_model):
        raise HarkjeError("other languages have to be translated; give --language and --translation-model")
    translator = Translator(arguments.translation_model, arguments.language)
    recognizer_for = cache(lambda language: Recognizer(arguments.interpreter_model, language=language))
    return Interpreting(arguments.language, translator, recognizer_for)
