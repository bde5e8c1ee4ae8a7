"""harkje g2p: train, apply and evaluate grapheme-to-phoneme models."""

import argparse
import sys
from pathlib import Path

from harkje.cli import add_command, log
from harkje.errors import HarkjeError

LEXICON = "a word, a tab and its phones on each line"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje g2p train nl.tsv -o g2p-nl && harkje g2p apply g2p-nl words.txt"
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    train = add_command(commands, "train", "learn from a lexicon", "harkje g2p train nl.tsv -o g2p-nl")
    train.add_argument("lexicon", type=Path, metavar="LEXICON", help=LEXICON)
    train.add_argument("-o", "--output", type=Path, required=True, metavar="DIR", help="the model folder to write")
    train.set_defaults(run=_train)

    apply = add_command(commands, "apply", "print word<TAB>phones", "harkje g2p apply g2p-nl words.txt")
    apply.add_argument("model", type=Path, metavar="DIR", help="made by `harkje g2p train`")
    apply.add_argument("words", type=Path, metavar="WORDS", help="a word on each line")
    apply.add_argument("--nbest", type=int, default=1, choices=range(1, 11), metavar="N", help="up to 10 for a word")
    apply.set_defaults(run=_apply)

    evaluate = add_command(commands, "evaluate", "print word and phone error rates", "harkje g2p evaluate fy.tsv")
    evaluate.add_argument("lexicon", type=Path, metavar="LEXICON", help=LEXICON)
    how = evaluate.add_mutually_exclusive_group()
    how.add_argument("--model", type=Path, metavar="DIR", help="test this model instead of cross-validating")
    how.add_argument("--folds", type=int, default=5, choices=range(2, 21), metavar="N", help="default: 5")
    evaluate.set_defaults(run=_evaluate)

    for command in (train, evaluate):
        command.add_argument(
            "--lang", type=str.lower, default="", metavar="CODE", help="its pack says which phones are neighbours"
        )


def _train(arguments: argparse.Namespace) -> None:
    from harkje.files import atomic_folder, refuse_overwriting
    from harkje.lexicon.g2p import G2P, HEADER
    from harkje.lexicon.phones import rare_folded
    from harkje.lexicon.sources import read_pronunciations

    refuse_overwriting(arguments.output, [arguments.lexicon])
    lexicon = rare_folded(read_pronunciations(arguments.lexicon), arguments.lang)
    with atomic_folder(arguments.output, HEADER) as draft:  # a wrong output is refused before the work
        G2P.train(lexicon).save(draft)


def _apply(arguments: argparse.Namespace) -> None:
    from harkje.lexicon.g2p import G2P
    from harkje.lexicon.sources import read_words
    from harkje.text.folding import fold

    words = read_words(arguments.words)
    folded = list(map(fold, words))
    found = G2P.load(arguments.model).pronounce(folded, arguments.nbest)
    for word, spelling in zip(words, folded, strict=True):
        sys.stdout.writelines(f"{word}\t{' '.join(phones)}\n" for phones in found[spelling])
        if not found[spelling]:
            log.warning("rejected: %s (write it as one word, in letters that the model knows)", word)


def _evaluate(arguments: argparse.Namespace) -> None:
    from harkje.lexicon.evaluation import cross_validated, error_rates
    from harkje.lexicon.g2p import G2P
    from harkje.lexicon.sources import read_pronunciations

    lexicon = read_pronunciations(arguments.lexicon)
    if arguments.model:
        found = G2P.load(arguments.model).pronounce(lexicon)
    elif len(lexicon) < arguments.folds:
        raise HarkjeError(f"{arguments.folds} folds need as many words; add words", arguments.lexicon)
    else:
        found = cross_validated(lexicon, arguments.lang, arguments.folds)
    words, phones = error_rates(lexicon, found)
    print(f"{len(lexicon)} words: word error {words:.1f}%, phone error {phones:.1f}%")
