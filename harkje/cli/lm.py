"""harkje lm: train, evaluate, mix, prune and adapt n-gram language models."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.cli import add_command, log
from harkje.errors import HarkjeError
from harkje.files import refuse_overwriting

if TYPE_CHECKING:
    from harkje.lm.adapt import Adaptation
    from harkje.lm.ngram import NgramModel

TEXT = "a sentence on each line, with white space between the words; may be gzipped"
MODEL = "an ARPA file, which may be gzipped, or a binary folder"
BAR_WIDTH = 40
TOPICS = 100
METHODS_OF = {  # the options of `adapt` that only some methods have
    "weight": ("mix",),
    "rate": ("mdi", "plsa"),
    "min_count": ("mdi", "plsa"),
    "lang": ("mdi",),
    "collection": ("plsa",),
    "topics": ("plsa",),
}


def configure(parser: argparse.ArgumentParser) -> None:
    example = "harkje lm train minutes.txt --order 3 -o minutes.arpa"
    parser.epilog = f"example: {example}"
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    train = add_command(commands, "train", "estimate a modified Kneser-Ney model", example)
    train.add_argument("text", type=Path, nargs="+", help=TEXT)
    train.add_argument("--order", type=int, default=3, metavar="N", help="1 to 6; default: 3")
    train.add_argument("--vocabulary", type=Path, metavar="FILE", help="just these words; the others count as <unk>")
    train.add_argument("--cutoffs", type=int, nargs="+", default=(), metavar="N", help="0 0 1: no trigrams seen once")
    train.set_defaults(run=_train)

    ppl = add_command(commands, "ppl", "print the perplexity of a text", "harkje lm ppl minutes.arpa dev.txt")
    ppl.add_argument("model", type=Path, help=MODEL)
    ppl.add_argument("text", type=Path, nargs="+", help=TEXT)
    ppl.add_argument("--known", type=Path, metavar="MODEL", help="score only the words that this model knows too")
    ppl.add_argument("--json", action="store_true", help="print JSON, with the perplexity of all words too")
    ppl.set_defaults(run=_ppl)

    mix = add_command(commands, "mix", "interpolate models", "harkje lm mix a.arpa b.arpa --dev dev.txt -o ab.arpa")
    mix.add_argument("models", type=Path, nargs="+", metavar="MODEL", help=MODEL)
    how = mix.add_mutually_exclusive_group()
    how.add_argument("--weights", type=float, nargs="+", metavar="W", help="one for each model; default: all equal")
    how.add_argument("--dev", type=Path, metavar="TEXT", help="fit the weights to this text, by EM")
    mix.add_argument("--grid", type=int, metavar="STEPS", help="with --dev: try each multiple of 1/STEPS instead")
    mix.add_argument("--by-context", action="store_true", help="a model weighs more after words that it knows well")
    mix.set_defaults(run=_mix)

    example = "harkje lm prune big.arpa --threshold 1e-7 -o small.arpa"
    prune = add_command(commands, "prune", "drop the n-grams that matter least", example)
    prune.add_argument("model", type=Path, help=MODEL)
    how = prune.add_mutually_exclusive_group(required=True)
    how.add_argument("--threshold", type=float, default=0.0, metavar="T", help="as SRILM's -prune; try 1e-7")
    how.add_argument("--size", type=int, metavar="N", help="keep at most this many n-grams")
    prune.set_defaults(run=_prune)

    example = "harkje lm adapt minutes.arpa papers.txt -o meeting.arpa"
    adapt = add_command(commands, "adapt", "adapt a model to a document, a title or a first pass", example)
    _configure_adapt(adapt)

    example = "harkje lm convert big.arpa.gz --binary -o big"
    convert = add_command(commands, "convert", "write a model in another form", example)
    convert.add_argument("model", type=Path, help=MODEL)
    convert.set_defaults(run=_convert)

    for command in (train, mix, prune, adapt, convert):
        command.add_argument(
            "-o", "--output", type=Path, required=command is not adapt, metavar="ARPA", help="gzipped if named .gz"
        )
        command.add_argument("--binary", action="store_true", help="write a folder that opens at once, not ARPA")

    example = "harkje lm switch tagged.txt --pairs pairs.tsv --lang fy,nl"
    switch = add_command(commands, "switch", "print tagged text with generated code switches", example)
    switch.add_argument("text", type=Path, nargs="+", help=TEXT)
    switch.add_argument("--pairs", type=Path, required=True, metavar="TABLE", help="a column for each language")
    switch.add_argument("--lang", type=_codes, required=True, help="the languages, such as fy,nl")
    switch.add_argument("--rate", type=float, default=0.15, help="the chance that a switch begins at a word")
    switch.set_defaults(run=_switch)


def _configure_adapt(adapt: argparse.ArgumentParser) -> None:
    adapt.add_argument("model", type=Path, help=MODEL)
    adapt.add_argument("text", type=Path, nargs="+", help=TEXT)
    adapt.add_argument("--method", choices=("mix", "mdi", "plsa"), default="mix", help="default: mix")
    adapt.add_argument("--weight", type=float, help="mix: the text's share; default: up to 0.15, by its length")
    adapt.add_argument("--rate", type=float, help="mdi, plsa: the adaptation rate, 0 to 1; default: 0.2")
    adapt.add_argument("--min-count", type=int, metavar="N", help="mdi, plsa: ignore rarer words; 2 for a first pass")
    adapt.add_argument("--lang", type=_codes, help="mdi: the words' tags, such as fy,nl; each keeps its share")
    adapt.add_argument("--collection", type=Path, nargs="+", metavar="TEXT", help="plsa: text to learn topics from")
    adapt.add_argument("--topics", type=int, metavar="N", help=f"plsa: how many; default: {TOPICS}")
    adapt.add_argument(
        "--leave-one-out",
        type=Path,
        metavar="REFERENCE",
        help="print the perplexity of each line of REFERENCE after adapting to the text's other lines",
    )
    adapt.add_argument("--folds", type=int, default=10, metavar="N", help="leave out every Nth line; 0: one at a time")
    adapt.set_defaults(run=_adapt)


def _codes(text: str) -> list[str]:
    return text.lower().split(",")


def _train(arguments: argparse.Namespace) -> None:
    from harkje.lm.corpus import Corpus
    from harkje.lm.estimate import estimate

    _spare(arguments.output, *arguments.text, arguments.vocabulary)
    vocabulary = Corpus.read([arguments.vocabulary]).words if arguments.vocabulary else None
    _write(estimate(arguments.text, arguments.order, vocabulary, arguments.cutoffs), arguments)


def _ppl(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model
    from harkje.lm.corpus import Corpus
    from harkje.lm.perplexity import perplexity

    known = open_model(arguments.known).word_ids if arguments.known else None
    result = perplexity(open_model(arguments.model), Corpus.read(arguments.text), known)
    print(json.dumps(result.summary()) if arguments.json else result)


def _mix(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model
    from harkje.lm.corpus import Corpus
    from harkje.lm.mix import mix
    from harkje.lm.weights import Predictions

    _spare(arguments.output, arguments.dev)
    if arguments.grid is not None and not arguments.dev:
        raise HarkjeError("--grid needs a text to try the weights on; give --dev")
    models = [open_model(path) for path in arguments.models]
    weights = arguments.weights or [1.0] * len(models)
    if arguments.dev:
        predictions = Predictions.of(models, Corpus.read([arguments.dev]), arguments.by_context)
        if arguments.grid is None:
            weights = predictions.fit().tolist()
        else:
            weights = _best_of_curve([(point.tolist(), value) for point, value in predictions.grid(arguments.grid)])
    _write(mix(models, weights, arguments.by_context), arguments)
    for weight, path in zip(weights, arguments.models, strict=True):
        print(f"{weight / sum(weights):.4f}\t{path}")


def _best_of_curve(curve: list[tuple[list[float], float]]) -> list[float]:
    best, lowest = min(curve, key=lambda point: point[1])
    spread = max(value for _, value in curve) - lowest or 1
    for weights, value in curve:
        bar = "#" * (1 + round(BAR_WIDTH * (value - lowest) / spread))
        print(*(f"{weight:.3f}" for weight in weights), f"perplexity {value:.2f}", bar, sep="\t")
    return best


def _prune(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model
    from harkje.lm.prune import prune

    _write(prune(open_model(arguments.model), arguments.threshold, arguments.size), arguments)


def _adapt(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model
    from harkje.lm.corpus import Corpus
    from harkje.lm.perplexity import perplexity

    if not (arguments.output or arguments.leave_one_out):
        raise HarkjeError("there is nothing to do; give -o ARPA or --leave-one-out REFERENCE")
    _spare(arguments.output, *arguments.text, *(arguments.collection or ()), arguments.leave_one_out)
    adaptation, model, text = _adaptation(arguments), open_model(arguments.model), Corpus.read(arguments.text)
    if (unknown := perplexity(model, text).unknown_rate) > 0.5:
        log.warning("warning: the model lacks %.0f%% of these words; normalise and tag them as its own", 100 * unknown)
    if arguments.leave_one_out:
        print(adaptation.left_out(model, text, Corpus.read([arguments.leave_one_out]), arguments.folds))
    if arguments.output:
        _write(adaptation.apply(model, text), arguments)


def _adaptation(arguments: argparse.Namespace) -> "Adaptation":
    from harkje.lm.adapt import Adaptation
    from harkje.lm.corpus import Corpus
    from harkje.lm.plsa import Topics

    given = {name: value for name in METHODS_OF if (value := getattr(arguments, name)) is not None}
    for name in given:
        if arguments.method not in METHODS_OF[name]:
            raise HarkjeError(f"--{name.replace('_', '-')} is for --method {' or '.join(METHODS_OF[name])}; add that")
    collection, count = given.pop("collection", None), given.pop("topics", TOPICS)
    topics = Topics.fit(Corpus.read(collection), count) if collection else None
    return Adaptation(arguments.method, languages=given.pop("lang", ()), topics=topics, **given)


def _convert(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model

    _write(open_model(arguments.model), arguments)


def _switch(arguments: argparse.Namespace) -> None:
    from harkje.lm.corpus import Corpus
    from harkje.lm.switching import read_translations, switched

    text, translations = Corpus.read(arguments.text), read_translations([arguments.pairs], arguments.lang)
    if translations.keys().isdisjoint(text.words):
        raise HarkjeError("no word of the text is in this table; tag the text with `harkje text`", arguments.pairs)
    for sentence in switched(text, translations, arguments.rate).sentences():
        print(*sentence)


def _spare(output: Path | None, *texts: Path | None) -> None:
    """A model may replace a model, but not the text that it is made from."""
    if output:
        refuse_overwriting(output, filter(None, texts))


def _write(model: "NgramModel", arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import write_arpa

    if arguments.binary:
        model.save(arguments.output)
    else:
        write_arpa(model, arguments.output)
    log.info(", ".join(f"{count:,} {order}-grams" for order, count in enumerate(model.counts, 1)))
