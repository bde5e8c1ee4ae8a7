"""`harkje corpus`: a folder of meetings as one table."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.cli import USER_ERROR, log, report
from harkje.cli.transcribe import add_recognizer_options, open_recognizer, origin_of
from harkje.errors import HarkjeError
from harkje.files import refuse_overwriting

if TYPE_CHECKING:
    from harkje.research.linking import Link


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje corpus meetings --model egs/open/exp/model -o corpus.tsv"
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="recordings and documents, with dates in their names")
    add("-o", "--output", type=Path, required=True, metavar="TABLE", help="a .tsv, .jsonl or .parquet file")
    add("--links-only", action="store_true", help="write which documents go with which recording to TABLE, and stop")
    add("--links", type=Path, metavar="TABLE", help="such a table, edited, in place of linking by date")
    add("--no-speakers", action="store_true", help="do not tell the speakers apart")
    add_recognizer_options(parser, needs_model=False)
    parser.set_defaults(run=_corpus)


def _corpus(arguments: argparse.Namespace) -> int:
    from harkje.research.linking import documents_of, link, read_links
    from harkje.research.table import Row, write_corpus
    from harkje.tables import write_table

    _check(arguments)
    folder, output, kept = arguments.folder, arguments.output, arguments.output.with_suffix(".meetings")
    links = read_links(arguments.links, folder) if arguments.links else link(folder)
    listed = output if arguments.links_only else kept / "links.tsv"
    if not arguments.links or arguments.links.resolve() != listed.resolve():
        write_table(listed, [each.row() for each in links])
    _show(links, listed)
    if arguments.links_only:
        return 0

    from harkje.research.corpus import Transcriber

    # The speakers are asked for with each meeting, as it may have a timeline.
    transcriber = Transcriber(open_recognizer(arguments), folder, kept, origin_of(arguments), not arguments.no_speakers)
    rows: list[Row] = []
    status = 0
    for recording, documents in documents_of(links).items():
        try:
            rows += transcriber.rows(recording, documents)
        except (HarkjeError, OSError) as error:
            report(error)
            status = USER_ERROR
    if not rows:
        raise HarkjeError("no recording gave any words, so there is no table to write", folder)
    write_corpus(output, rows)
    print(f"{output}: {len(rows):,} rows of {len({row.meeting for row in rows})} meetings")
    return status


def _check(arguments: argparse.Namespace) -> None:
    from harkje.research.table import check_format

    output = arguments.output
    if not (arguments.model or arguments.links_only):
        raise HarkjeError("name a model with --model, or ask for --links-only")
    refuse_overwriting(output, filter(None, [arguments.links, arguments.terms]))
    if arguments.links_only and output.suffix.lower() != ".tsv":
        raise HarkjeError("the links are written as TSV; name a file that ends in .tsv", output)
    check_format(output)


def _show(links: "list[Link]", listed: Path) -> None:
    for each in links:
        if each.status != "sure":
            files = " with ".join(str(path) for path in (each.recording, each.document) if path)
            log.warning("%s: %s: %s", each.status, files, each.reason)
    counts = Counter(each.status for each in links)
    print(f"{listed}: {counts['sure']} sure links, {counts['doubtful']} doubtful, {counts['alone']} files alone")
