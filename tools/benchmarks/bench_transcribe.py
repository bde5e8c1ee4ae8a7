"""`harkje transcribe`, start-up included, against faster-whisper and against transformers with pyctcdecode."""

import argparse
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from measure import HARKJE, print_table, run

from harkje.acoustic.packing import Clip, Window
from harkje.audio.media import probe, write_wav
from harkje.corpora.manifests import read_manifest
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.tables import read_keyed, read_table
from harkje.text.normalise import normalise

PEERS = (sys.executable, Path(__file__).with_name("peers.py"))
HEADER = ("System", "Minutes", "WER", "Seconds", "RTF", "Peak MiB")
WAV2VEC2 = "facebook/wav2vec2-base-960h"


def row(name: str, command: Sequence[str | Path], references: Mapping[Path, str], out: Path, language: str) -> list:
    result, errors = run(*command, *references), Errors()
    for media, reference in references.items():
        written = out / f"{media.stem}.txt"
        spoken = " ".join(normalise(written.read_text(encoding="utf-8"), language))  # Whisper writes digits
        errors += count_errors(reference.split(), scoring_words(spoken, ()))
        written.unlink()
    seconds = sum(probe(media).duration for media in references)
    figures = (
        f"{errors.wer:.2f}",
        f"{result.seconds:.1f}",
        f"{result.seconds / seconds:.3f}",
        f"{result.peak_mib:.0f}",
    )
    return [name, f"{seconds / 60:.1f}", *figures]


def joined(arguments: argparse.Namespace, scratch: Path) -> None:
    utterances = read_manifest(arguments.work / f"data/{arguments.split}.jsonl")
    clips = [Clip(utterance) for utterance in utterances if utterance.corpus == arguments.corpus] * arguments.repeat
    texts = read_keyed(arguments.work / f"text/transcripts/{arguments.split}.txt")
    write_wav(scratch / "joined.wav", Window(clips, sum(clip.seconds for clip in clips)).samples())
    words = scoring_words(" ".join(texts[clip.utterance.id] for clip in clips), ("fy", "nl"))
    job = ({scratch / "joined.wav": " ".join(words)}, scratch, clips[0].utterance.language)

    ours = (*HARKJE, "transcribe", "--model", arguments.work / "model", "-o", scratch, "--precision")
    rows = [row(f"Harkje, {precision}", (*ours, precision), *job) for precision in arguments.precision]
    if arguments.whisper:
        if not arguments.whisper.exists():
            converter = Path(sys.executable).with_name("ct2-transformers-converter")
            run(
                converter,
                "--model",
                "openai/whisper-small",
                "--output_dir",
                arguments.whisper,
                "--copy_files",
                "tokenizer.json",
            )
        rows.append(
            row("faster-whisper small, int8, beam 5", (*PEERS, "faster-whisper", scratch, arguments.whisper), *job)
        )
    print_table(HEADER, rows)


def english(arguments: argparse.Namespace, scratch: Path) -> None:
    corpus, arpa = arguments.data / "speech/en-librispeech", scratch / "books.arpa"
    run(*HARKJE, "lm", "train", arguments.data / "text/en/books.txt", "--order", "3", "-o", arpa)
    table = read_table(corpus / "test.tsv", ("path", "text"))
    job = ({corpus / cells["path"]: " ".join(scoring_words(cells["text"], ())) for _, cells in table}, scratch, "en")
    ours = (*HARKJE, "transcribe", "--model", WAV2VEC2, "--lm", arpa, "-o", scratch, "--format", "txt")
    peer = (*PEERS, "transformers", scratch, WAV2VEC2, arpa)
    print_table(HEADER, [row("Harkje", ours, *job), row("transformers and pyctcdecode", peer, *job)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    job = jobs.add_parser("joined", help="one corpus of a finished recipe, its clips joined 0.3 s apart")
    job.add_argument("work", type=Path, help="the recipe's work folder")
    job.add_argument("--corpus", default="fillets")
    job.add_argument("--split", default="test")
    job.add_argument("--repeat", type=int, default=1, help="for a longer recording")
    job.add_argument("--precision", nargs="+", default=["auto"])
    job.add_argument("--whisper", type=Path, metavar="DIR", help="also time faster-whisper, keeping its model here")
    job.set_defaults(run=joined)
    job = jobs.add_parser("english", help="the LibriSpeech test clips, with wav2vec 2.0 and a trigram")
    job.add_argument("data", type=Path, help="the data root")
    job.set_defaults(run=english)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        arguments.run(arguments, Path(scratch))


if __name__ == "__main__":
    main()
