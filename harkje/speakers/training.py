"""Trains the convolutional embedder to name the speakers of a corpus, with an additive margin (Wang et al., 2018)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from harkje.audio.media import SAMPLE_RATE, Samples, read
from harkje.audio.perturb import at_speed, in_a_room
from harkje.corpora.utterance import Utterance
from harkje.errors import HarkjeError
from harkje.speakers.cnn import VoiceCnn
from harkje.speakers.corpus import speaker_name, voices_of
from harkje.speakers.embedder import CLIP, Embedder, as_batch, unit
from harkje.speakers.settings import CnnSettings
from harkje.training.loop import train

SPEEDS = (1.0, 0.9, 1.1)  # at another speed, a speaker counts as another person
MARGIN, SCALE = 0.2, 20.0
HELD_OUT = 20  # one utterance in so many gives the dev loss, for which the speakers must be known ones
MEASURED_SPEAKERS, MEASURED_UTTERANCES = 50, 5
Batch = Sequence[tuple[Utterance, int]]  # each with the seed of its clip


def train_embedder(
    training: Sequence[Utterance], dev: Sequence[Utterance], settings: CnnSettings, checkpoint: Path
) -> Embedder:
    """Learn from the utterances that have a speaker."""
    known, unseen = _by_speaker(training), _by_speaker(dev)
    if len(known) < 2:
        raise HarkjeError(
            f"training an embedder takes at least two speakers, and the training set names {len(known)};"
            " add a corpus with speakers, or remove the setting speakers.embedder"
        )
    torch.manual_seed(settings.seed)
    task = SpeakerTask(known, settings)
    train(task, settings, checkpoint)
    return Embedder(task.network, _spread(task.network, unseen if len(unseen) > 1 else known))


class SpeakerTask:
    """An epoch takes one clip of each utterance."""

    def __init__(self, speakers: dict[str, list[Utterance]], settings: CnnSettings) -> None:
        self.network = VoiceCnn(settings.width, settings.dimension)
        self._classes = nn.Linear(settings.dimension, len(speakers) * len(SPEEDS), bias=False)
        self.model = nn.ModuleList([self.network, self._classes])
        self._numbers = {name: number for number, name in enumerate(speakers)}
        self._batch_size = settings.batch_size
        self._train = [one for own in speakers.values() for number, one in enumerate(own, 1) if number % HELD_OUT]
        self._dev = [one for own in speakers.values() for one in own[HELD_OUT - 1 :: HELD_OUT]]

    def batches(self, random: np.random.Generator) -> list[Batch]:
        return self._batched(self._train, random)

    def dev_batches(self) -> list[Batch]:
        return self._batched(self._dev, np.random.default_rng(0))[:20] if self._dev else []

    def loss(self, batch: Batch, device: torch.device) -> tuple[Tensor, int]:
        clips, classes = zip(*(self._example(utterance, seed) for utterance, seed in batch), strict=True)
        vectors = nn.functional.normalize(self.network(as_batch(list(clips)).to(device)))
        cosines = (vectors @ nn.functional.normalize(self._classes.weight).T).float()
        targets = torch.tensor(classes, device=device)
        logits = SCALE * (cosines - MARGIN * nn.functional.one_hot(targets, cosines.shape[1]))
        return nn.functional.cross_entropy(logits, targets, reduction="sum"), len(batch)

    def after_step(self, step: int) -> None:
        """This network has no constraint to restore."""

    def _batched(self, utterances: Sequence[Utterance], random: np.random.Generator) -> list[Batch]:
        groups = np.array_split(random.permutation(len(utterances)), max(1, len(utterances) // self._batch_size))
        return [[(utterances[index], int(random.integers(2**32))) for index in group] for group in groups]

    def _example(self, utterance: Utterance, seed: int) -> tuple[Samples, int]:
        random = np.random.default_rng(seed)
        speed = int(random.integers(len(SPEEDS)))
        seconds = min(utterance.duration, SPEEDS[speed] * CLIP / SAMPLE_RATE)
        start = utterance.start + random.uniform(0, utterance.duration - seconds)
        clip = at_speed(np.resize(read(utterance.audio, start, seconds, utterance.channel), 2 * CLIP), SPEEDS[speed])
        person = self._numbers[speaker_name(utterance)] * len(SPEEDS) + speed
        return in_a_room(clip[:CLIP], random, noisy=0.5, reverberant=0.3), person


def _by_speaker(utterances: Sequence[Utterance]) -> dict[str, list[Utterance]]:
    speakers: dict[str, list[Utterance]] = {}
    for utterance in utterances:
        if utterance.speaker:
            speakers.setdefault(speaker_name(utterance), []).append(utterance)
    return speakers


def _spread(network: VoiceCnn, speakers: dict[str, list[Utterance]]) -> float:
    embedder, measured = Embedder(network, spread=1.0), list(speakers.values())[:MEASURED_SPEAKERS]
    voices = unit(np.stack([np.mean(voices_of(own[:MEASURED_UTTERANCES], embedder), 0) for own in measured]))
    return float(np.clip(1 - (voices @ voices.T)[np.triu_indices(len(voices), 1)].mean(), 0, 2))
