import random
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.corpora.splitting import assign_splits
from harkje.corpora.utterance import Utterance


def meetings(*minutes, seconds=6, step=7):
    """Meetings that are stored as numbered chunks of 50 utterances."""
    return [
        Utterance(f"{number}-{at}", Path(f"m{number}_{at // 50}.wav"), at % 50 * step, seconds, meeting=f"m{number}")
        for number, length in enumerate(minutes)
        for at in range(length * 60 // seconds)
    ]


def test_held_out_sets_are_quarters_of_an_hour_from_different_meetings():
    utterances = meetings(*(random.Random(number).randrange(80, 150) for number in range(26)))
    splits = assign_splits(utterances)
    for name in "dev", "test":
        assert splits.count(name) / len(splits) == pytest.approx(0.1, abs=0.005)
    runs = [
        (split, meeting, len(list(run)) / 10)
        for (split, meeting), run in groupby(zip(splits, (one.meeting for one in utterances), strict=True))
    ]
    for name in "dev", "test":
        held = [(meeting, minutes) for split, meeting, minutes in runs if split == name]
        assert all(13.5 < minutes < 16.5 for _, minutes in held)
        assert len({meeting for meeting, _ in held}) == len(held)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=5))
def test_any_corpus_gets_three_sets_whatever_its_order(minutes):
    utterances = meetings(*minutes)
    splits = dict(zip(utterances, assign_splits(utterances), strict=True))
    shuffled = random.Random(0).sample(utterances, len(utterances))
    assert dict(zip(shuffled, assign_splits(shuffled), strict=True)) == splits
    for name in "dev", "test":
        assert 0.05 <= list(splits.values()).count(name) / len(splits) <= 0.15


def test_overlapping_speech_stays_in_one_set():
    utterances = meetings(100, step=5)
    by_chunk = {(one.audio, split) for one, split in zip(utterances, assign_splits(utterances), strict=True)}
    assert len(by_chunk) == len({one.audio for one in utterances})
    assert {split for _, split in by_chunk} == {"train", "dev", "test"}
