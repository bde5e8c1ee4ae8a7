"""`harkje subtitles`: check subtitle files, and render saved transcripts as `harkje transcribe` does."""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from harkje.cli import USER_ERROR, add_command, report
from harkje.errors import HarkjeError
from harkje.files import nearest_existing, refuse_unwritable
from harkje.subtitles.profiles import DEFAULT_PROFILE, PROFILES
from harkje.transcript import Transcript

BREACH = 1


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje subtitles check raad.srt --profile netflix"
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    summary = "list where subtitles break a profile's norms; the exit status is 1 if they do"
    check = add_command(commands, "check", summary, "harkje subtitles check raad.srt --profile bbc")
    check.add_argument("files", type=Path, nargs="+", metavar="FILE", help=".srt, .vtt or .ttml files")
    _add_profile(check)
    check.set_defaults(run=_check)

    summary = "write a saved transcript in other formats, without decoding"
    render = add_command(
        commands, "render", summary, "harkje subtitles render raad.json -o subtitles --format vtt,docx"
    )
    render.add_argument("transcripts", type=Path, nargs="+", metavar="FILE", help=".json or .ctm files")
    render.add_argument(
        "--model", type=Path, metavar="DIR", help="restore capitals and punctuation anew with this model"
    )
    render.add_argument("--speakers", type=Path, metavar="TIMELINE", help="take the speakers from RTTM or a table")
    add_output_options(render, "srt", has_speakers=True)
    render.set_defaults(run=_render)


def add_output_options(parser: argparse.ArgumentParser, formats: str, has_speakers: bool = False) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, default=Path(), metavar="DIR", help="gets <stem>.<format> (default: here)")
    add("--format", type=_formats, default=formats, help="any of txt,docx,json,ctm,srt,vtt,ttml (default: %(default)s)")
    _add_profile(parser)
    add("--verbatim", action="store_true", help="show the words as spoken: no capitals, punctuation or digits")
    parser.set_defaults(show_speakers=False)
    if has_speakers:
        add("--show-speakers", action="store_true", help="in subtitles, start each turn with the speaker's name")
    add("--translate", type=language_code, metavar="LANG", help="also write <stem>.LANG.<format> in this language")
    add("--translation-model", metavar="DIR|HUB_ID", help="the Hugging Face model for --translate")


def _add_profile(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile",
        type=str.lower,
        choices=PROFILES,
        default=DEFAULT_PROFILE,
        help="subtitle norms (default: %(default)s)",
    )


def _formats(text: str) -> list[str]:
    from harkje.subtitles.formats import FORMATS

    names = [name.strip().lower() for name in text.split(",")]
    if unknown := [name for name in names if name not in FORMATS]:
        raise argparse.ArgumentTypeError(f"'{unknown[0]}' is no format; choose from {', '.join(FORMATS)}")
    return list(dict.fromkeys(names))


def language_code(text: str) -> str:
    if not re.fullmatch("[a-zA-Z]{2,8}", text):
        raise argparse.ArgumentTypeError(f"'{text}' is no language code; write one such as fy, nl or en")
    return text.lower()


def files_in(options: Mapping[str, Any]) -> list[Path]:
    """The files and folders that these options name."""
    papers = [paper[1] if isinstance(paper, tuple) else paper for paper in options.get("context") or ()]
    return [value for value in options.values() if isinstance(value, Path)] + papers


class Publisher:
    """Writes the files that the output options ask for. What would stop that is refused before the work starts."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        if bool(arguments.translate) != bool(arguments.translation_model):
            raise HarkjeError("--translate and --translation-model go together; give both, or neither")
        nearest = nearest_existing(arguments.output)
        if not nearest.is_dir():
            raise HarkjeError("this is a file; give -o a folder", nearest)
        refuse_unwritable(arguments.output)
        if arguments.translate:
            from harkje.subtitles.translator import Translator

            self._translator = Translator(arguments.translation_model, arguments.translate)

    def targets(self, source: Path) -> list[Path]:
        """The files in the spoken language, then the translated ones."""
        language, formats = self._arguments.translate, self._arguments.format
        stems = [source.stem, *([f"{source.stem}.{language}"] if language else [])]
        return [self._arguments.output / f"{stem}.{kind}" for stem in stems for kind in formats]

    def distinct(self, sources: Iterable[Path]) -> list[Path]:
        """Each source once, if no two would write the same file and no input would be overwritten."""
        unique = {source.resolve(): source for source in sources}
        inputs = {*unique, *(path.resolve() for path in files_in(vars(self._arguments)))}
        writers: dict[Path, Path] = {}
        for source in unique.values():
            for target in self.targets(source):
                if target.is_dir():
                    raise HarkjeError("this folder is in the way of an output; name another folder with -o", target)
                if target.resolve() in inputs:
                    raise HarkjeError("this input would be overwritten; name another folder with -o", target)
                if (other := writers.setdefault(target, source)) != source:
                    remedy = "rename one, or give each its own -o"
                    raise HarkjeError(f"this and {other} would write the same files; {remedy}", source)
        return list(unique.values())

    def write(self, source: Path, transcript: Transcript) -> None:
        from harkje.subtitles.formats import CUE_FORMATS, write_transcript
        from harkje.subtitles.words import with_speakers_shown

        arguments, targets = self._arguments, iter(self.targets(source))
        for version in self._versions(transcript):
            for kind in arguments.format:
                shown = version.verbatim() if arguments.verbatim and kind != "json" else version
                if arguments.show_speakers and kind in CUE_FORMATS:
                    shown = with_speakers_shown(shown)
                write_transcript(shown, target := next(targets), PROFILES[arguments.profile])
                print(target, flush=True)

    def _versions(self, transcript: Transcript) -> Iterator[Transcript]:
        """The original first, so that it is safe if translating fails."""
        yield transcript
        if self._arguments.translate:
            from harkje.subtitles.translation import translated

            yield translated(transcript, self._translator, self._arguments.translate)


def _render(arguments: argparse.Namespace) -> int:
    from harkje.model_folder import verify
    from harkje.readable.restorer import Restorer
    from harkje.speakers.labels import with_speakers
    from harkje.speakers.timeline import read_timeline
    from harkje.subtitles.formats import read_transcript

    publisher, restorer, status = Publisher(arguments), Restorer(), 0
    if arguments.model:
        verify(arguments.model)
        restorer = Restorer.load(arguments.model / "readable")
    for path in publisher.distinct(arguments.transcripts):
        try:
            transcript = read_transcript(path)
            if arguments.speakers:
                transcript = with_speakers(transcript, read_timeline(arguments.speakers, path))
        except (HarkjeError, OSError) as error:
            report(error)
            status = USER_ERROR
            continue
        publisher.write(path, restorer(transcript.verbatim() if arguments.model else transcript))
    return status


def _check(arguments: argparse.Namespace) -> int:
    from harkje.subtitles.check import breaches, read_cues

    status = 0
    for path in arguments.files:
        try:
            cues = read_cues(path)
        except (HarkjeError, OSError) as error:
            report(error)
            status = USER_ERROR
            continue
        found = breaches(cues, PROFILES[arguments.profile])
        for breach in found:
            print(f"{path}:{breach.line}: {breach.kind}: {breach.detail}")
        kinds = ", ".join(f"{kind} {count}" for kind, count in Counter(breach.kind for breach in found).most_common())
        verdict = f"breaches: {kinds}" if found else "no breach"
        print(f"{path}: {len(cues)} {'cue' if len(cues) == 1 else 'cues'}; {verdict}")
        if found:
            status = max(status, BREACH)
    return status
