"""`harkje combine`: one transcript from those of several systems."""

import argparse
from pathlib import Path

from harkje.cli import log
from harkje.errors import HarkjeError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje combine letters/ried.json phones/ried.json kaldi/ried.ctm -o ried.srt"
    parser.add_argument(
        "transcripts", type=Path, nargs="+", metavar="FILE", help=".json or .ctm files of one recording, the best first"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT", help="a transcript or subtitle file, by its ending"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from harkje.decoder.combination import combine_transcripts
    from harkje.subtitles.formats import read_transcript, write_transcript

    if len(arguments.transcripts) < 2:
        raise HarkjeError("there is nothing to combine it with; name two transcripts or more", arguments.transcripts[0])
    transcripts = [read_transcript(path).verbatim() for path in arguments.transcripts]
    if arguments.output.exists() and any(map(arguments.output.samefile, arguments.transcripts)):
        raise HarkjeError("this is one of the inputs, which would be lost; name another output", arguments.output)
    for path, transcript in zip(arguments.transcripts, transcripts, strict=True):
        if not transcript.words:
            log.warning("warning: %s has no words, and so votes against every word of the others", path)
    write_transcript(combine_transcripts(transcripts), arguments.output)
