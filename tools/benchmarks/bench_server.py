"""`harkje serve`: live delay and accuracy, streams at once, the API's overhead, and the review page."""

import argparse
import asyncio
import json
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import torch
import yaml
from measure import HARKJE, print_table, run
from websockets.asyncio.client import connect

from harkje import Recognizer
from harkje.acoustic.frontends import Filterbank
from harkje.acoustic.network import Network, Shape
from harkje.acoustic.packing import Clip, Window
from harkje.audio.media import SAMPLE_RATE, Samples, write_wav
from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import Utterance
from harkje.lexicon.units import Units
from harkje.live.listener import Listener
from harkje.model_folder import copy_part, seal, verify
from harkje.scoring.errors import count_errors, scoring_words
from harkje.share import SHARE
from harkje.tables import read_keyed
from harkje.transcript import Transcript, Word

FRAME = SAMPLE_RATE // 10


def clips_of(arguments: argparse.Namespace, corpus: str | None = None) -> list[Utterance]:
    utterances = read_manifest(arguments.work / f"data/{arguments.split}.jsonl")
    return [each for each in utterances if each.corpus == corpus or corpus is None]


def joined(clips: Sequence[Utterance]) -> Samples:
    return Window([Clip(each) for each in clips]).render()[0]


def some_speech(arguments: argparse.Namespace, seconds: float) -> Samples:
    """Clips of all corpora, in a fixed random order."""
    clips = clips_of(arguments)
    random.Random(0).shuffle(clips)
    count = int(np.searchsorted(np.cumsum([each.duration for each in clips]), seconds)) + 1
    return np.resize(joined(clips[:count]), round(seconds * SAMPLE_RATE))


@contextmanager
def serving(model: Path, scratch: Path, *options: str) -> Iterator[str]:
    command = [*HARKJE, "serve", "--model", model, "--port", "0", "--data", scratch / "meetings"]
    with subprocess.Popen([*command, "--max-streams", "999", *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stderr if line.startswith("listening")).split()[2].rstrip(";")
        finally:
            process.terminate()


def accuracy(arguments: argparse.Namespace, scratch: Path) -> None:
    recognizer, rows = Recognizer(arguments.work / "model", fast=True), []
    texts = read_keyed(arguments.work / f"text/transcripts/{arguments.split}.txt")
    for corpus in arguments.corpus:
        write_wav(scratch / "joined.wav", sound := joined(clips := clips_of(arguments, corpus)[: arguments.clips]))
        reference = scoring_words(" ".join(texts[each.id] for each in clips), recognizer.system.decoder.languages)
        listener = Listener(recognizer.system, arguments.quick, keep_up=False)
        live = Transcript((*listener.feed(sound), *listener.finish()), listener.seconds)
        both = recognizer.transcribe(scratch / "joined.wav"), live
        rates = [count_errors(reference, scoring_words(each.text, ())).wer for each in both]
        rows.append([corpus, len(reference), *(f"{rate:.1f}" for rate in rates)])
    print_table(("Joined clips", "Words", "WER, `--fast`", "WER, live"), rows)


async def speak(url: str, sound: Samples, pace: float, wait: float = 0) -> tuple[list[dict], list[float], float]:
    """The final words, their delays, and how late the last reply was. `pace` 1 is real time, and 0 does not wait."""
    frames = np.split(np.round(sound * 32767).astype("<i2"), range(FRAME, len(sound), FRAME))
    await asyncio.sleep(wait)
    async with connect(url.replace("http", "ws") + "/ws", proxy=None) as socket:
        started, words, delays = time.perf_counter(), [], []

        async def send() -> None:
            for number, frame in enumerate(frames, 1):  # a frame can be sent once its last sample has been spoken
                await asyncio.sleep(started + pace * number * FRAME / SAMPLE_RATE - time.perf_counter())
                await socket.send(frame.tobytes())
            await socket.send('{"eof": 1}')

        sending = asyncio.create_task(send())
        async for message in socket:
            now, final = time.perf_counter() - started, json.loads(message).get("result", [])
            words += final
            delays += [now - word["end"] for word in final]
        await sending
    return words, delays, now - len(sound) / SAMPLE_RATE


def with_untrained_conformer(model: Path, speech: Samples, scratch: Path) -> Path:
    """A copy with the streaming variant's network. Its random weights give nonsense, and a blank in half the frames."""
    variant = yaml.safe_load((SHARE / "egs/open/variants/streaming.yaml").read_text(encoding="utf-8"))
    torch.manual_seed(0)
    shape = Shape(network=variant["train"]["network"], inputs=Filterbank.dimension, input_shift=Filterbank.frame_shift)
    network = Network(shape, Units.load(model / "acoustic"))
    features, last = Filterbank()(torch.from_numpy(speech)), network.module.eval().last
    network.module.mean.copy_(features.mean(0))
    last.weight.data *= 20  # as sure of itself as a trained one
    last.bias.data -= torch.from_numpy(network(features)).mean(0)
    scores = network(features)
    last.bias.data[network.units.blank] += float(np.median(scores.max(1) - scores[:, network.units.blank]))
    for part in "decoder", "readable", "writing":
        copy_part(model / part, scratch / "model" / part)
    (scratch / "model/acoustic").mkdir()
    network.save(scratch / "model/acoustic")
    seal(scratch / "model", verify(model).languages)
    return scratch / "model"


def streams(arguments: argparse.Namespace, scratch: Path) -> None:
    speech, rows = some_speech(arguments, arguments.voices * arguments.seconds), []
    sounds = np.array_split(speech, arguments.voices)

    async def together(count: int) -> list:
        return await asyncio.gather(*(speak(url, sounds[at % len(sounds)], 1, at / count) for at in range(count)))

    model = arguments.work / "model"
    model = with_untrained_conformer(model, sounds[0], scratch) if arguments.untrained else model
    with serving(model, scratch, *["--quick"] * arguments.quick) as url:
        alone = [asyncio.run(speak(url, sound, 0))[0] for sound in sounds] if max(arguments.count) > 1 else []
        for count in arguments.count:
            results = asyncio.run(together(count))
            same = sum(words == alone[at % len(sounds)] for at, (words, _, _) in enumerate(results)) if alone else ""
            delays = np.concatenate([delays for _, delays, _ in results])
            figures = *np.percentile(delays, (50, 90)), max(late for _, _, late in results)
            rows.append([count, same, len(delays), *(f"{figure:.2f}" for figure in figures)])
    print_table(("Streams", "As when alone", "Words", "Median delay, s", "90th percentile", "Behind at the end"), rows)


def live(arguments: argparse.Namespace, scratch: Path) -> None:
    """`harkje live` on a finished file, which it hears as fast as it can."""
    rows = []
    for seconds in arguments.seconds, 10 * arguments.seconds:
        write_wav(path := scratch / "speech.wav", some_speech(arguments, seconds))
        measured = run(*HARKJE, "live", path, "--model", arguments.work / "model", "--wait", "0.01", "-o", scratch)
        rows.append([f"{seconds:g}", f"{measured.seconds:.1f}", f"{measured.peak_mib:,.0f}"])
    print_table(("Seconds of speech", "Seconds", "Peak MiB"), rows)


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def api(arguments: argparse.Namespace, scratch: Path) -> None:
    import openai

    loading, path = ThreadPoolExecutor(1).submit(Recognizer, arguments.work / "model"), scratch / "short.wav"
    with serving(arguments.work / "model", scratch) as url:
        recognizer = loading.result()
        client = openai.OpenAI(base_url=f"{url}/v1", api_key="none")
        calls = (lambda: recognizer.transcribe(path), lambda: client.audio.transcriptions.create(file=path, model="m"))
        write_wav(path, some_speech(arguments, 3))
        for call in calls:  # a warm-up
            call()
        for seconds, runs in (arguments.seconds, arguments.runs), (10 * arguments.seconds, 1):
            write_wav(path, some_speech(arguments, seconds))
            times = [[seconds_of(call) for call in calls] for _ in range(runs)]
            direct, served = map(median, zip(*times, strict=True))
            more = 100 * (served / direct - 1)
            print(f"{seconds:g} s of speech: {direct:.3f} s in Python, {served:.3f} s by API, {more:+.1f}%", flush=True)


def long_meeting(hours: float) -> Transcript:
    """The mini corpus's sentences over and over, at 160 words a minute, with one word in ten unsure."""
    chance, words = random.Random(0), []
    texts = {
        code: (SHARE / f"lm/mini/text/{code}.txt").read_text(encoding="utf-8").splitlines() for code in ("fy", "nl")
    }
    while len(words) * 0.375 < 3600 * hours:
        model = Word("", 0, 0, chance.choice(list(texts)), speaker=f"S{len(words) // 200 % 20}")
        for text in chance.choice(texts[model.language]).split():
            start, confidence = len(words) * 0.375, 0.5 if chance.random() < 0.1 else 0.95
            words.append(replace(model, text=text, written=text, start=start, end=start + 0.3, confidence=confidence))
    return Transcript(tuple(words), words[-1].end)


# From a key's event to the end of the next frame that is painted.
_PAINTED = """() => { window.times = []; addEventListener("keydown", (event) => requestAnimationFrame(
    () => setTimeout(() => times.push(performance.now() - event.timeStamp))), true); }"""
_OPENED = """() => document.querySelector("#counts").textContent
    && new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""


def review(arguments: argparse.Namespace, scratch: Path) -> None:
    from playwright.sync_api import sync_playwright

    from harkje.server.cues import cues_to_edit
    from harkje.server.store import Options, Store
    from harkje.subtitles.profiles import PROFILES

    store, meetings, rows = Store(scratch / "meetings"), [], []
    for hours in arguments.hours / 10, arguments.hours:
        cues = cues_to_edit(heard := long_meeting(hours), PROFILES["netflix"])
        store.publish(key := store.create("Ried", Options(profile="netflix")), "running")
        store.finish(key, heard, cues)
        meetings.append((hours, key, len(cues)))
    store.close()
    with serving(arguments.work / "model", scratch) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for hours, key, count in meetings:
            page, opened = browser.new_page(), []
            for _ in range(3):
                page.goto(f"{url}/review?meeting={key}")
                opened.append(page.wait_for_function(_OPENED).json_value() / 1000)
            page.locator("#cues .text").nth(count // 2).click()
            page.wait_for_timeout(1000)
            page.evaluate(_PAINTED)
            page.keyboard.type("de begrutting foar takom jier ", delay=120)
            times = page.evaluate("times")
            download = seconds_of(partial(page.request.get, f"{url}/api/meetings/{key}/transcript.srt"))
            figures = f"{median(opened):.2f}", f"{median(times):.0f}", f"{max(times):.0f}", f"{download:.2f}"
            rows.append([hours, count, *figures])
            page.close()
    print_table(("Hours", "Cues", "Opens, s", "A key shows, median ms", "At worst", "SRT download, s"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = {job.__name__: job for job in (accuracy, streams, live, api, review)}
    parser.add_argument("job", choices=jobs)
    parser.add_argument("work", type=Path, help="a finished recipe's work folder")
    parser.add_argument("--split", default="test")
    parser.add_argument("--corpus", nargs="+", default=["commonvoice-fy", "commonvoice-nl"], help="for accuracy")
    parser.add_argument("--clips", type=int, help="only the first so many of each corpus")
    parser.add_argument("--quick", action="store_true", help="as for harkje live")
    parser.add_argument("--seconds", type=float, default=10, help="of each stream, or of the short file")
    parser.add_argument("--hours", type=float, default=4, help="of the meeting under review")
    parser.add_argument("--count", type=int, nargs="+", default=[1], help="of streams at once")
    parser.add_argument("--untrained", action="store_true", help="stream through a conformer with random weights")
    parser.add_argument("--runs", type=int, default=5, help="of the short file")
    parser.add_argument("--voices", type=int, default=1, help="different recordings among those streams")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        jobs[arguments.job](arguments, Path(scratch))


if __name__ == "__main__":
    main()
