"""`harkje score`: count and explain the errors of a recogniser."""

import argparse
import json
from pathlib import Path

from harkje.cli.score_inputs import Inputs, add_inputs
from harkje.errors import HarkjeError
from harkje.files import refuse_unwritable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje score exp/text/transcripts/test.txt exp/decode/test.txt --details"
    add_inputs(parser)
    parser.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="also by speaker, meeting, rate, age:30,60, ..."
    )
    parser.add_argument("--details", action="store_true", help="add CER, error classes, tags and confusions")
    parser.add_argument("--against", type=Path, metavar="HYP2", help="test the difference from another system")
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write a report with plots and aligned utterances")
    parser.add_argument("--audio", type=Path, metavar="PATH", help="the recording, or their folder, for the report")
    parser.add_argument(
        "--audio-minutes", type=float, default=30, metavar="N", help="the most audio in the report (default: 30)"
    )
    parser.set_defaults(run=_score)


def _score(arguments: argparse.Namespace) -> None:
    from harkje.scoring.figures import figures_of
    from harkje.scoring.score import score

    if arguments.html:
        if arguments.html.suffix.lower() not in (".html", ".htm"):
            raise HarkjeError("the report is a web page; end its name with .html", arguments.html)
        refuse_unwritable(arguments.html)
    inputs = Inputs(arguments, arguments.against)
    columns = {}
    if arguments.by:
        from harkje.scoring.columns import group_by

        columns = group_by(arguments.by, inputs.references, inputs.languages)
    if arguments.details or arguments.terms or arguments.against or arguments.html:
        figures = _analyse(arguments, inputs, columns)
    else:
        figures = figures_of(score(inputs.references.texts, inputs.hypotheses, inputs.languages, columns))
    if arguments.json:
        print(json.dumps(figures, ensure_ascii=False, indent=1))
    else:
        from harkje.scoring.report import as_text

        print(as_text(figures), end="")


def _analyse(arguments: argparse.Namespace, inputs: Inputs, columns: dict[str, dict[str, str]]) -> dict:
    from harkje.scoring.analysis import analyse

    references = inputs.references
    analysis = analyse(references.texts, inputs.hypotheses, inputs.languages, columns, inputs.terms, inputs.against)
    if arguments.html:
        from harkje.scoring.page.clips import located
        from harkje.scoring.page.render import write_page

        paths = [path for path in (arguments.hypothesis, arguments.reference) if path]
        parts = 1 if len({path.name for path in paths}) == len(paths) else 2  # as in decode/test.txt
        title = " against ".join("/".join(path.parts[-parts:]) for path in paths)
        places = located(references, arguments.audio) if arguments.audio else references.places
        write_page(arguments.html, title, analysis, places, arguments.audio_minutes)
    return analysis.figures
