from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.harvest import selection
from harkje.harvest.selection import select
from harkje.transcript import Word

SHAPES = st.tuples(st.sampled_from([0, 0.1, 0.4, 2]), st.sampled_from([0.2, 0.7, 6]), st.floats(0, 1))


def words_of(shapes, text="raad"):
    words, time = [], 0.0
    for pause, length, confidence in shapes:
        words.append(Word(text, time + pause, time := time + pause + length, "nl", confidence))
    return words


@given(st.lists(SHAPES, max_size=60), st.floats(0, 0.99))
def test_stretches_are_sure_enough_and_all_time_is_accounted_for(shapes, least):
    words = words_of(shapes)
    duration = words[-1].end + 3 if words else 3
    stretches, seconds = select(words, duration, least)
    assert sum(seconds.values()) == pytest.approx(duration, abs=0.05)
    assert all(one.end <= other.start for one, other in pairwise(stretches))
    for start, end, own in stretches:
        assert selection.SHORTEST - 0.002 <= end - start <= selection.LONGEST + 0.002
        assert np.mean([word.confidence for word in own]) >= least
        assert list(own) == [word for word in words if start < (word.start + word.end) / 2 < end]


@pytest.mark.parametrize("seed", range(8))
def test_the_choice_equals_exhaustive_search(seed):
    random, size = np.random.default_rng(seed), 6
    worth, pauses = random.normal(0.1, 0.3, size), np.array([np.inf, *random.choice([0, 0.2, 2], size - 1), np.inf])
    times = np.cumsum([0, *random.choice([0.6, 6], size)])
    cuts = np.interp(pauses, (0, selection.CLEAN_PAUSE), selection.CUT_COSTS)

    def value(first, end):
        fits = 1 <= times[end] - times[first] <= 15 and (pauses[first + 1 : end] < 2).all()
        return worth[first:end].sum() - cuts[first] - cuts[end] if fits else -np.inf

    divisions = ([0, *(1 + np.flatnonzero(marks)), size] for marks in product((0, 1), repeat=size - 1))
    best = max(sum(max(value(*part), 0) for part in pairwise(bounds)) for bounds in divisions)
    found = selection._best_stretches(worth, pauses, times[:-1], times[1:])
    assert sum(value(*part) for part in found) == pytest.approx(best)


def test_a_doubtful_word_costs_only_itself():
    words = words_of([(0.1, 0.4, 0.1 if place == 8 else 0.99) for place in range(17)])
    stretches, seconds = select(words, 8.6)
    assert [each.words for each in stretches] == [words[:8], words[9:]]
    assert seconds["doubtful words"] == pytest.approx(0.5)


def test_a_recording_that_is_all_doubt_or_all_fillers_gives_nothing():
    assert not select(words_of([(0.1, 0.4, 0.5)] * 20), 10).stretches
    stretches, seconds = select(words_of([(0.1, 0.4, 1.0)] * 20, "eh"), 10)
    assert (stretches, seconds["fillers"]) == ([], pytest.approx(10))
