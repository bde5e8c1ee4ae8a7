"""`harkje transcribe` on a recipe's clips joined into recordings, start-up included, beside faster-whisper."""

import argparse
import random
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from measure import HARKJE, print_table, run

from harkje.acoustic.packing import Clip
from harkje.audio.media import SAMPLE_RATE, probe
from harkje.corpora.manifests import read_manifest
from harkje.scoring.errors import Codes, edits, scoring_words
from harkje.scoring.interval import wer_interval
from harkje.subtitles.formats import read_transcript
from harkje.text.normalise import normalise

PEERS = (sys.executable, Path(__file__).with_name("peers.py"))
OURS = {"default": (), "fast": ("--fast",), "speakers": ("--speakers",)}
WHISPERS = ("whisper-beam", "whisper-batched")
HEADER = ("Recording", "Minutes", "System", "WER", "95% interval", "Tags right", "Seconds", "RTF", "Peak MiB")


def clips_of(work: Path, split: str, corpus: str) -> list[Clip]:
    """A corpus's clips 0.3 s apart; or, for `a+b`, those of two corpora in turn, with no pause."""
    utterances = read_manifest(work / f"data/{split}.jsonl")
    groups = [[each for each in utterances if each.corpus == name] for name in corpus.split("+")]
    if len(groups) == 1:
        return list(map(Clip, groups[0]))
    longest = max(map(len, groups))
    for group in groups:  # the smaller corpus gets more of the other between its clips
        group += [None] * (longest - len(group))
        random.Random(0).shuffle(group)
    return [Clip(each, pause=0) for turn in zip(*groups, strict=True) for each in turn if each]


def accuracy(clips: Sequence[Clip], heard: Sequence[tuple[str, str]]) -> list[str]:
    """WER over the whole recording, its interval by clip, and how many right words have their clip's language."""
    said = [scoring_words(" ".join(normalise(c.utterance.text, c.utterance.language)), ()) for c in clips]
    clip_of = [number for number, words in enumerate(said) for _ in words] + [len(clips) - 1]
    codes = Codes()
    changes = edits(codes.of(word for words in said for word in words), codes.of(word for word, _ in heard))
    errors = np.bincount([clip_of[change.src_pos] for change in changes], minlength=len(clips)).tolist()
    tagged = [
        heard[block.b + step][1] == clips[clip_of[block.a + step]].utterance.language
        for block in changes.as_matching_blocks()
        for step in range(block.size)
    ]
    interval = wer_interval(errors, list(map(len, said)))
    return [
        f"{100 * sum(errors) / sum(map(len, said)):.1f}",
        "{:.1f} to {:.1f}".format(*interval) if interval else "",
        f"{100 * np.mean(tagged):.1f}%" if any(language for _, language in heard) else "",
    ]


def measured(system: str, media: Path, clips: Sequence[Clip], arguments: argparse.Namespace) -> list[str]:
    if system in OURS:
        options = ("--model", arguments.work / "model", "--force", "--precision", arguments.precision, *OURS[system])
        result = run(*HARKJE, "transcribe", media, "-o", media.parent, *options)
        words = read_transcript(media.with_suffix(".json")).words
        heard = [(part, word.language) for word in words for part in scoring_words(word.text, ())]
    else:
        result = run(*PEERS, system, media.parent, arguments.whisper, media)
        spoken = normalise(media.with_suffix(".txt").read_text(encoding="utf-8"), "nl")  # Whisper writes digits
        heard = [(word, "") for word in scoring_words(" ".join(spoken), ())]
    seconds = probe(media).duration
    costs = (f"{result.seconds:.1f}", f"{result.seconds / seconds:.4f}", f"{result.peak_mib:.0f}")
    return [f"{seconds / 60:.1f}", system, *accuracy(clips, heard), *costs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the work folder of a finished recipe")
    parser.add_argument("--corpus", nargs="+", default=["fillets"], help="a+b alternates two")
    parser.add_argument("--split", default="test")
    parser.add_argument("--repeat", type=int, default=1, help="for a longer recording")
    parser.add_argument("--systems", nargs="+", choices=(*OURS, *WHISPERS), default=["default", "fast"])
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--whisper", type=Path, metavar="DIR", help="faster-whisper's model; made if it is missing")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the recordings and their last transcripts")
    arguments = parser.parse_args()
    if set(arguments.systems) & set(WHISPERS):
        if not arguments.whisper:
            parser.error("faster-whisper needs --whisper")
        if not arguments.whisper.exists():
            options = ("--output_dir", arguments.whisper, "--copy_files", "tokenizer.json", "--quantization", "int8")
            run(
                Path(sys.executable).with_name("ct2-transformers-converter"),
                "--model",
                "openai/whisper-small",
                *options,
            )
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for corpus in arguments.corpus:
            clips = clips_of(arguments.work, arguments.split, corpus) * arguments.repeat
            media = Path(arguments.keep or scratch, f"{corpus}-{arguments.split}.wav")
            with soundfile.SoundFile(media, "w", SAMPLE_RATE, 1) as recording:
                for clip in clips:
                    recording.write(clip.samples().clip(-1, 1))
            for system in arguments.systems:
                rows.append([corpus, *measured(system, media, clips, arguments)])
                print(*rows[-1], file=sys.stderr)
    print_table(HEADER, rows)


if __name__ == "__main__":
    main()
