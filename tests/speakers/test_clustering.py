from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from harkje.speakers import clustering
from harkje.speakers.clustering import speakers_of
from harkje.speakers.embedder import unit
from harkje.speakers.tracing import CHANGE_IN_PAUSE, CHANGE_IN_SPEECH, Speech, trace, turns_of

SPREAD = 0.32


def items(truth, spread=SPREAD):
    """Two seconds of speech for each entry of `truth`, with voices that are `spread` apart."""
    random = np.random.default_rng(0)
    shared, *own = unit(random.standard_normal((max(truth) + 2, 256)))
    voices = np.sqrt(1 - spread) * shared + np.sqrt(spread) * np.array(own)
    noise = np.sqrt(clustering.DOUBT / 2) * unit(random.standard_normal((len(truth), 256)))
    return (2 * unit(voices[truth] + noise)).astype(np.float32), np.full(len(truth), 2.0)


@pytest.mark.parametrize("speakers", [1, 2, 8, 40])
def test_the_number_of_speakers_is_found(speakers):
    truth = np.arange(6 * speakers) % speakers
    assert adjusted_rand_score(truth, speakers_of(*items(truth), SPREAD)) == 1


def test_voices_that_a_room_makes_alike_stay_apart():
    truth = np.arange(240) % 8
    assert adjusted_rand_score(truth, speakers_of(*items(truth, spread=0.12), SPREAD)) == 1


def test_labels_hold_over_six_hours():
    truth = np.repeat(np.random.default_rng(1).integers(30, size=540), 20)
    truth[[0, 1, -2, -1]] = 30  # who only opens and closes the meeting
    assert adjusted_rand_score(truth, speakers_of(*items(truth), SPREAD)) == 1


def test_a_known_number_holds_across_blocks(monkeypatch):
    monkeypatch.setattr(clustering, "BLOCK", 20)
    truth = np.arange(150) // 10 % 5
    assert adjusted_rand_score(truth, speakers_of(*items(truth, spread=0.1), SPREAD, count=5)) == 1


def test_a_crowd_of_strangers_ends(monkeypatch):
    monkeypatch.setattr(clustering, "BLOCK", 20)
    assert len(set(speakers_of(*items(np.arange(100), spread=0.9), SPREAD))) == 100


@given(st.lists(st.integers(1, 3), min_size=1, max_size=3), st.integers(0, 1000))
def test_the_trace_is_the_best_path_and_its_turns_cover_the_speech(lengths, seed):
    random = np.random.default_rng(seed)
    speech, time = [], 0.0
    for length in lengths:
        times = time + random.uniform(0.05, 3) + 0.4 * np.arange(length + 1)
        speech.append(Speech(times, random.random((length, 2)).astype(np.float16)))
        time = times[-1]
    fits = 0.4 * np.concatenate([stretch.vectors for stretch in speech]).astype(float)
    costs = [CHANGE_IN_SPEECH if number else CHANGE_IN_PAUSE for length in lengths for number in range(length)]

    def score(path):
        return fits[range(len(path)), path].sum() - np.dot(costs[1:], np.diff(path) != 0)

    path = trace(speech, np.eye(2, dtype=np.float32))
    assert score(path) == pytest.approx(max(map(score, product((0, 1), repeat=len(path)))))
    turns = turns_of(speech, path, time)
    edges = [0, *(edge for turn in turns for edge in (turn.start, turn.end)), round(time, 3)]
    assert edges == sorted(edges)
    middles = [(start + end) / 2 for stretch in speech for start, end in pairwise(stretch.times)]
    found = [turn.speaker for middle in middles for turn in turns if turn.start < middle < turn.end]
    assert found == ["S1" if voice == path[0] else "S2" for voice in path]
