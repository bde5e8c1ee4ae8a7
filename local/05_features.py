"""Stage 5: pack the utterances into windows, and keep the front end's output for each.

Inputs:  data/{train,dev,test}.jsonl and their audio
Outputs: features/{train,dev,test}/; features/encoder/ if the front end is a pretrained encoder
"""

import logging

from harkje.acoustic.features import extract
from harkje.acoustic.frontends import load_front_end, save_encoder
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
        folders = [stage.source(folder) for folder in stage.find([settings.encoder])]
        save_encoder(str(folders[0]) if folders else settings.encoder, stage.output)
    front_end = load_front_end(stage.output, settings.precision)

    cache = stage.cache()  # a run that was stopped goes on from here
    for split in SPLITS:
        if split == "train":
            windows = training_windows(utterances[split], front_end.window, settings)
        else:
            windows = plain_windows(utterances[split], front_end.window)
        log.info("%s: %d windows, %.0f min", split, len(windows), sum(window.seconds for window in windows) / 60)
        extract(windows, front_end, cache / split)
    for split in SPLITS:
        (cache / split).rename(stage.output / split)
