"""`harkje score`: the word error rate of one Kaldi text file against another."""

import argparse
import json
from pathlib import Path

from harkje.errors import HarkjeError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje score exp/text/transcripts/test.txt exp/decode/test.txt"
    parser.add_argument("reference", type=Path, metavar="REF", help="what was said: an id and its words on each line")
    parser.add_argument("hypothesis", type=Path, metavar="HYP", help="what was recognised, under the same ids")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from harkje.scoring import report
    from harkje.scoring.score import evident_tags, score
    from harkje.share import pack_languages
    from harkje.tables import read_keyed

    references, hypotheses = read_keyed(arguments.reference), read_keyed(arguments.hypothesis)
    if not references:
        raise HarkjeError("there are no references; write an id and its words on each line", arguments.reference)
    if hypotheses and references.keys().isdisjoint(hypotheses):
        raise HarkjeError(
            f"no id here is in {arguments.reference}; start each line with the utterance's id, then a space",
            arguments.hypothesis,
        )
    languages = pack_languages() | evident_tags(references.values()) | evident_tags(hypotheses.values())
    scores = score(references, hypotheses, languages)
    report.warn_of_unpaired(scores)
    if arguments.json:
        print(json.dumps(report.as_dict(scores), ensure_ascii=False, indent=1))
    else:
        print(report.as_table(scores), end="")
