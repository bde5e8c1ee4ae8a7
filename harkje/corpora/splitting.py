"""Dividing a corpus 80/10/10, with stretches of 15 minutes from different meetings as dev and test sets.

As in Bentum et al. (2022): no set leans on one meeting, and each holds speech long enough for a demonstration.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from harkje.corpora.utterance import Utterance

HELD_OUT_SHARE = 0.1
STRETCH_SECONDS = 15 * 60


def shuffle_key(name: str) -> bytes:
    """Sorts names into an order that looks random and is the same on every machine."""
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()


def assign_splits(utterances: Sequence[Utterance]) -> list[str]:
    """The split of each utterance. Where no meeting is named, a recording counts as one."""
    target = HELD_OUT_SHARE * sum(utterance.duration for utterance in utterances)
    meetings: dict[str, list[int]] = {}
    for index in sorted(range(len(utterances)), key=lambda index: _time_order(utterances[index])):
        meetings.setdefault(_meeting(utterances[index]), []).append(index)
    # A small corpus gets shorter stretches, so that each held-out set still has at least two.
    length = min(STRETCH_SECONDS, target / 2)
    queues = [
        sorted(_stretches(meetings[name], utterances, length), key=lambda run: shuffle_key(utterances[run[0]].id))
        for name in sorted(meetings, key=shuffle_key)
    ]
    # Every meeting gives one stretch before any gives a second.
    stretches = [stretch for turn in zip_longest(*queues) for stretch in turn if stretch]
    splits = ["train"] * len(utterances)
    held = {"test": 0.0, "dev": 0.0}
    taken: Counter[tuple[str, str]] = Counter()
    for stretch in stretches[:-1]:  # the last one is for training, however small the corpus
        meeting = _meeting(utterances[stretch[0]])
        duration = sum(utterances[index].duration for index in stretch)
        if roomy := [split for split, seconds in held.items() if not seconds or seconds + duration / 2 <= target]:
            split = min(roomy, key=lambda split: (taken[split, meeting], held[split]))
            held[split] += duration
            taken[split, meeting] += 1
            for index in stretch:
                splits[index] = split
    return splits


def _meeting(utterance: Utterance) -> str:
    return utterance.meeting or utterance.audio.name


def _time_order(utterance: Utterance) -> tuple[str, float, str]:
    """Sorts `chunk_9` before `chunk_10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(utterance.audio)), utterance.start, utterance.id


def _stretches(meeting: list[int], utterances: Sequence[Utterance], length: float) -> list[list[int]]:
    """Cut a meeting into runs of about `length` seconds of speech, and never where two utterances overlap."""
    total = sum(utterances[index].duration for index in meeting)
    even_length = total / max(1, round(total / length))
    stretches: list[list[int]] = [[]]
    spoken, audio, busy_until = 0.0, None, 0.0
    for index in meeting:
        utterance = utterances[index]
        if utterance.audio != audio:
            audio, busy_until = utterance.audio, 0.0
        is_due = spoken + utterance.duration / 2 > even_length * len(stretches)
        if is_due and stretches[-1] and utterance.start >= busy_until - 0.001:
            stretches.append([])
        stretches[-1].append(index)
        spoken += utterance.duration
        busy_until = max(busy_until, utterance.end)
    return stretches
