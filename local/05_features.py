"""Stage 5: pack the utterances into windows, and keep the front end's output for each.

Reads   data/{train,dev,test}.jsonl and their audio
Writes  features/{train,dev,test}/   frames; or samples, for an encoder that stage 6 fine-tunes
        features/encoder/            the pretrained encoder, if that is the front end
"""

import logging

from harkje.acoustic.encoders import keep_encoder
from harkje.acoustic.features import extract
from harkje.acoustic.frontends import Waveform, load_front_end
from harkje.acoustic.packing import plain_windows, training_windows
from harkje.acoustic.settings import FeatureSettings
from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import SPLITS
from harkje.recipe.stage import Stage

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings = stage.settings(FeatureSettings)
    utterances = {split: read_manifest(stage.input(f"data/{split}.jsonl")) for split in SPLITS}
    for audio in {utterance.audio for split in SPLITS for utterance in utterances[split]}:
        stage.source(audio)

    if settings.encoder:
        keep_encoder(stage.model(settings.encoder), stage.output / "encoder")
    front_end = load_front_end(stage.output, settings.precision)
    if settings.tuned_layers:
        front_end = Waveform(front_end)

    cache = stage.cache()  # a run that was stopped goes on from here
    for split in SPLITS:
        if split == "train":
            windows = training_windows(utterances[split], front_end.window, settings)
        else:
            windows = plain_windows(utterances[split], front_end.window)
        log.info("%s: %d windows, %.0f min", split, len(windows), sum(window.seconds for window in windows) / 60)
        extract(windows, front_end, settings, cache / split)
    for split in SPLITS:
        (cache / split).rename(stage.output / split)
