"""`harkje transcribe`: recordings to transcripts and subtitles."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harkje import __version__
from harkje.cli import USER_ERROR, report
from harkje.cli.adapt import document
from harkje.cli.subtitles import Publisher, add_output_options, files_in, language_code
from harkje.errors import HarkjeError
from harkje.files import refuse_unwritable
from harkje.model_names import model_version
from harkje.resume import RECORDS, Outputs, signature
from harkje.share import pack_folders

if TYPE_CHECKING:
    from harkje.recognizer import Recognizer

TIMELINES = (".rttm", ".csv", ".tsv", ".txt", ".xlsx")
_FOR_RECOGNIZER = (
    "context", "two_pass", "lm", "terms", "search", "precision", "fast", "speakers", "speaker_count", "language",
    "weights",
)  # fmt: skip
_NO_BEARING = {"media", "output", "format", "force", "run", "folder", "links"}  # on what a file holds
log = logging.getLogger("harkje")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje transcribe raad.mp4 --model egs/open/exp/model -o subtitles --format srt,txt"
    add = parser.add_argument
    add("media", type=Path, nargs="*", action="extend", default=[], metavar="MEDIA", help="audio or video files")
    add_output_options(parser, "txt,json,srt", has_speakers=True)
    add("--force", action="store_true", help="also do the recordings that an earlier run finished")
    add(
        "--speakers",
        type=Path,
        nargs="?",
        action=_Speakers,
        metavar="TIMELINE",
        help=f"tell the speakers apart, or take them from a timeline ({', '.join(TIMELINES)})",
    )
    add(
        "--context",
        type=document,
        nargs="+",
        action="extend",
        metavar="DOCUMENT",
        help="the meeting's papers, or folders of them, to adapt the model to; name the recordings first",
    )
    add_recognizer_options(parser)
    parser.set_defaults(run=_transcribe)


def add_recognizer_options(parser: argparse.ArgumentParser, needs_model: bool = True) -> None:
    add = parser.add_argument
    add("--model", required=needs_model, metavar="DIR|HUB_ID", help="ours, or a Hugging Face CTC or Whisper model")
    add("--two-pass", action="store_true", default=None, help="adapt to a first transcript, and decode again")
    add("--speaker-count", type=int, metavar="N", help="the number of speakers, if it is known")
    add("--language", type=language_code, metavar="LANG", help="of the speech, for a Hugging Face model")
    add("--terms", type=Path, metavar="FILE", help="names and terms to listen for: text, CSV or XLSX")
    add("--lm", type=Path, metavar="ARPA|DIR", help="a language model, in place of the model's own")
    add("--weights", type=Path, metavar="JSON", help="decoding weights that `harkje tune` wrote")
    add("--search", choices=("greedy", "beam", "lm"), help="greedy, a beam, or one with the language model (default)")
    add("--fast", action="store_true", default=None, help="skip the rescoring pass")
    add("--precision", choices=("auto", "bf16", "int8", "fp32"), default="auto", help="of a pretrained network")


def open_recognizer(arguments: argparse.Namespace) -> "Recognizer":
    from harkje.recognizer import Recognizer

    given = {name: value for name in _FOR_RECOGNIZER if (value := getattr(arguments, name, None)) is not None}
    return Recognizer(arguments.model, **given)


class _Speakers(argparse.Action):
    """In `--speakers raad.mp4` the file is a recording, not a timeline."""

    def __call__(self, parser: Any, namespace: argparse.Namespace, path: Any, option: str | None = None) -> None:
        is_timeline = path is not None and path.suffix.lower() in TIMELINES
        namespace.speakers = path if is_timeline else True
        if path is not None and not is_timeline:
            namespace.media = [*namespace.media, path]


def _transcribe(arguments: argparse.Namespace) -> int:
    if not arguments.media:
        raise HarkjeError("there is nothing to transcribe; name an audio or video file, before any --context")
    if arguments.show_speakers and not (arguments.speakers or arguments.speaker_count):
        raise HarkjeError("--show-speakers needs speakers to show; add --speakers")
    publisher = Publisher(arguments)
    refuse_unwritable(arguments.output / RECORDS)
    media = publisher.distinct(arguments.media)
    settings, left = origin_of(arguments), {}
    for path in media:
        outputs = Outputs(publisher.targets(path), settings + signature(path))
        if outputs.are_done() and not arguments.force:
            log.info("%s: done already; --force does it again", path)
            print(*outputs.targets, sep="\n", flush=True)
        else:
            left[path] = outputs
    status, results = 0, open_recognizer(arguments).transcribe_all(left) if left else ()
    for (path, outputs), result in zip(left.items(), results, strict=True):
        if isinstance(result, HarkjeError | OSError):
            report(result)
            status = USER_ERROR
        else:
            with outputs.writing():
                publisher.write(path, result)
    return status


def origin_of(arguments: argparse.Namespace) -> str:
    """All that the files depend on, the recording aside. An option counts unless it is known not to."""
    options = {name: value for name, value in vars(arguments).items() if name not in _NO_BEARING}
    files = files_in(options) + pack_folders()
    models = filter(None, (arguments.model, options.get("translation_model")))
    return ascii([__version__, sorted(options.items()), *map(signature, files), *map(model_version, models)])
