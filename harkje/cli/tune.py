"""`harkje tune`: decoding weights and confidences for a finished CTC model."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from harkje.errors import HarkjeError
from harkje.files import refuse_unwritable

if TYPE_CHECKING:
    from harkje.decoder.decoder import Decoder
    from harkje.decoder.tuning import Example

MAX_SECONDS = 120  # the network takes each clip whole


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje tune dev.tsv --model facebook/wav2vec2-base-960h --lm books.arpa -o weights.json"
    add = parser.add_argument
    add("clips", type=Path, metavar="TABLE", help="the columns path and text, and meeting or speaker to group by")
    add("--model", required=True, metavar="DIR|HUB_ID", help="a Hugging Face CTC model")
    add("--lm", type=Path, required=True, metavar="ARPA", help="the language model")
    add("--language", default="", metavar="CODE", help="in which the figures in the texts are read")
    add("--folds", type=int, default=5, metavar="N", help="of the cross-validation; 0 for none (default: %(default)s)")
    add("-o", "--output", type=Path, required=True, metavar="JSON", help="for `harkje transcribe --weights`")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    from harkje.acoustic.pretrained_ctc import PretrainedCtc
    from harkje.audio.media import probe, read
    from harkje.decoder.foreign import foreign_decoder, write_weights
    from harkje.decoder.tuning import Example, calibrate, check_groups, tune
    from harkje.lm.arpa import open_model
    from harkje.progress import progress
    from harkje.scoring.errors import scoring_words
    from harkje.tables import read_table
    from harkje.text.normalise import normalise

    table, output = arguments.clips, arguments.output
    if arguments.folds < 0 or arguments.folds == 1:
        raise HarkjeError(f"--folds is {arguments.folds}; choose 2 or more, or 0 for no cross-validation")
    if output.suffix.lower() != ".json" or output.is_dir():
        raise HarkjeError("the weights are written as JSON; name a file that ends in .json", output)
    refuse_unwritable(output)
    rows = dict(read_table(table, ("path", "text"), ("meeting", "speaker")))
    if not rows:
        raise HarkjeError("this table has no clips; add a row for each", table)
    paths = [table.parent / cells["path"] for cells in rows.values()]
    groups = [cells["meeting"] or cells["speaker"] for cells in rows.values()]
    references = [scoring_words(" ".join(normalise(cells["text"], arguments.language)), ()) for cells in rows.values()]
    if not any(references):
        raise HarkjeError("the column 'text' has no words; write in it what each clip says", table)
    if arguments.folds:
        check_groups(groups)
    for line, path in zip(rows, paths, strict=True):
        if not path.is_file() or not 0.1 <= probe(path).duration <= MAX_SECONDS:
            raise HarkjeError(f"'{path}' is missing, or no clip of 0.1 to {MAX_SECONDS} s; mend this row", table, line)

    lm, model = open_model(arguments.lm), PretrainedCtc(arguments.model)
    decoder, heard = foreign_decoder(model.units, lm), model.log_probs(map(read, progress(paths, "listening")))
    examples = [Example(frames, words, group=g) for frames, words, g in zip(heard, references, groups, strict=True)]
    write_weights(calibrate(tune(decoder, examples), examples), output)
    if arguments.folds:
        _print_folds(decoder, examples, arguments.folds)


def _print_folds(decoder: "Decoder", examples: "list[Example]", count: int) -> None:
    from harkje.decoder.tuning import cross_validate, errors_of
    from harkje.scoring.errors import Errors

    folds = cross_validate(decoder, examples, count)
    defaults = [errors_of(decoder, [each for each in examples if each.group in fold.groups]) for fold in folds]
    rows = [(", ".join(fold.groups), default, fold.errors) for fold, default in zip(folds, defaults, strict=True)]
    rows.append(("all", sum(defaults, Errors()), sum((fold.errors for fold in folds), Errors())))
    print("held out\twords\tWER, default\tWER, tuned on the rest")
    for name, default, tuned in rows:
        print(f"{name}\t{tuned.words}\t{default.wer:.2f}\t{tuned.wer:.2f}")
