"""harkje lm: train, evaluate, mix, prune and adapt n-gram language models."""

import argparse
import json
from pathlib import Path

from harkje.cli import add_command, log

TEXT = "a sentence on each line, with white space between the words; may be gzipped"
MODEL = "an ARPA file, which may be gzipped, or a binary folder"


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
    ppl.add_argument("--json", action="store_true")
    ppl.set_defaults(run=_ppl)

    mix = add_command(commands, "mix", "interpolate models", "harkje lm mix a.arpa b.arpa --dev dev.txt -o ab.arpa")
    mix.add_argument("models", type=Path, nargs="+", metavar="MODEL", help=MODEL)
    how = mix.add_mutually_exclusive_group()
    how.add_argument("--weights", type=float, nargs="+", metavar="W", help="one for each model; default: all equal")
    how.add_argument("--dev", type=Path, metavar="TEXT", help="fit the weights to this text by EM")
    mix.add_argument("--by-context", action="store_true", help="a model weighs more after words that it knows well")
    mix.set_defaults(run=_mix)

    for command in (train, mix):
        command.add_argument("-o", "--output", type=Path, required=True, metavar="ARPA", help="gzipped if named .gz")


def _train(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import write_arpa
    from harkje.lm.corpus import Corpus
    from harkje.lm.estimate import estimate

    vocabulary = Corpus.read([arguments.vocabulary]).words if arguments.vocabulary else None
    model = estimate(arguments.text, arguments.order, vocabulary, arguments.cutoffs)
    write_arpa(model, arguments.output)
    log.info("%s n-grams", model.counts)


def _ppl(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model
    from harkje.lm.corpus import Corpus
    from harkje.lm.perplexity import perplexity

    result = perplexity(open_model(arguments.model), Corpus.read(arguments.text))
    print(json.dumps(result.summary()) if arguments.json else result)


def _mix(arguments: argparse.Namespace) -> None:
    from harkje.lm.arpa import open_model, write_arpa
    from harkje.lm.corpus import Corpus
    from harkje.lm.mix import mix
    from harkje.lm.weights import Predictions

    models = [open_model(path) for path in arguments.models]
    weights = arguments.weights or [1.0] * len(models)
    if arguments.dev:
        weights = Predictions.of(models, Corpus.read([arguments.dev]), arguments.by_context).fit().tolist()
    write_arpa(mix(models, weights, arguments.by_context), arguments.output)
