"""Stage 2: give a speaker to each utterance that has none. If all have one and no more is asked, nothing is written.

Inputs:  data/{train,dev,test}.jsonl and their audio
Outputs: speakers/{train,dev,test}/utt2spk          every utterance's id and speaker
         speakers/{train,dev,test}/embeddings.npy   with `embed`: a unit vector for each line of utt2spk
         speakers/embedder/                         with `embedder: cnn`
"""

import logging

import numpy as np

from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import SPLITS, Utterance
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
    from harkje.speakers.corpus import EMBEDDINGS, LABELS, find_speakers, speaker_name, voices_of
    from harkje.speakers.embedder import load_embedder

    for audio in {utterance.audio for utterance in utterances}:
        stage.source(audio)
    embedder = load_embedder(prepare_embedder(stage, settings, splits))
    wanted = utterances if settings.embed else unknown
    voices = dict(zip((one.id for one in wanted), voices_of(wanted, embedder), strict=True))
    found = find_speakers(unknown, voices, embedder.spread)
    log.info("%d utterances had no speaker; they have %d now", len(found), len(set(found.values())))

    for split, members in splits.items():
        write_keyed(stage.output / split / LABELS, {one.id: found.get(one.id) or speaker_name(one) for one in members})
        if settings.embed:
            np.save(stage.output / split / EMBEDDINGS, np.stack([voices[one.id] for one in members]))


def prepare_embedder(stage: Stage, settings: SpeakerSettings, splits: dict[str, list[Utterance]]) -> str:
    """Its name or its folder."""
    if settings.embedder == TRAINED_EMBEDDER:
        from harkje.speakers.training import train_embedder

        checkpoint = stage.cache() / "checkpoint.safetensors"  # a run that was stopped goes on from here
        train_embedder(splits["train"], splits["dev"], settings.cnn, checkpoint, stage.output / "embedder")
        return str(stage.output / "embedder")
    matches = [] if settings.embedder == DEFAULT_EMBEDDER else stage.find([settings.embedder])
    return str(stage.source(matches[0])) if matches else settings.embedder
