"""Packs utterances into windows, which is how a front end meets a long recording too."""

from bisect import bisect_right, insort
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harkje.acoustic.balance import copies_of
from harkje.acoustic.settings import FeatureSettings
from harkje.audio.media import SAMPLE_RATE, Samples, read
from harkje.audio.pauses import PAUSE, trimmed
from harkje.audio.perturb import at_speed, in_a_room, no_speech
from harkje.corpora.utterance import Utterance
from harkje.errors import HarkjeError

MAX_SECONDS = 120
NO_SPEECH_SHARE = 0.01  # of the training windows
SHORT_SECONDS = 8.0


@dataclass(frozen=True)
class Clip:
    utterance: Utterance
    speed: float = 1.0
    pause: float = PAUSE  # with none, the clip loses its own silent ends too

    @property
    def seconds(self) -> float:
        """At most."""
        return self.utterance.duration / self.speed + self.pause

    def samples(self) -> Samples:
        said = self.utterance
        speech = at_speed(read(said.audio, said.start, said.duration, said.channel), self.speed)
        return np.pad(speech, int(self.pause / 2 * SAMPLE_RATE)) if self.pause else trimmed(speech)


@dataclass(frozen=True)
class Window:
    """Clips one after another. A window with a seed is for training, and is perturbed; without clips it is noise."""

    clips: Sequence[Clip]
    seed: int | None = None
    padded: bool = True

    @property
    def seconds(self) -> float:
        return sum(clip.seconds for clip in self.clips) or SHORT_SECONDS

    def render(self, settings: FeatureSettings | None = None) -> tuple[Samples, list[int]]:
        """The sound, and the sample at which each clip ends."""
        random = np.random.default_rng(self.seed)
        if not self.clips:
            return no_speech(round(self.seconds * SAMPLE_RATE), random), []
        parts = [clip.samples() for clip in self.clips]
        sound = np.concatenate(parts)
        if settings and self.seed is not None:
            sound = in_a_room(sound, random, settings.noisy, settings.reverberant)
        return sound, np.cumsum([len(part) for part in parts]).tolist()


def plain_windows(utterances: Sequence[Utterance], seconds: float) -> list[Window]:
    """Windows for decoding, in the order of the corpus."""
    groups: list[list[Clip]] = []
    for clip in map(Clip, _checked(utterances)):
        if not groups or Window([*groups[-1], clip]).seconds > seconds:
            groups.append([])
        groups[-1].append(clip)
    return [Window(group) for group in groups]


def training_windows(utterances: Sequence[Utterance], seconds: float, settings: FeatureSettings) -> list[Window]:
    """Windows of perturbed copies, in which speakers and languages follow each other at random."""
    random = np.random.default_rng(settings.seed)
    copies = copies_of(utterances, settings)
    clips = []
    for utterance in _checked(utterances):
        count = int(copies[utterance.language, utterance.corpus] + random.random())
        for position in (np.arange(count) + random.random(count)) / count:  # spread over the range of speeds
            speed = round(1 + settings.speed_change * (2 * position - 1), 2)
            pause = 0 if random.random() < settings.spliced else random.uniform(0.02, PAUSE)
            clips.append(Clip(utterance, speed, pause))
    clips = [clips[index] for index in random.permutation(len(clips))]
    short = round(settings.short * len(clips))
    groups = [(group, False) for group in _best_fit(clips[:short], min(SHORT_SECONDS, seconds))]
    groups += [(group, True) for group in _best_fit(clips[short:], seconds)]
    groups += [
        ([], number % 2 == 0) for number in range(round(NO_SPEECH_SHARE * len(groups) * seconds / SHORT_SECONDS))
    ]
    return [Window(group, int(random.integers(2**32)), padded) for group, padded in groups]


def _best_fit(clips: Sequence[Clip], seconds: float) -> list[list[Clip]]:
    groups: list[list[Clip]] = []
    room: list[tuple[float, int]] = []  # seconds left and group, sorted
    for clip in clips:
        place = bisect_right(room, (clip.seconds, -1))
        left, group = room.pop(place) if place < len(room) else (seconds, len(groups))
        if group == len(groups):
            groups.append([])
        groups[group].append(clip)
        insort(room, (left - clip.seconds, group))
    return groups


def _checked(utterances: Sequence[Utterance]) -> Sequence[Utterance]:
    for utterance in utterances:
        if utterance.duration > MAX_SECONDS:
            raise HarkjeError(
                f"utterance {utterance.id} lasts {utterance.duration:.0f} s; cut it to {MAX_SECONDS} s or less",
                utterance.audio,
            )
    return utterances
