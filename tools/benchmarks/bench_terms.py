"""A finished English CTC model: its errors with each search, its confidences, and what lists of terms do to it."""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from measure import print_table
from rapidfuzz.distance import Levenshtein

from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.decoder.tuning import Example, calibrate, confidence_error, errors_of, tune
from harkje.lexicon.units import Units
from harkje.lm.estimate import estimate
from harkje.scoring.errors import scoring_words
from harkje.tables import read_table

MODEL = "facebook/wav2vec2-base-960h"
DISTRACTORS = 3500


class Clip(NamedTuple):
    example: Example
    rare: set[str]
    listed: list[str]  # the rare words, and 100 that are not said


def load(corpus: Path, split: str, cache: Path) -> tuple[Units, list[Clip]]:
    rows = [cells for _, cells in read_table(corpus / f"{split}.tsv", ("path", "speaker", "text"))]
    names = [Path(row["path"]).stem for row in rows]
    if not (cache / f"{split}.npz").exists():
        from harkje.acoustic.pretrained_ctc import PretrainedCtc
        from harkje.audio.media import read

        model = PretrainedCtc(MODEL)
        model.units.save(cache / "units")
        heard = model.log_probs(read(corpus / row["path"]) for row in rows)
        np.savez(cache / f"{split}.npz", **dict(zip(names, heard, strict=True)))
    table = read_table(corpus / "rare_words.tsv", ("id", "rare_words", "biasing_list"))
    lists = {
        cells["id"]: (set(json.loads(cells["rare_words"])), json.loads(cells["biasing_list"])) for _, cells in table
    }
    frames = np.load(cache / f"{split}.npz")
    return Units.load(cache / "units"), [
        Clip(Example(frames[name], scoring_words(row["text"], ()), group=row["speaker"]), *lists[name])
        for name, row in zip(names, rows, strict=True)
    ]


def error_rates(clips: Sequence[Clip], decoder_for: Callable[[Clip], Decoder]) -> tuple[float, float, float]:
    """The WER of all words, of the rare ones and of the others (Le et al., 2021)."""
    words, errors = Counter[bool](), Counter[bool]()
    for clip in clips:
        said = clip.example.reference
        found = scoring_words(" ".join(word.text for word in decoder_for(clip).decode(clip.example.log_probs, 1)), ())
        words.update(word in clip.rare for word in said)
        for edit in Levenshtein.editops(said, found):
            errors[(found[edit.dest_pos] if edit.tag == "insert" else said[edit.src_pos]) in clip.rare] += 1
    return 100 * errors.total() / words.total(), 100 * errors[True] / words[True], 100 * errors[False] / words[False]


def term_rows(decoder: Decoder, clips: Sequence[Clip]) -> list[list[str]]:
    rare = sorted({word for clip in clips for word in clip.rare})
    unsaid = sorted({word for clip in clips for word in clip.listed} - set(rare))
    some = random.Random(0).sample(unsaid, DISTRACTORS)
    shared = {
        "None": [],
        "One list: all rare words": rare,
        f"The same and {DISTRACTORS:,} distractors": rare + some,
        "The same and all distractors": rare + unsaid,
        "Distractors only": some,
    }
    results = []
    for name, terms in shared.items():
        biased = decoder.with_terms(terms)
        results.append((name, f"{len(terms):,}", *error_rates(clips, lambda _, biased=biased: biased)))
    results.insert(1, ("Each clip's own list", "100+", *error_rates(clips, lambda c: decoder.with_terms(c.listed))))
    *_, rare_before, others_before = results[0]
    return [
        [name, size, f"{wer:.2f}", f"{b:.1f}", f"{b / rare_before - 1:+.0%}", f"{u:.2f}", f"{u - others_before:+.2f}"]
        for name, size, wer, b, u in results
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("cache", type=Path, help="a folder that keeps the posteriors")
    parser.add_argument("--tune", action="store_true", help="use the dev set, and print the weights that fit it")
    arguments = parser.parse_args()
    units, clips = load(arguments.data / "speech/en-librispeech", "dev" if arguments.tune else "test", arguments.cache)
    examples = [clip.example for clip in clips]
    decoder = foreign_decoder(units, estimate([arguments.data / "text/en/books.txt"], 3))
    plain = foreign_decoder(units)
    if arguments.tune:
        tuned = calibrate(tune(decoder, examples), examples)
        print(tuned.settings.weights, tuned.calibration, calibrate(plain, examples).calibration, sep="\n", end="\n\n")
    searches = {"Greedy": foreign_decoder(units, method="greedy"), "Beam": plain, "Beam and trigram": decoder}
    rows = [
        [name, f"{errors_of(each, examples).wer:.2f}", f"{confidence_error(each, examples):.3f}"]
        for name, each in searches.items()
    ]
    print_table(["Search", "WER", "Calibration error"], rows)
    for name, each in ("Terms, with the trigram", decoder), ("Terms, without it", plain):
        print_table([name, "Size", "WER", "Rare words", "Change", "Other words", "Change"], term_rows(each, clips))


if __name__ == "__main__":
    main()
