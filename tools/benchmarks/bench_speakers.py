"""Diarization error on joined clips and on meetings, and its time: alone, in `transcribe`, and in stage 2."""

import argparse
import json
import random
import tempfile
import wave
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from measure import HARKJE, print_table, run
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate

from harkje.audio.media import SAMPLE_RATE, probe, read
from harkje.speakers.timeline import Turn, as_rttm
from harkje.tables import read_keyed, read_table, write_table

Clips = list[tuple[Path, str]]  # with their speakers
PARTS = ("diarization error rate", "confusion", "missed detection", "false alarm")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("error", "length", "cost", "stage"))
    parser.add_argument("data", type=Path, help="the folder that holds speech/en-librispeech and speech/en-ami")
    parser.add_argument("--splits", nargs="+", default=["dev", "test"], help="of LibriSpeech")
    parser.add_argument("--minutes", type=float, nargs="+", default=[10], help="of joined clips")
    parser.add_argument("--embedder", default="resemblyzer")
    parser.add_argument("--model", type=Path, help="for `cost`, which joins Dutch Common Voice clips")
    arguments = parser.parse_args()
    if arguments.what == "cost" and not arguments.model:
        parser.error("`cost` needs --model")
    clips = dutch_clips(arguments.data) if arguments.what == "cost" else english_clips(arguments.data, arguments.splits)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.what == "stage":
            rows = [stage_row(clips, length, Path(scratch, f"{length:g}")) for length in arguments.minutes]
            print_table(["Minutes", "Utterances", "Speakers", "Found", "Seconds", "Peak MiB"], rows)
            return
        meetings = [join(clips, length, Path(scratch, f"{length:g}-minutes.wav")) for length in arguments.minutes]
        if arguments.what == "length":
            lengths(meetings, arguments.embedder)
        elif arguments.what == "cost":
            costs(meetings, arguments.model)
        else:
            sets = {f"LibriSpeech, joined, {path.stem}": [path] for path in meetings}
            sets["AMI"] = sorted(arguments.data.glob("speech/en-ami/*.opus"))
            errors(sets, arguments.embedder, Path(scratch))


def english_clips(data: Path, splits: Sequence[str]) -> Clips:
    folder = data / "speech/en-librispeech"
    rows = (row for split in splits for _, row in read_table(folder / f"{split}.tsv", ["path", "speaker"]))
    return [(folder / row["path"], row["speaker"]) for row in rows]


def dutch_clips(data: Path) -> Clips:
    folder = data / "speech/commonvoice/nl"
    rows = read_table(folder / "dev.tsv", ["path", "client_id"])
    return [(folder / "clips" / row["path"], row["client_id"]) for _, row in rows]


def join(clips: Clips, minutes: float, path: Path) -> Path:
    """Speakers take turns of one clip, up to 0.6 s apart. A whole clip, pauses and all, is its speaker's."""
    chance, turns, time = random.Random(0), [], 0.0
    sounds: dict[Path, bytes] = {}
    waiting: Clips = []
    with wave.open(str(path), "wb") as out:
        out.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        while time < 60 * minutes:
            waiting = waiting or chance.sample(clips, len(clips))  # a long recording uses clips again
            clip, speaker = waiting.pop()
            if clip not in sounds:
                sounds[clip] = (np.clip(read(clip), -1, 1) * 32767).astype("<i2").tobytes()
            turns.append(Turn(time, time + len(sounds[clip]) / 2 / SAMPLE_RATE, speaker))
            out.writeframes(sounds[clip] + bytes(2 * chance.randrange(round(0.6 * SAMPLE_RATE))))
            time = out.tell() / SAMPLE_RATE
    path.with_suffix(".rttm").write_text(as_rttm(turns, path), encoding="utf-8")
    return path


def errors(sets: dict[str, list[Path]], embedder: str, scratch: Path) -> None:
    from harkje.speakers.diarizer import Diarizer

    diarizer, rows = Diarizer(embedder), []
    for name, paths in sets.items():
        for path in paths:
            (scratch / f"{path.stem}.found").write_text(as_rttm(diarizer.diarize(path), path), encoding="utf-8")
        rows.append([name, *score([(path, scratch / f"{path.stem}.found") for path in paths])])
    print_table(["Recordings", "Speakers", "Found", *PARTS], rows)


def lengths(meetings: list[Path], embedder: str) -> None:
    rows = []
    for path in meetings:
        done = run(*HARKJE, "diarize", path, "-o", path.with_suffix(".found"), "--embedder", embedder)
        figures = score([(path, path.with_suffix(".found"))])[:3]
        rows.append([path.stem, f"{done.seconds:.1f}", f"{done.cpu_seconds:.1f}", f"{done.peak_mib:.0f}", *figures])
    print_table(["Recording", "Seconds", "CPU seconds", "Peak MiB", "Speakers", "Found", PARTS[0]], rows)


def costs(meetings: list[Path], model: Path) -> None:
    """With `--fast`, of which the speakers take the largest share. Each command runs twice, in turn with the other."""
    rows = []
    for path in meetings:
        command = (*HARKJE, "transcribe", path, "--model", model, "-o", path.parent, "--fast", "--force")
        runs = [run(*command, *options) for options in [(), ("--speakers",)] * 2]
        plain, with_speakers = (sum(one.seconds for one in runs[first::2]) for first in (0, 1))
        shown = (f"{one.seconds:.1f} s, {one.peak_mib:.0f} MiB" for one in runs)
        rows.append([path.stem, *shown, f"{with_speakers / plain - 1:.0%}"])
    print_table(["Recording", *["--fast", "--fast --speakers"] * 2, "More time"], rows)


def stage_row(clips: Clips, minutes: float, root: Path) -> list[object]:
    """Stage 2 on a corpus of single clips that names no speaker."""
    shuffled = random.Random(0).sample(clips, len(clips))
    ends = np.cumsum([probe(path).duration for path, _ in shuffled])
    chosen = shuffled[: np.searchsorted(ends, 60 * minutes)]
    for split, some in {"train": chosen[2:], "dev": chosen[:1], "test": chosen[1:2]}.items():
        write_table(root / f"{split}.tsv", [{"path": str(path.resolve()), "text": "words"} for path, _ in some])
    corpus = {"name": "books", "format": "tsv", "path": ".", "language": "en"}
    (root / "recipe.yaml").write_text(json.dumps({"languages": ["en"], "data": {"corpora": [corpus]}}))
    run(*HARKJE, "run", root, "--corpus-root", root, "--stop-stage", "0")
    done = run(*HARKJE, "run", root, "--stage", "2", "--stop-stage", "2")
    found = {name for path in root.glob("exp/speakers/*/utt2spk") for name in read_keyed(path).values()}
    speakers = {speaker for _, speaker in chosen}
    return [f"{minutes:g}", len(chosen), len(speakers), len(found), f"{done.seconds:.1f}", f"{done.peak_mib:.0f}"]


def score(pairs: Sequence[tuple[Path, Path]]) -> list[object]:
    """Speakers, labels, and the error with its parts, for recordings and the RTTM files that were found for them."""
    metric, speakers, labels = DiarizationErrorRate(collar=0.25), 0, 0
    for media, found in pairs:
        truth = load_rttm(media.with_suffix(".rttm"))[media.stem]
        guess = load_rttm(found)[media.stem] if found.stat().st_size else Annotation()
        metric(truth, guess, uem=Timeline([Segment(0, probe(media).duration)]))
        speakers, labels = speakers + len(truth.labels()), labels + len(guess.labels())
    return [speakers, labels, f"{abs(metric):.1%}", *(f"{metric[part] / metric['total']:.1%}" for part in PARTS[1:])]


if __name__ == "__main__":
    main()
