"""Stage 11: write the model folder, and try it on a recording joined from test utterances.

Inputs:  train/, features/encoder/, decode/decoder/, lexicon/writing/; for the card data/, text/sources/ and score/
Outputs: model/, example/joined.{wav,srt}
"""

import shutil

import numpy as np

from harkje.acoustic.packing import plain_windows
from harkje.acoustic.settings import FeatureSettings
from harkje.audio.media import write_wav
from harkje.corpora.manifests import read_manifest
from harkje.files import read_lines, read_text, write_text
from harkje.model_folder import seal
from harkje.recipe.card import model_card
from harkje.recipe.stage import Stage
from harkje.recognizer import Recognizer
from harkje.subtitles.formats import write_transcript

EXAMPLE_SECONDS = 60


def run(stage: Stage) -> None:
    model = stage.output
    shutil.copytree(stage.input("train"), model / "acoustic")
    if stage.has("features/encoder"):
        shutil.copytree(stage.input("features/encoder"), model / "acoustic/encoder")
    shutil.copytree(stage.input("decode/decoder"), model / "decoder")
    shutil.copytree(stage.input("lexicon/writing"), model / "writing")
    seal(model, stage.languages)

    sources = sorted(stage.input("text/sources").glob("*.txt"))
    text_words = {path.stem: sum(len(line.split()) for _, line in read_lines(path)) for path in sources}
    speech = read_manifest(stage.input("data/train.jsonl"))
    results = read_text(stage.input("score/RESULTS.md"))
    encoder = stage.settings(FeatureSettings).encoder
    write_text(model / "README.md", model_card(stage.languages, encoder, speech, text_words, results))
    shutil.copyfile(stage.input("score/scores.json"), model / "scores.json")

    # Beside the model, which must hold no speech of the corpus.
    recording = model.with_name("example") / "joined.wav"
    window, *_ = plain_windows(read_manifest(stage.input("data/test.jsonl")), EXAMPLE_SECONDS)
    write_wav(recording, np.trim_zeros(window.samples(), "b"))
    write_transcript(Recognizer(model).transcribe(recording), recording.with_suffix(".srt"))
