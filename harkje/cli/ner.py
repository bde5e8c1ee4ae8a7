"""`harkje ner`: rate subtitles by the NER model."""

import argparse
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.cli import add_command
from harkje.cli.score_inputs import Inputs, add_inputs
from harkje.errors import HarkjeError

if TYPE_CHECKING:
    from harkje.scoring.ner.sheets import Sheet

log = logging.getLogger("harkje")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje ner propose said.srt shown.srt -o errors.xlsx"
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    propose = add_command(
        commands,
        "propose",
        "list the errors for a person to judge",
        "harkje ner propose said.srt shown.srt -o errors.xlsx",
    )
    add_inputs(propose)
    propose.add_argument("-o", "--output", type=Path, required=True, metavar="SHEET", help="a new .xlsx or .tsv file")
    score = add_command(commands, "score", "compute NER1 and NER2 from sheets", "harkje ner score errors.xlsx")
    agree = add_command(commands, "agree", "compare people's copies of one sheet", "harkje ner agree a.xlsx b.xlsx")
    for command in score, agree:
        command.add_argument("sheets", type=Path, nargs="+", metavar="SHEET")
    for command, run in (propose, _propose), (score, _score), (agree, _agree):
        command.add_argument("--json", action="store_true", help="print JSON in place of tables")
        command.set_defaults(run=run)


def _propose(arguments: argparse.Namespace) -> None:
    from harkje.scoring.alignment import align
    from harkje.scoring.ner.sheets import sheet_of, sheet_rows
    from harkje.scoring.ner.workbook import write_workbook
    from harkje.scoring.terms import TermList
    from harkje.tables import write_table

    output: Path = arguments.output
    write = {".xlsx": write_workbook, ".tsv": write_table}.get(output.suffix.lower())
    if write is None:
        raise HarkjeError("the name tells no format; end it with .xlsx or .tsv", output)
    if output.exists():
        raise HarkjeError("this exists, and may hold someone's corrections; remove it, or name another", output)
    inputs = Inputs(arguments)
    references = inputs.references
    alignments = align(references.texts, inputs.hypotheses, inputs.languages)
    rows = sheet_rows(alignments, references.places, TermList(inputs.terms or ()), references.path.stem)
    write(output, rows)
    log.info("In %s, correct each row's class and severity, and put an x under 'checked'.", output)
    _print_accuracy([sheet_of(enumerate(rows, 2), output)], arguments.json)


def _score(arguments: argparse.Namespace) -> None:
    from harkje.scoring.ner.sheets import read_sheet

    _print_accuracy([read_sheet(path) for path in arguments.sheets], arguments.json)


def _print_accuracy(sheets: list["Sheet"], as_json: bool) -> None:
    from harkje.scoring.markdown import as_markdown
    from harkje.scoring.ner.accuracy import accuracy, accuracy_tables

    figures = accuracy(sheets)
    print(_as_json(figures) if as_json else as_markdown(accuracy_tables(figures)).rstrip())


def _agree(arguments: argparse.Namespace) -> None:
    from harkje.scoring.markdown import as_markdown
    from harkje.scoring.ner.agreement import agreement, agreement_table
    from harkje.scoring.ner.sheets import read_sheet

    if len(arguments.sheets) < 2:
        raise HarkjeError("agreement takes the sheets of two people or more; name another")
    figures = agreement([read_sheet(path) for path in arguments.sheets])
    print(_as_json(figures) if arguments.json else as_markdown([agreement_table(figures)]).rstrip())


def _as_json(figures: dict) -> str:
    return json.dumps(figures, ensure_ascii=False, indent=1)
