"""Stage 2: give a speaker to each utterance that has none. If all have one and no more is asked, nothing is written.

Inputs:  data/{train,dev,test}.jsonl and their audio
Outputs: speakers/{train,dev,test}/utt2spk          every utterance's id and speaker
         speakers/{train,dev,test}/embeddings.npy   with `embed`: a unit vector for each line of utt2spk
         speakers/embedder/                         the embedder, unless it is the default one
"""

import logging

import numpy as np

from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import SPLITS
from harkje.recipe.stage import Stage
from harkje.speakers.settings import DEFAULT_EMBEDDER, TRAINED_EMBEDDER, SpeakerSettings
from harkje.tables import write_keyed

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings = stage.settings(SpeakerSettings)
    splits = {split: read_manifest(stage.input(f"data/{split}.jsonl")) for split in SPLITS}
    utterances = [utterance for split in SPLITS for utterance in splits[split]]
    unknown = [utterance for utterance in utterances if settings.label and not utterance.speaker]
    if not (unknown or settings.embed or settings.embedder == TRAINED_EMBEDDER):
        return
    # Only now, since these import torch.
    from harkje.speakers.corpus import EMBEDDINGS, LABELS, find_speakers, given_speakers, voices_of
    from harkje.speakers.embedder import load_embedder
    from harkje.speakers.training import train_embedder

    for audio in {utterance.audio for utterance in utterances}:
        stage.source(audio)
    if settings.embedder == TRAINED_EMBEDDER:
        checkpoint = stage.cache() / "checkpoint.safetensors"  # a run that was stopped goes on from here
        embedder = train_embedder(splits["train"], splits["dev"], settings.cnn, checkpoint)
    else:
        name = settings.embedder
        embedder = load_embedder(name if name == DEFAULT_EMBEDDER else stage.model(name))
    embedder.save(stage.output / "embedder")

    wanted = utterances if settings.embed else unknown
    voices = dict(zip((one.id for one in wanted), voices_of(wanted, embedder), strict=True))
    found = find_speakers(unknown, voices, embedder.spread)
    if found:
        log.info("found %d speakers for %d utterances", len(set(found.values())), len(found))

    speakers = given_speakers(utterances) | found
    for split, members in splits.items():
        write_keyed(stage.output / split / LABELS, {one.id: speakers[one.id] for one in members})
        if settings.embed:
            np.save(stage.output / split / EMBEDDINGS, np.stack([voices[one.id] for one in members]))
