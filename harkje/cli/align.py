"""`harkje align`: word times for a known text."""

import argparse
import logging
from pathlib import Path

from harkje.cli.harvest import add_model_options
from harkje.cli.subtitles import Publisher, add_output_options
from harkje.errors import HarkjeError

log = logging.getLogger("harkje")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje align taspraak.mp4 taspraak.docx --model egs/open/exp/model --format json,srt"
    parser.add_argument("media", type=Path, metavar="MEDIA", help="an audio or video file")
    parser.add_argument("text", type=Path, metavar="TEXT", help="a document with what is said, in that order")
    add_model_options(parser, "a recipe's model, or a Hugging Face CTC model")
    add_output_options(parser, "json")
    parser.set_defaults(run=_align)


def _align(arguments: argparse.Namespace) -> None:
    from harkje.adaptation.papers import Paper
    from harkje.audio.media import probe
    from harkje.harvest.alignment import align
    from harkje.harvest.teacher import CtcTeacher
    from harkje.transcript import Transcript

    media, text, publisher = arguments.media, arguments.text, Publisher(arguments)
    paper, duration = Paper.read(text, arguments.language or ""), probe(media).duration
    if not any(map(str.isalnum, "".join(paper.sentences))):
        raise HarkjeError("there are no words here; name a document with what is said", text)
    if any(target.exists() and target.samefile(text) for target in publisher.targets(media)):
        raise HarkjeError("this input would be overwritten; name another folder with -o", text)
    teacher = CtcTeacher.open(arguments.model, arguments.lm, arguments.weights, fast=True)
    words = align(teacher, teacher.listen(media), paper, duration)
    if lost := [word.text for word in words if not word.confidence]:
        if len(lost) == len(words):
            raise HarkjeError(f"no word of this text was heard in {media}; check both, and the model's language", text)
        log.warning("warning: %d of %d words were not heard, such as '%s'", len(lost), len(words), lost[0])
    publisher.write(media, Transcript(tuple(words), duration))
