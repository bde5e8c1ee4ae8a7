"""English clips from audio to text with wav2vec 2.0 and a trigram, against transformers and pyctcdecode."""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import HARKJE, print_table, run

from harkje.audio.media import probe
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.tables import read_table

MODEL = "facebook/wav2vec2-base-960h"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data root")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth clip of the test set")
    parser.add_argument("--precision", nargs="+", default=["auto"])
    arguments = parser.parse_args()
    corpus = arguments.data / "speech/en-librispeech"
    table = list(read_table(corpus / "test.tsv", ("path", "text")))[:: arguments.every]
    references = {corpus / cells["path"]: scoring_words(cells["text"], ()) for _, cells in table}
    audio, rows = sum(probe(clip).duration for clip in references), []
    with tempfile.TemporaryDirectory() as scratch:
        arpa = Path(scratch, "books.arpa")
        run(*HARKJE, "lm", "train", arguments.data / "text/en/books.txt", "--order", "3", "-o", arpa)
        ours = (*HARKJE, "transcribe", "--model", MODEL, "--lm", arpa, "-o", scratch, "--format", "txt", "--verbatim")
        commands = {f"Harkje, {precision}": (*ours, "--precision", precision) for precision in arguments.precision}
        peer = (sys.executable, Path(__file__).with_name("peers.py"), "transformers", scratch, MODEL, arpa)
        for name, command in {**commands, "transformers and pyctcdecode": peer}.items():
            result, errors = run(*command, *references), Errors()
            for clip, reference in references.items():
                written = Path(scratch, f"{clip.stem}.txt")
                errors += count_errors(reference, scoring_words(written.read_text(encoding="utf-8"), ()))
                written.unlink()
            rows.append(
                [name, f"{audio / 60:.1f}", f"{errors.wer:.2f}", f"{result.seconds:.1f}", f"{result.peak_mib:.0f}"]
            )
    print_table(["System", "Minutes", "WER", "Seconds", "Peak MiB"], rows)


if __name__ == "__main__":
    main()
