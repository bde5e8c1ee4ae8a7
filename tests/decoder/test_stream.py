import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SPEECH = "wy hawwe it hûs sjoen de raad is tegen it gemeentehûs "


@settings(max_examples=6)
@given(seed=st.integers(0, 1000), cuts=st.lists(st.integers(0, 2200), max_size=10), margin=st.sampled_from([5, 9]))
def test_frames_fed_in_pieces_give_the_same_words_times_and_confidences(decoder, say, seed, cuts, margin):
    heard, biased = say(SPEECH * 20, noise=2, margin=margin, seed=seed), decoder.with_terms(["raad is tegen"])
    stream, words = biased.stream(0.02, 7), []
    for piece in np.split(heard, sorted(cuts)):
        words += stream.feed(piece)
        stream.pending()
    assert words + stream.finish() == biased.decode(heard, 0.02, 7)


def test_stable_words_follow_the_speech_closely_and_never_change(decoder, say):
    said = (SPEECH * 20).split()
    stream, final, shown = decoder.stream(0.02), [], []
    for count, word in enumerate(said, 1):
        final += stream.feed(say(f"{word} ", noise=1, seed=count))
        assert [each.text for each in final + stream.pending()] == said[:count]
        stable = [replace(each, confidence=1) for each in final + stream.stable()]
        assert stable[: len(shown)] == shown
        assert len(shown := stable) >= count - 5
    assert len(final) > 0


@pytest.mark.parametrize("margin", [3, 12])
def test_memory_does_not_grow_with_the_length(decoder, say, margin):
    heard, stream = say(SPEECH * 5, noise=1.5, margin=margin), decoder.with_settings(max_tokens=20).stream(0.02)

    def peak_after(pieces):
        for _ in range(pieces):
            stream.feed(heard)
        return tracemalloc.get_traced_memory()[1]

    stream.feed(heard)
    tracemalloc.start()
    try:
        assert 2 * peak_after(6) > peak_after(54)
    finally:
        tracemalloc.stop()
