"""Harvesting and aligning joined clips with an edited text: the commands, the labels, and a model trained on them."""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
import soundfile
import yaml
from loose_text import edited
from measure import HARKJE, print_table, run

from harkje.acoustic.packing import Clip
from harkje.adaptation.papers import Paper
from harkje.audio.media import SAMPLE_RATE, probe
from harkje.corpora.loading import load_corpus
from harkje.corpora.manifests import read_manifest, write_manifest
from harkje.corpora.settings import CorpusSettings
from harkje.corpora.utterance import Utterance
from harkje.files import read_json, write_text
from harkje.harvest.alignment import align
from harkje.harvest.selection import MARGIN, Stretch, select
from harkje.harvest.settings import Options
from harkje.harvest.teacher import CtcTeacher
from harkje.lm.estimate import estimate
from harkje.rescoring.contest import Sound
from harkje.scoring.errors import Errors, count_errors, scoring_words
from harkje.subtitles.formats import read_transcript
from harkje.system import SENTENCE_PAUSE
from harkje.transcript import Word

MODEL = "facebook/wav2vec2-base-960h"
PAPER_CONFIDENCE = 0.4
CLOSE = 0.1  # seconds
SEED_SHARE = 8  # every eighth training clip is 20 minutes
BOOK_WORDS = 300_000
SMALL_RECIPE = {
    "languages": ["en"],
    "text": {"sources": [{"path": "books.txt"}]},
    "features": {"encoder": "openai/whisper-tiny", "balance": 0},
    "train": {"network": {"width": 256, "layers": 4}, "batch_seconds": 30, "epochs": 4},
    "rescore": {"whisper": False},
    "score": {"audio_minutes": 0},
}


def english(data: Path) -> dict[str, list[Utterance]]:
    folder = data / "speech/en-librispeech"
    entries = load_corpus(CorpusSettings(name="en", format="tsv", path=str(folder), language="en"), [folder]).entries
    return {split: [each.utterance for each in entries if each.split == split] for split in ("train", "dev", "test")}


def join(clips: Sequence[Utterance], media: Path) -> np.ndarray:
    """Write the clips 0.3 s apart, and beside them their edited text. Returns the times between which each lies."""
    write_text(media.with_suffix(".txt"), "".join(f"{line}.\n\n" for line in edited(texts_of(clips))))
    with soundfile.SoundFile(media, "w", SAMPLE_RATE, 1) as recording:
        bounds = [0]
        for clip in clips:
            recording.write(Clip(clip).samples().clip(-1, 1))
            bounds.append(recording.frames)
    return np.array(bounds) / SAMPLE_RATE


def texts_of(clips: Sequence[Utterance]) -> list[str]:
    return [" ".join(scoring_words(clip.text, ())) for clip in clips]


def heard(teacher: CtcTeacher, media: Path) -> list[Sound]:
    if not (cache := media.with_suffix(".npz")).exists():
        started = time.perf_counter()
        np.savez(cache, **{str(sound.start): sound.log_probs for sound in teacher.listen(media)})
        print(f"Listening took {time.perf_counter() - started:.0f} s.", flush=True)
    return [
        Sound(frames, teacher.system.acoustic.frame_shift, float(start)) for start, frames in np.load(cache).items()
    ]


def true_words(teacher: CtcTeacher, sounds: Sequence[Sound], texts: Sequence[str], bounds: np.ndarray) -> list[Word]:
    """Each clip's own transcript, aligned by force within that clip."""
    shift, units = sounds[0].frame_shift, teacher.system.acoustic.units
    frames = np.tile(np.where(np.arange(len(units.symbols)) == units.blank, 0, -20.0), (round(bounds[-1] / shift), 1))
    for sound in sounds:
        frames[round(sound.start / shift) :][: len(sound.log_probs)] = sound.log_probs
    parts = (Sound(frames, shift).part(round(start / shift), round(end / shift)) for start, end in pairwise(bounds))
    aligned = (
        teacher.system.decoder.align(p.log_probs, t.split(), shift, p.start) for p, t in zip(parts, texts, strict=True)
    )
    return [word for each in aligned for word in each.words]


def paper_filter(words: Sequence[Word]) -> Iterator[Stretch]:
    """Whole utterances by their mean confidence. Read speech has no fillers."""
    cuts = [place for place, (a, b) in enumerate(pairwise(words), 1) if b.start - a.end > SENTENCE_PAUSE]
    for first, end in pairwise([0, *cuts, len(words)]):
        if np.mean([word.confidence for word in words[first:end]]) >= PAPER_CONFIDENCE:
            before = (words[first - 1].end + words[first].start) / 2 if first else 0
            after = (words[end - 1].end + words[end].start) / 2 if end < len(words) else np.inf
            yield Stretch(
                max(before, words[first].start - MARGIN), min(after, words[end - 1].end + MARGIN), words[first:end]
            )


def judged(stretches: Sequence[Stretch], truth: Sequence[Word], duration: float) -> list[str]:
    """A stretch should hold the true words whose middles it holds."""
    middles, errors = np.array([(word.start + word.end) / 2 for word in truth]), Errors()
    for start, end, words in stretches:
        said = truth[middles.searchsorted(start) : middles.searchsorted(end)]
        errors += count_errors([word.text for word in said], scoring_words(" ".join(w.text for w in words), ()))
    return [f"{sum(end - start for start, end, _ in stretches) / duration:.1%}", f"{errors.wer:.2f}"]


def first_minutes(clips: Iterable[Utterance], minutes: float) -> list[Utterance]:
    taken, seconds = [], 0.0
    for clip in clips:
        taken.append(clip)
        if (seconds := seconds + Clip(clip).seconds) >= 60 * minutes:
            break
    return taken


def shuffled(clips: Sequence[Utterance]) -> Iterator[Utterance]:
    """Over and over, each time in another order."""
    chance = random.Random(0)
    while True:
        yield from chance.sample(clips, len(clips))


def commands(arguments: argparse.Namespace) -> None:
    """Each command as a process, beside `transcribe --fast`, which does the same listening."""
    clips = first_minutes(shuffled(read_manifest(arguments.work / "data/test.jsonl")), arguments.minutes)
    with tempfile.TemporaryDirectory() as scratch:
        folder, model = Path(scratch), ("--model", arguments.work / "model")
        duration = join(clips, media := folder / "joined.wav")[-1]
        write_text(folder / "true.txt", "".join(f"{line}.\n\n" for line in texts_of(clips)))
        jobs = {
            "transcribe --fast": ("transcribe", media, *model, "--fast"),
            "align": ("align", media, folder / "true.txt", *model),
            "harvest, with the text": ("harvest", media, media.with_suffix(".txt"), *model),
            "harvest, without": ("harvest", media, *model),
        }
        if arguments.whisper:
            whisper = ("--model", arguments.whisper)
            jobs[f"harvest, {arguments.whisper} with the text"] = ("harvest", media, folder / "joined.txt", *whisper)
        rows = []
        for name, command in jobs.items():
            output = folder / name.replace("/", " ")
            measured, quality = run(*HARKJE, *command, "-o", output), ["", ""]
            if command[0] == "harvest":
                quality = judged(harvested(output), read_transcript(folder / "align/joined.json").words, duration)
            rows.append([name, f"{measured.seconds:.1f}", f"{measured.peak_mib:,.0f}", *quality])
    print(f"{duration / 60:.1f} minutes, {len(' '.join(texts_of(clips)).split()):,} words\n")
    print_table(["Command", "Seconds", "Peak MiB", "Kept", "Label WER"], rows)


def harvested(folder: Path) -> list[Stretch]:
    cuts = read_manifest(folder / "train.jsonl")
    return [Stretch(cut.start, cut.start + cut.duration, [Word(cut.text, 0, 0)]) for cut in cuts]


def labels(arguments: argparse.Namespace) -> None:
    corpus, media = english(arguments.data), arguments.scratch / f"{arguments.split}-{arguments.minutes}.wav"
    clips = first_minutes(corpus[arguments.split] + corpus["train"], arguments.minutes)
    bounds, plain = join(clips, media), CtcTeacher.open(MODEL)
    sounds, papers, duration = heard(plain, media), [Paper.read(media.with_suffix(".txt"))], probe(media).duration
    truth = true_words(plain, sounds, texts_of(clips), bounds)
    estimate([arguments.data / "text/en/books.txt"], 3).save(arguments.scratch / "books")
    books, weight = CtcTeacher.open(MODEL, arguments.scratch / "books"), Options().text_weight
    ways = {
        "wav2vec 2.0, the text": lambda: plain.words_given(papers, weight, sounds),
        "wav2vec 2.0, the text and a trigram": lambda: books.words_given(papers, weight, sounds),
        "wav2vec 2.0, a trigram": lambda: books.words(sounds),
        "wav2vec 2.0 alone": lambda: plain.words(sounds),
    }
    rows = []
    for name, label in ways.items():
        started, words = time.process_time(), label()
        ours, seconds = select(words, duration).stretches, time.process_time() - started
        figures = (judged(stretches, truth, duration) for stretches in (ours, list(paper_filter(words))))
        rows.append([name, *next(figures), *next(figures), f"{seconds:.1f}"])
    print(f"{duration / 60:.1f} minutes, {len(truth):,} words\n")
    print_table(["Teacher", "Kept", "Label WER", "Kept by the paper's filter", "Label WER", "CPU seconds"], rows)

    started = time.process_time()
    timed = align(plain, sounds, Paper("", texts_of(clips)), duration)
    off = np.array([max(abs(a.start - b.start), abs(a.end - b.end)) for a, b in zip(timed, truth, strict=True)])
    figures = [np.mean([word.confidence > 0 for word in timed]), np.mean(off <= CLOSE)]
    row = [*(f"{share:.2%}" for share in figures), f"{off.max():.2f}", f"{time.process_time() - started:.1f}"]
    print_table(["Words aligned", f"Within {CLOSE} s", "Worst, s", "CPU seconds"], [row])


def training(arguments: argparse.Namespace) -> None:
    corpus, work = english(arguments.data), arguments.scratch
    seed, rest = corpus["train"][::SEED_SHARE], [each for n, each in enumerate(corpus["train"]) if n % SEED_SHARE]
    speakers = list(dict.fromkeys(clip.speaker for clip in rest))[: arguments.speakers]
    rest = [clip for clip in rest if clip.speaker in speakers]
    for name, clips in {
        "seed/train": seed,
        "seed/dev": corpus["dev"][::4],
        "seed/test": corpus["test"],
        "rest/train": rest,
    }.items():
        write_manifest(work / f"{name}.jsonl", clips)
    for speaker, clips in groupby(rest, lambda clip: clip.speaker):
        if not (media := work / f"joined/{speaker}.wav").exists():
            join(list(clips), media)
    lines = (arguments.data / "text/en/books.txt").read_text(encoding="utf-8").splitlines()
    step = sum(len(line.split()) for line in lines) // BOOK_WORDS
    write_text(work / "books.txt", "".join(f"{line}.\n\n" for line in lines[::step]))

    own, others = ({"name": name, "format": "lhotse", "path": name} for name in ("seed", "rest"))
    setups = {
        "20 minutes": {"train": SMALL_RECIPE["train"] | {"epochs": 16}},
        "The rest harvested": {
            "harvest": {
                "rounds": 1,
                "recordings": [f"joined/{each}.wav" for each in speakers],
                "teacher": "exp-0/model",
            }
        },
        "The rest with true transcripts": {"data": {"corpora": [own, others | {"splits": ["train"]}]}},
    }
    rows = []
    for number, (name, changes) in enumerate(setups.items()):
        write_text(work / "recipe.yaml", yaml.safe_dump(SMALL_RECIPE | {"data": {"corpora": [own]}} | changes))
        run(*HARKJE, "run", work, "--work", exp := work / f"exp-{number}")
        with (exp / "data/train.jsonl").open(encoding="utf-8") as cuts:
            minutes = sum(json.loads(cut)["duration"] for cut in cuts) / 60
        (scores,) = read_json(exp / "score/scores.json").values()
        rows.append([name, f"{minutes:.0f}", scores["dev"]["wer"], scores["test"]["wer"]])
    print_table(["Training speech", "Minutes", "Dev WER", "Test WER"], rows)
    before, after, true = (row[-1] for row in rows)
    print(f"Harvesting recovers {(before - after) / (before - true):.0%} of the gap.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)

    def add_job(job: Callable[[argparse.Namespace], None], summary: str) -> Callable[..., object]:
        command = jobs.add_parser(job.__name__, help=summary)
        command.set_defaults(run=job)
        return command.add_argument

    add = add_job(commands, "the time and memory of each command, with a recipe's model")
    add("work", type=Path, help="a finished recipe's work folder")
    add("--minutes", type=float, default=3, help="of its test clips, which are repeated if they are too few")
    add("--whisper", metavar="MODEL", help="a Whisper teacher too")

    add = add_job(labels, "what wav2vec 2.0 keeps of English, and how right it is")
    add("data", type=Path, help="the data root")
    add("scratch", type=Path, help="a folder that keeps the recording and its posteriors")
    add("--split", choices=("dev", "test"), default="test", help="training clips follow it")
    add("--minutes", type=int, default=60)

    add = add_job(training, "three small English systems")
    add("data", type=Path, help="the data root")
    add("scratch", type=Path, help="a folder that keeps the recordings and the models")
    add("--speakers", type=int, metavar="N", help="take the rest from only N of the 20")
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
