"""`harkje transcribe`: recordings to transcripts and subtitles."""

import argparse
from pathlib import Path

from harkje.cli import USER_ERROR, report
from harkje.errors import HarkjeError
from harkje.subtitles.formats import FORMATS, write_transcript


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje transcribe raad.mp4 --model egs/open/exp/model -o subtitles --format srt,txt"
    parser.add_argument("media", type=Path, nargs="+", metavar="MEDIA", help="audio or video files")
    parser.add_argument(
        "--model", required=True, metavar="DIR|HUB_ID", help="a recipe's model folder, or a Hugging Face CTC model"
    )
    parser.add_argument(
        "-o", "--output", type=Path, default=Path(), metavar="DIR", help="gets <media stem>.<format> (default: here)"
    )
    parser.add_argument(
        "--format", type=_formats, default="txt,json,srt", help=f"any of {','.join(FORMATS)} (default: %(default)s)"
    )
    parser.add_argument("--lm", type=Path, metavar="ARPA", help="a language model, in place of the model's own")
    parser.add_argument("--terms", type=Path, metavar="FILE", help="names and terms to listen for: text, CSV or XLSX")
    parser.add_argument(
        "--search",
        choices=("greedy", "beam", "lm"),
        help="greedy, a beam, or a beam with the language model (the default)",
    )
    parser.add_argument(
        "--precision", choices=("auto", "bf16", "int8", "fp32"), default="auto", help="of a pretrained network"
    )
    parser.set_defaults(run=_transcribe)


def _formats(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    if unknown := [name for name in names if name not in FORMATS]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is no format; choose from {', '.join(FORMATS)}")
    return list(dict.fromkeys(names))


def _transcribe(arguments: argparse.Namespace) -> int:
    from harkje.recognizer import Recognizer

    media = _with_distinct_stems(arguments.media)
    arguments.output.mkdir(parents=True, exist_ok=True)
    recognizer = Recognizer(
        arguments.model, lm=arguments.lm, terms=arguments.terms, search=arguments.search, precision=arguments.precision
    )
    status = 0
    for path, result in zip(media, recognizer.transcribe_all(media), strict=True):
        if isinstance(result, HarkjeError | OSError):
            report(result)
            status = USER_ERROR
            continue
        for name in arguments.format:
            write_transcript(result, target := arguments.output / f"{path.stem}.{name}")
            print(target, flush=True)
    return status


def _with_distinct_stems(media: list[Path]) -> list[Path]:
    by_stem: dict[str, Path] = {}
    for path in media:
        other = by_stem.setdefault(path.stem, path)
        if other.resolve() != path.resolve():
            raise HarkjeError(f"this and {other} would write the same files; rename one, or give each its own -o", path)
    return list(by_stem.values())
