"""Stage 6: train the acoustic network. A run that was stopped resumes from its last checkpoint.

Reads   features/, lexicon/units/, lexicon/targets/{train,dev}.txt; for speaker input also data/ and speakers/
Writes  train/network.{safetensors,json}, train/units.json
        train/encoder/       the encoder, if it is fine-tuned
        train/voices/        each speaker's mean and embedding, if the network takes them
        log/curves/train/    for TensorBoard
"""

import torch

from harkje.acoustic.encoders import load_encoder
from harkje.acoustic.features import Features
from harkje.acoustic.inference import open_features
from harkje.acoustic.network import Network, Shape
from harkje.acoustic.settings import FeatureSettings, TrainSettings
from harkje.acoustic.start import continued, standardise
from harkje.acoustic.task import AcousticTask, Targets
from harkje.acoustic.tuning import merge_adapters, unfreeze
from harkje.acoustic.voices import write_voices
from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import SPLITS
from harkje.errors import HarkjeError
from harkje.lexicon.units import Units
from harkje.recipe.stage import Stage
from harkje.speakers.corpus import read_embeddings
from harkje.tables import read_keyed, read_keyed_lines
from harkje.training.loop import train


def run(stage: Stage) -> None:
    settings, front_end = stage.settings(TrainSettings), stage.settings(FeatureSettings)
    torch.manual_seed(settings.seed)
    units = Units.load(stage.input("lexicon/units"))
    targets = {split: read_targets(stage, split, units) for split in ("train", "dev")}
    if settings.speaker_input != "none":
        for split in SPLITS:
            keep_voices(stage, split, settings)
    features = {split: open_features(stage.input(f"features/{split}"), stage.output) for split in ("train", "dev")}

    pretrained = stage.input("features/encoder") if front_end.encoder else None
    encoder = load_encoder(pretrained, None) if pretrained and front_end.tuned_layers else None
    source = encoder or features["train"]
    shape = Shape(
        network=settings.network,
        inputs=source.dimension,
        input_shift=source.frame_shift,
        speaker_input=settings.speaker_input,
    )
    if settings.start_from:
        network = continued(stage.folder(settings.start_from), pretrained, shape, units)
    else:
        network = Network(shape, units)

    task = AcousticTask(network, encoder, features, targets, settings)
    if not settings.start_from:
        windows = features["train"].windows
        with torch.no_grad():
            standardise(network, torch.cat([task.frames("train", each) for each in windows[:: len(windows) // 50 + 1]]))
    if encoder:
        unfreeze(encoder, front_end.tuned_layers, front_end.adapter_rank, settings.encoder_pace)

    train(task, settings, stage.cache() / "checkpoint.safetensors", stage.curves())
    network.save(stage.output)
    if encoder:
        merge_adapters(encoder)
        encoder.save(stage.output / "encoder")
    (stage.cache() / "checkpoint.safetensors").unlink(missing_ok=True)


def read_targets(stage: Stage, split: str, units: Units) -> Targets:
    targets, path = {}, stage.input(f"lexicon/targets/{split}.txt")
    for name, (line, symbols) in read_keyed_lines(path).items():
        try:
            targets[name] = [units.ids[symbol] for symbol in symbols.split()]
        except KeyError as error:
            raise HarkjeError(f"{error} is not one of the units; run stage 3 again", path, line) from None
    return targets


def keep_voices(stage: Stage, split: str, settings: TrainSettings) -> None:
    """By the labels of stage 2, or else the corpus's own. An utterance with neither is a speaker by itself."""
    speakers = {each.id: each.speaker or each.id for each in read_manifest(stage.input(f"data/{split}.jsonl"))}
    if stage.has(f"speakers/{split}"):
        speakers |= read_keyed(stage.input(f"speakers/{split}/utt2spk"))
    embeddings = {} if settings.speaker_input == "mean" else read_embeddings(stage.input(f"speakers/{split}"))
    features = Features(stage.input(f"features/{split}"))
    write_voices(features, speakers, embeddings, settings.speaker_input, stage.output / "voices" / split)
