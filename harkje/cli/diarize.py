"""`harkje diarize`: who speaks when."""

import argparse
from pathlib import Path

from harkje.cli import log
from harkje.errors import HarkjeError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje diarize raad.mp4 -o raad.rttm"
    parser.add_argument("media", type=Path, metavar="MEDIA", help="an audio or video file")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="RTTM", help="the file to write (default: standard output)"
    )
    parser.add_argument("--count", type=int, metavar="N", help="the number of speakers (default: found)")
    parser.add_argument(
        "--embedder",
        default="resemblyzer",
        metavar="DIR|HUB_ID",
        help="a folder that stage 2 trained, or a Hugging Face x-vector model (default: %(default)s, downloaded once)",
    )
    parser.set_defaults(run=_diarize)


def _diarize(arguments: argparse.Namespace) -> None:
    from harkje.audio.media import probe
    from harkje.files import write_text
    from harkje.speakers.diarizer import Diarizer
    from harkje.speakers.timeline import as_rttm

    media, output = arguments.media, arguments.output
    probe(media)  # a wrong name fails before any download
    if output and output.exists() and (output.is_dir() or output.samefile(media)):
        raise HarkjeError("this is a folder or the recording itself; name an RTTM file to write", output)
    turns = Diarizer(arguments.embedder, arguments.count).diarize(media)
    if output:
        write_text(output, as_rttm(turns, media))
    else:
        print(as_rttm(turns, media), end="")
    log.info("speakers: %d, turns: %d", len({turn.speaker for turn in turns}), len(turns))
