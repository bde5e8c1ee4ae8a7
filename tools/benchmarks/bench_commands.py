"""Every command, on a small input and on one ten times the size: seconds, peak memory, and how they grow."""

import argparse
import contextlib
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from measure import HARKJE, Run, print_table, run

from harkje.audio.media import read, write_wav
from harkje.cli import COMMANDS
from harkje.corpora.manifests import read_manifest
from harkje.files import read_text, write_text
from harkje.scoring.ner.sheets import COLUMNS
from harkje.tables import read_table, write_table

# A name, the size of the small input, and the arguments. What a row writes with -o, later rows can read.
ROWS = {
    "transcribe": ("20 clips", "raad.wav --model model -o out"),
    "transcribe --fast": ("20 clips", "raad.wav --model model -o fast"),
    "live": ("20 clips", "raad.wav --model model --wait 0.1 -o live"),
    "serve": ("20 clips", "raad.wav --model model"),
    "diarize": ("20 clips", "raad.wav"),
    "align": ("20 clips", "raad.wav raad.txt --model model -o aligned"),
    "harvest": ("20 clips", "raad.wav raad.txt --model model -o harvest"),
    "corpus": ("a meeting of 20 clips", "meetings --model model -o corpus.tsv"),
    "combine": ("20 clips", "out/raad.json fast/raad.json -o combined.json"),
    "subtitles render": ("20 clips", "out/raad.json --format srt,vtt,ttml,docx -o rendered"),
    "subtitles check": ("20 clips", "out/raad.srt"),
    "adapt": ("40,000 words", "model nl.txt -o adapted"),
    "new": ("none", "recipe"),
    "run": ("20,000 words", ". --stop-stage lm"),
    "score": ("3,000 utterances", "recognised.tsv"),
    "score --html report.html": ("3,000 utterances", "recognised.tsv"),
    "ner propose": ("3,000 utterances", "recognised.tsv -o errors.tsv"),
    "ner score": ("3,000 utterances", "errors.tsv"),
    "ner agree": ("3,000 utterances", "errors.tsv errors.tsv"),
    "data check": ("1,000 clips", "clips"),
    "data split": ("1,000 clips", "clips -o split"),
    "data convert": ("1,000 clips", "clips --to kaldi -o kaldi"),
    "text": ("40,000 words", "nl.txt --lang nl -o spoken.txt"),
    "tag train": ("49,000 words", "fy=fy.txt nl=nl.txt -o tagger"),
    "tag apply": ("40,000 words", "tagger nl.txt"),
    "tag evaluate": ("150 utterances", "tagger labelled.conllu"),
    "tag tables": ("49,000 words", "fy=fy.txt nl=nl.txt"),
    "text --tagger tagger": ("49,000 words", "fy.txt nl.txt -o tagged.txt"),
    "lexicon build": ("49,000 words", "--text fy=fy.txt nl=nl.txt -o lexicon"),
    "lexicon variants": ("40,000 words", "nl.txt --lang nl"),
    "lexicon convert": ("49,000 words", "lexicon --to icefall -o lang"),
    "g2p train": ("200 words", "phones.tsv -o g2p"),
    "g2p apply": ("1,000 words", "g2p words.txt"),
    "g2p evaluate": ("200 words", "phones.tsv --model g2p"),
    "compounds split": ("40,000 words", "words.txt --lang nl --text nl.txt"),
    "compounds join": ("40,000 words", "spoken.txt --lang nl --text nl.txt"),
    "lm train": ("40,000 words", "spoken.txt -o nl.arpa"),
    "lm train --order 4": ("49,000 words", "tagged.txt -o tagged.arpa"),
    "lm ppl": ("40,000 words", "nl.arpa spoken.txt"),
    "lm mix": ("89,000 words", "nl.arpa tagged.arpa --dev spoken.txt -o mixed.arpa"),
    "lm prune": ("40,000 words", "nl.arpa --threshold 1e-6 -o pruned.arpa"),
    "lm adapt": ("40,000 words", "nl.arpa fy.txt -o meeting.arpa"),
    "lm convert": ("40,000 words", "nl.arpa --binary -o binary"),
    "lm switch": ("49,000 words", "tagged.txt --pairs data/lexicon/fy_nl_word_pairs.tsv --lang fy,nl"),
    "topics": ("40,000 words", "nl.txt"),
    "tune": ("3 clips", "english.tsv --model facebook/wav2vec2-base-960h --lm nl.arpa --folds 0 -o weights.json"),
}
RECIPE = """
languages: [fy, nl]
data: {corpora: [{name: clips, format: lhotse, path: work/data}]}
text: {sources: [{path: half.txt, language: nl}]}
"""
BREACHES = 1  # the exit status of `subtitles check` that is no failure


def write_speech(data: Path, work: Path, times: int) -> None:
    clips = read_manifest(work / "data/train.jsonl")
    joined = list(islice(cycle(clips), 20 * times))
    write_wav(Path("raad.wav"), np.concatenate([read(clip.audio) for clip in joined]))
    write_lines("raad.txt", (clip.text for clip in joined))
    for day in range(1, times + 1):
        meeting = joined[20 * (day - 1) : 20 * day]
        write_wav(Path(f"meetings/2025-03-{day:02}.wav"), np.concatenate([read(clip.audio) for clip in meeting]))
        write_lines(f"meetings/2025-03-{day:02}.txt", (clip.text for clip in meeting))

    listed = {f"{number}.wav": clip for number, clip in enumerate(islice(cycle(clips), 1000 * times))}
    write_table(Path("clips/all.tsv"), [{"path": name, "text": clip.text} for name, clip in listed.items()])
    for name, clip in listed.items():
        Path("clips", name).symlink_to(clip.audio)

    folder = data / "speech/en-librispeech"
    english = islice(read_table(folder / "dev.tsv", ("path", "text")), 3 * times)
    write_table(Path("english.tsv"), [row | {"path": str(folder / row["path"])} for _, row in english])


def write_texts(data: Path, times: int) -> None:
    minutes = sorted((data / "council/earlier_minutes").iterdir())
    write_words("nl.txt", minutes, 40_000 * times)
    write_words("half.txt", minutes, 20_000 * times)
    write_words("fy.txt", [data / "text/fy/commonvoice.txt"], 9_000 * times)
    write_lines("labelled.conllu", [read_text(data / "text/mixed/fame_dev.conllu")] * times)
    pronunciations = np.random.default_rng(0).permutation(read_text(data / "lexicon/nl_wikipron.tsv").splitlines())
    write_lines("phones.tsv", pronunciations[: 200 * times])
    write_lines("words.txt", (line.partition("\t")[0] for line in pronunciations[-1000 * times :]))
    recognised = [row for _, row in read_table(data / "asr_output/fy_xlsr_1b_1h.tsv", ("reference", "hypothesis"))]
    rows = enumerate(recognised[:3000] * times)
    write_table(Path("recognised.tsv"), [{"id": str(number), **row} for number, row in rows])
    write_text(Path("recipe.yaml"), RECIPE)


def write_lines(name: str, lines: Iterable[str]) -> None:
    write_text(Path(name), "".join(f"{line}\n" for line in lines))


def write_words(name: str, sources: Iterable[Path], count: int) -> None:
    """The first lines of the sources, up to this many words."""
    lines = [line for source in sources for line in read_text(source).splitlines()]
    write_lines(name, lines[: np.searchsorted(np.cumsum([len(line.split()) for line in lines]), count)])


@cache
def measure(name: str, folder: Path) -> Run:
    """Run a row in its folder of inputs, after the rows whose output it reads."""
    arguments = [*name.split(), *ROWS[name][1].split()]
    for other, (_, line) in ROWS.items():
        if other != name and line.partition("-o ")[2] in {argument.partition("/")[0] for argument in arguments}:
            measure(other, folder)
    command = [*HARKJE, *arguments]
    if name == "serve":
        command = [sys.executable, Path(__file__).with_name("serve_once.py"), *arguments[1:]]
    with contextlib.chdir(folder):
        if name == "ner agree":  # as if every row had been judged
            rows = read_table(Path("errors.tsv"), COLUMNS)
            write_table(Path("errors.tsv"), [row | {"checked": "x"} for _, row in rows])
        return run(*command, statuses=(0, BREACHES) if name == "subtitles check" else (0,))


def make_inputs(folder: Path, data: Path, work: Path, times: int) -> Path:
    folder.mkdir()
    for name, target in {"data": data, "work": work, "model": work / "model"}.items():
        (folder / name).symlink_to(target)
    with contextlib.chdir(folder):
        write_speech(data, work, times)
        write_texts(data, times)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK", help="a finished work folder of egs/mini")
    parser.add_argument("commands", nargs="*", metavar="COMMAND", help="such as lm or align (default: all)")
    arguments = parser.parse_args()
    commands = arguments.commands or list(COMMANDS)
    if unknown := set(commands) - {name.split()[0] for name in ROWS}:
        parser.error(f"there is no row for {', '.join(unknown)}")

    table = []
    with tempfile.TemporaryDirectory() as scratch:
        sources = arguments.data.resolve(), arguments.work.resolve()
        sizes = {"small": 1, "again": 1, "large": 10}
        folders = {size: make_inputs(Path(scratch, size), *sources, times) for size, times in sizes.items()}
        for name in (name for name in ROWS if name.split()[0] in commands):
            small = measure(name, folders["small"])
            if "compiling inner loops" in small.log:
                small = measure(name, folders["again"])
            large = measure(name, folders["large"])
            seconds = f"{small.seconds:.2f}", f"{large.seconds:.2f}", f"{large.seconds / small.seconds:.1f}"
            memory = f"{small.peak_mib:,.0f}", f"{large.peak_mib:,.0f}", f"{large.peak_mib / small.peak_mib:.1f}"
            table.append([f"`{name}`", ROWS[name][0], *seconds, *memory])
            print(*table[-1], file=sys.stderr)
    print_table(["Command", "Small input", "Seconds", "Ten times", "Growth", "Peak MiB", "Ten times", "Growth"], table)
    seconds, slowest = max((run(*HARKJE, command, "--help").seconds, command) for command in commands)
    print(f"The slowest --help is that of `{slowest}`: {seconds:.2f} s.")


if __name__ == "__main__":
    main()
