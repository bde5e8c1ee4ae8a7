"""The pipelines that `harkje transcribe` is timed against, each as a command that writes DIR/<media stem>.txt."""

import os
import sys
from functools import partial
from pathlib import Path


def faster_whisper(output: str, model: str, *media: str, batched: bool = False) -> None:
    """Beam 5, its most accurate mode; or greedy in batches of 8, its fastest."""
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    whisper = WhisperModel(model, compute_type="int8", cpu_threads=len(os.sched_getaffinity(0)))
    if batched:
        transcribe = partial(BatchedInferencePipeline(whisper).transcribe, batch_size=8, beam_size=1)
    else:
        transcribe = partial(whisper.transcribe, beam_size=5, vad_filter=True, condition_on_previous_text=False)
    for path in map(Path, media):
        segments, _ = transcribe(str(path), language="nl")
        Path(output, f"{path.stem}.txt").write_text(" ".join(segment.text for segment in segments), encoding="utf-8")


def transformers_pyctcdecode(output: str, model: str, arpa: str, *media: str) -> None:
    import torch
    from pyctcdecode import build_ctcdecoder
    from transformers import AutoModelForCTC, AutoProcessor

    from harkje.audio.media import SAMPLE_RATE, read

    network, processor = AutoModelForCTC.from_pretrained(model).eval(), AutoProcessor.from_pretrained(model)
    vocabulary = processor.tokenizer.get_vocab()
    labels = [symbol.lower() for symbol in sorted(vocabulary, key=vocabulary.get)]
    decoder = build_ctcdecoder(labels, arpa, unigrams=_unigrams(arpa), alpha=0.5, beta=1)
    for path in map(Path, media):
        with torch.inference_mode():
            logits = network(**processor(read(path), sampling_rate=SAMPLE_RATE, return_tensors="pt")).logits[0]
        Path(output, f"{path.stem}.txt").write_text(decoder.decode(logits.numpy()), encoding="utf-8")


def _unigrams(arpa: str) -> list[str]:
    with Path(arpa).open(encoding="utf-8") as lines:
        next(line for line in lines if line.startswith("\\1-grams"))
        return [line.split()[1] for line in iter(lines.readline, "\n")]


if __name__ == "__main__":
    whispers = {"whisper-beam": faster_whisper, "whisper-batched": partial(faster_whisper, batched=True)}
    (whispers | {"transformers": transformers_pyctcdecode})[sys.argv[1]](*sys.argv[2:])
