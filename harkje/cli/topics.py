"""`harkje topics`: what a corpus is about."""

import argparse
import json
from pathlib import Path

from harkje.errors import HarkjeError

COUNTS = (4, 6, 8, 10, 12, 16, 20, 24)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje topics corpus.tsv -o shares.tsv"
    add = parser.add_argument
    add("texts", type=Path, nargs="+", metavar="CORPUS", help="a table with a column `text`, a document or a folder")
    add("--topics", type=int, nargs="+", default=COUNTS, metavar="N", help="numbers to try (default: 4 to 24)")
    add("--words", type=int, default=10, metavar="N", help="to show of each topic (default: %(default)s)")
    add("--stop-words", type=Path, metavar="FILE", help="words to leave out, besides the commonest")
    add("--seed", type=int, default=0, metavar="N", help="of the random start (default: %(default)s)")
    add("--json", action="store_true", help="print JSON instead of tables")
    add("-o", "--output", type=Path, metavar="TSV", help="gets the share of each topic in each meeting")
    parser.set_defaults(run=_topics)


def _topics(arguments: argparse.Namespace) -> None:
    from harkje.files import read_text, refuse_overwriting
    from harkje.research.topics import Passages, fit_each, most_coherent, texts_in
    from harkje.scoring.markdown import Cell, Table, as_markdown
    from harkje.tables import write_table
    from harkje.text.normalise import telling_words

    if arguments.words < 1 or arguments.seed < 0:
        raise HarkjeError("--words must be 1 or more, and --seed 0 or more")
    if output := arguments.output:
        refuse_overwriting(output, filter(None, [*arguments.texts, arguments.stop_words]))
        if output.suffix.lower() != ".tsv" or output.is_dir():
            raise HarkjeError("the shares are written as TSV; name a file that ends in .tsv", output)
    stop_words = telling_words(read_text(arguments.stop_words).replace(",", " ")) if arguments.stop_words else []
    models = fit_each(Passages.of(texts_in(arguments.texts), stop_words), arguments.topics, arguments.seed)
    best = most_coherent(models)
    tried = {len(model.coherences): round(model.coherence, 4) for model in models}
    topics = list(zip(best.shares, best.coherences, best.words(arguments.words), strict=True))
    if arguments.json:
        listed = [
            {"share": round(share, 4), "coherence": round(npmi, 4), "words": words} for share, npmi, words in topics
        ]
        print(json.dumps({"coherence": tried, "topics": listed}, ensure_ascii=False))
    else:
        scores: list[Cell] = ["Coherence", *(f"{npmi:.3f}" for npmi in tried.values())]
        rows: list[list[Cell]] = [
            [number, " ".join(words), f"{share:.0%}", npmi] for number, (share, npmi, words) in enumerate(topics, 1)
        ]
        choice = Table("", ["Topics", *map(str, tried)], [scores])
        print(as_markdown([choice, Table("", ["Topic", "Words", "Share", "Coherence"], rows, labels=2)]), end="")
    if output:
        shares = [
            {"meeting": meeting} | {f"topic_{number}": f"{share:.4f}" for number, share in enumerate(own, 1)}
            for meeting, own in best.by_meeting().items()
        ]
        write_table(output, shares)
