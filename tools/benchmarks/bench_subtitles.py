"""Capitals and punctuation on held-out text, the share of cues that meet each profile, and the commands' times."""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from measure import HARKJE, print_table, run

from harkje.audio.pauses import PAUSE
from harkje.readable.restorer import Restorer
from harkje.subtitles.check import breaches, read_cues
from harkje.subtitles.cues import make_cues
from harkje.subtitles.formats import read_transcript, write_transcript
from harkje.subtitles.profiles import PROFILES
from harkje.text.documents import read_sentences
from harkje.text.normalise import normalise, plain_words
from harkje.transcript import Transcript, Word

KINDS = ("Sentence ends", "Capitals", "Capitals inside sentences", "Commas", "Question marks")


def marked(sentence: str, language: str) -> Iterator[tuple[str, list[bool | None]]]:
    """Each spoken word, and which of `KINDS` it has. Figures and abbreviations have no capital or comma to find."""
    words, pieces, done = normalise(sentence, language), {}, 0
    for piece in sentence.split():
        if len(plain := plain_words(piece) or []) == 1 and plain[0] in words[done:]:
            done = words.index(plain[0], done) + 1
            pieces[done - 1] = piece
    for place, word in enumerate(words):
        piece, is_last = pieces.get(place), place + 1 == len(words)
        capital, comma = (piece != piece.lower(), piece[-1] in ",;:") if piece else (None, None)
        yield word, [is_last, capital, capital if place else None, comma, is_last and sentence.endswith("?")]


def f1_row(name: str, restorer: Restorer, sentences: Iterable[str], language: str) -> list[object]:
    """The words come in one stream, with no pause and no speaker to help."""
    whole = (sentence for sentence in sentences if sentence[-1] in ".?!" and not sentence[0].islower())
    texts, truth = zip(*chain.from_iterable(marked(sentence, language) for sentence in whole), strict=True)
    spoken = Transcript(tuple(Word(text, at, at + 1, language) for at, text in enumerate(texts)), len(texts))
    started = time.process_time()
    restored = restorer(spoken)
    seconds, found = time.process_time() - started, np.zeros((len(texts), len(KINDS)), bool)
    for word in restored.readable().words:
        found[int(word.start), 1:3] = word.text != word.text.lower()
        found[int(word.end) - 1, [0, 3, 4]] = [word.text[-1] in marks for marks in (".?", ",", "?")]
    wanted = np.array(truth, float)
    found &= ~np.isnan(wanted)
    right, marks = (found & (wanted == 1)).sum(0), found.sum(0) + (wanted == 1).sum(0)
    scores = (f"{2 * hits / count:.2f}" if count else "-" for hits, count in zip(right, marks, strict=True))
    return [name, f"{len(texts):,}", *scores, f"{len(texts) / seconds:,.0f}"]


def text(arguments: argparse.Namespace) -> None:
    from harkje.readable.training import train_restorer

    data = arguments.data
    treebank = list(read_sentences(data / "text/fy/treebank.txt"))
    cut = len(treebank) * 9 // 10
    sources = [*sorted(data.glob("text/fy/*")), *sorted(data.glob("text/nl/*")), data / "council/earlier_minutes"]
    held_out = set(treebank[cut:])
    sentences = [sentence for path in sources for sentence in read_sentences(path) if sentence not in held_out]
    started = time.process_time()
    restorer = train_restorer(sentences, ("fy", "nl"))
    seconds = time.process_time() - started
    print(f"{sum(len(sentence.split()) for sentence in sentences):,} words; trained in {seconds:.0f} CPU seconds\n")
    _, *tests = sorted(data.glob("council/meetings/*/minutes.txt"))  # the first meeting is for tuning
    minutes, seen = [sentence for path in tests for sentence in read_sentences(path)], set(sentences)
    rows = [
        f1_row("Dutch minutes", restorer, minutes, "nl"),
        f1_row("The same, new sentences only", restorer, (s for s in minutes if s not in seen), "nl"),
        f1_row("Frisian treebank, last tenth", restorer, treebank[cut:], "fy"),
    ]
    print_table(("Text", "Words", *KINDS, "Words a CPU second"), rows)


def joined_transcripts(work: Path, split: str, is_tight: bool) -> list[Transcript]:
    """For each corpus, the words that stage 8 found in its clips, as in one recording of those clips."""
    from harkje.corpora.manifests import read_manifest
    from harkje.decoder.nbest import read_nbest
    from harkje.lexicon.writing import Writer

    lists, writer = read_nbest(work / f"decode/{split}.nbest.jsonl"), Writer.load(work / "lexicon/writing")
    restorer, transcripts = Restorer.load(work / "text/readable"), []
    for _, clips in groupby(read_manifest(work / f"data/{split}.jsonl"), lambda clip: clip.corpus):
        words, now = [], 0.0
        for clip in clips:
            said = writer.write(lists[clip.id][0].words)
            first, last = (said[0].start, said[-1].end) if is_tight and said else (0, clip.duration)
            words += [replace(word, start=now + word.start - first, end=now + word.end - first) for word in said]
            now += last - first + PAUSE
        transcripts.append(restorer(Transcript(tuple(words), now)))
    return transcripts


def cue_row(name: str, transcripts: Sequence[Transcript], scratch: Path) -> list[object]:
    profile, counts, shifts, seconds = PROFILES[name], Counter[str](), [], 0.0
    for transcript in transcripts:
        started = time.process_time()
        write_transcript(transcript, scratch / "cues.srt", profile)
        seconds += time.process_time() - started
        cues = read_cues(scratch / "cues.srt")
        found = breaches(cues, profile)
        counts["hurried"] += len({breach.line for breach in found if breach.kind in ("speed", "duration")})
        counts["other"] += sum(breach.kind not in ("speed", "duration") for breach in found)
        counts["lost"] += len(transcript.readable().text.split()) - sum(len(" ".join(c.lines).split()) for c in cues)
        shifts += [abs(cue.start_ms - 1000 * cue.lines[0][0].start) for cue in make_cues(transcript, profile)]
    share = f"{100 - 100 * counts['hurried'] / len(shifts):.1f}%"
    speed = f"{3600 * seconds / sum(transcript.duration for transcript in transcripts):.2f}"
    return [name, len(shifts), share, counts["other"], counts["lost"], f"{np.mean(shifts):.0f}", speed]


def cues(arguments: argparse.Namespace) -> None:
    if (work := arguments.sources[0]).is_dir():
        sets = {name: joined_transcripts(work, arguments.split, name == "Tight") for name in ("Joined", "Tight")}
    else:
        sets = {"Given": list(map(read_transcript, arguments.sources))}
    header = ("Profile", "Cues", "Speed and duration met", "Other breaches", "Words lost", "Mean shift, ms")
    with TemporaryDirectory() as scratch:
        rows = [[name, *cue_row(profile, sets[name], Path(scratch))] for name in sets for profile in PROFILES]
    print_table(("Speech", *header, "CPU seconds an hour"), rows)


def repeated(transcript: Transcript, seconds: float) -> Transcript:
    starts = np.arange(0, seconds, transcript.duration).tolist()
    words = (replace(word, start=at + word.start, end=at + word.end) for at in starts for word in transcript.words)
    return Transcript(tuple(word for word in words if word.end <= seconds), seconds)


def commands(arguments: argparse.Namespace) -> None:
    transcript, rows = read_transcript(arguments.transcript), []
    with TemporaryDirectory() as scratch:
        saved = Path(scratch, "long.json")
        for minutes in arguments.minutes:
            write_transcript(long := repeated(transcript, 60 * minutes), saved)
            render = (*HARKJE, "subtitles", "render", saved, "-o", scratch, "--format")
            runs = [run(*render, kind) for kind in ("srt", "ttml", "docx")]
            check = (*HARKJE, "subtitles", "check")
            runs += [run(*check, saved.with_suffix(suffix), statuses=(0, 1)) for suffix in (".srt", ".ttml")]
            costs = (f"{one.seconds:.2f} s, {one.peak_mib:.0f} MiB" for one in runs)
            rows.append([f"{minutes:g}", f"{len(long.words):,}", *costs])
    print_table(("Minutes", "Words", "render srt", "render ttml", "render docx", "check srt", "check ttml"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    job = jobs.add_parser("text", help="train on the open recipe's text, and restore held-out minutes")
    job.add_argument("data", type=Path, metavar="DATA")
    job.set_defaults(run=text)
    job = jobs.add_parser("cues", help="make and check the cues of joined clips, or of saved transcripts")
    job.add_argument("sources", type=Path, nargs="+", metavar="WORK|JSON")
    job.add_argument("--split", default="test")
    job.set_defaults(run=cues)
    job = jobs.add_parser("commands", help="time `subtitles render` and `check` on a transcript that is repeated")
    job.add_argument("transcript", type=Path, metavar="JSON")
    job.add_argument("--minutes", type=float, nargs="+", default=[10, 240, 2400])
    job.set_defaults(run=commands)
    arguments = parser.parse_args()
    arguments.run(arguments)
