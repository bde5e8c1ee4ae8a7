"""Packs utterances into full windows, which is how a front end meets a long recording too."""

from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from harkje.acoustic.settings import FeatureSettings
from harkje.audio.media import SAMPLE_RATE, Samples, read
from harkje.audio.pauses import PAUSE
from harkje.audio.perturb import at_speed, in_a_room, no_speech
from harkje.corpora.utterance import Utterance
from harkje.errors import HarkjeError

MAX_SECONDS = 120
MAX_COPIES = 10  # for the sake of balance
NO_SPEECH_SHARE = 0.015  # of the training windows


@dataclass(frozen=True)
class Clip:
    utterance: Utterance
    speed: float = 1.0
    pause: float = PAUSE

    @property
    def seconds(self) -> float:
        return self.utterance.duration / self.speed + self.pause


@dataclass(frozen=True)
class Window:
    """Clips one after another. A window with a seed is for training, and is perturbed; without clips it is noise."""

    clips: Sequence[Clip]
    seconds: float
    seed: int | None = None

    def spans(self) -> list[tuple[str, float, float]]:
        """Each utterance's id, start and end; together they cover the window's speech and pauses."""
        ends = np.cumsum([clip.seconds for clip in self.clips])
        return [(clip.utterance.id, end - clip.seconds, end) for clip, end in zip(self.clips, ends, strict=True)]

    def samples(self) -> Samples:
        sound = np.zeros(round(self.seconds * SAMPLE_RATE), np.float32)
        for clip, (_, start, _) in zip(self.clips, self.spans(), strict=True):
            said = clip.utterance
            speech = at_speed(read(said.audio, said.start, said.duration, said.channel), clip.speed)
            place = sound[round((start + clip.pause / 2) * SAMPLE_RATE) :][: len(speech)]
            place[:] = speech[: len(place)]
        if self.seed is None:
            return sound
        random = np.random.default_rng(self.seed)
        return in_a_room(sound, random) if self.clips else no_speech(len(sound), random)


def plain_windows(utterances: Sequence[Utterance], seconds: float) -> list[Window]:
    """Windows for decoding, in the order of the corpus."""
    groups: list[list[Clip]] = []
    for clip in map(Clip, _checked(utterances)):
        if not groups or _length(groups[-1]) + clip.seconds > seconds:
            groups.append([])
        groups[-1].append(clip)
    return [Window(group, max(seconds, _length(group))) for group in groups]


def training_windows(utterances: Sequence[Utterance], seconds: float, settings: FeatureSettings) -> list[Window]:
    """Windows of perturbed copies, in which speakers and languages follow each other at random."""
    random = np.random.default_rng(settings.seed)
    copies = copies_per_language(utterances, settings)
    clips = []
    for utterance in _checked(utterances):
        count = copies[utterance.language]
        for position in (np.arange(count) + random.random(count)) / count:  # spread over the range of speeds
            speed = round(1 + settings.speed_change * (2 * position - 1), 2)
            clips.append(Clip(utterance, speed, random.uniform(0.02, PAUSE)))
    groups = _best_fit([clips[index] for index in random.permutation(len(clips))], seconds)
    groups += [[] for _ in range(round(NO_SPEECH_SHARE * len(groups)))]
    return [Window(group, max(seconds, _length(group)), int(random.integers(2**32))) for group in groups]


def copies_per_language(utterances: Sequence[Utterance], settings: FeatureSettings) -> dict[str, int]:
    seconds: Counter[str] = Counter()
    for utterance in utterances:
        seconds[utterance.language] += utterance.duration  # type: ignore[assignment]
    wanted = {language: round(60 * settings.balance_minutes / total) for language, total in seconds.items()}
    return {language: max(settings.copies, min(count, MAX_COPIES)) for language, count in wanted.items()}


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


def _length(clips: Sequence[Clip]) -> float:
    return sum(clip.seconds for clip in clips)


def _checked(utterances: Sequence[Utterance]) -> Sequence[Utterance]:
    for utterance in utterances:
        if utterance.duration > MAX_SECONDS:
            raise HarkjeError(
                f"utterance {utterance.id} lasts {utterance.duration:.0f} s; cut it to {MAX_SECONDS} s or less",
                utterance.audio,
            )
    return utterances
