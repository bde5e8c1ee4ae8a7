import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from harkje.audio.media import write_wav
from harkje.audio.pauses import cut_at_pauses
from harkje.audio.perturb import at_speed
from harkje.audio.windows import End, windows_of


def noise(seconds, seed=0):
    return np.random.default_rng(seed).uniform(-0.5, 0.5, round(seconds * 16000)).astype(np.float32)


@given(st.floats(0, 12), st.integers(1, 40))
def test_windows_hold_every_sample_once_however_it_arrives(seconds, pieces):
    sound = noise(seconds)
    position = 0
    for start, samples in cut_at_pauses(np.array_split(sound, pieces), 3):
        assert round(start * 16000) == position
        assert 0 < len(samples) <= 3 * 16000
        assert np.array_equal(samples, sound[position : position + len(samples)])
        position += len(samples)
    assert position == len(sound)


def test_the_cut_falls_in_a_pause_and_not_in_a_stop():
    sound = noise(40)
    sound[25 * 16000 : int(25.4 * 16000)] *= 0.05
    sound[28 * 16000 : int(28.08 * 16000)] = 0
    _, (start, _) = cut_at_pauses([sound], 30)
    assert 25.1 < start < 25.3


def test_short_recordings_share_a_window_and_a_bad_one_stops_no_other(tmp_path):
    for name, seconds in (("a", 2), ("b", 3), ("c", 25)):
        write_wav(tmp_path / f"{name}.wav", noise(seconds))
    paths = [tmp_path / f"{name}.wav" for name in "axbc"]
    windows = list(windows_of(paths, 10, shared=True))
    ends = [part for window in windows for part in window.parts if isinstance(part, End)]
    assert [(end.duration, end.error is None) for end in ends] == [(2, True), (0, False), (3, True), (25, True)]
    second = windows[0].parts[3]
    assert np.array_equal(windows[0].samples()[second.offset :], second.samples)
    assert len(list(windows_of(paths, 10, shared=False))) == len(windows) + 1


def test_speed_moves_length_and_pitch_together():
    tone = np.sin(2 * np.pi * 1000 * np.arange(16000) / 16000).astype(np.float32)
    faster = at_speed(tone, 1.25)
    assert len(faster) == 12800
    assert np.abs(np.fft.rfft(faster)).argmax() * 16000 / len(faster) == 1250
