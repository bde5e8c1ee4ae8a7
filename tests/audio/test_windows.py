import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.audio.activity import speech_chances
from harkje.audio.media import write_wav
from harkje.audio.pauses import cut_at_pauses
from harkje.audio.perturb import at_speed, reverberated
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


def test_short_recordings_share_a_window_and_a_bad_one_stops_no_other(tmp_path, spoken):
    for name, repeats in (("a", 1), ("b", 1), ("c", 8)):
        write_wav(tmp_path / f"{name}.wav", np.tile(spoken, repeats))
    paths = [tmp_path / f"{name}.wav" for name in "axbc"]
    windows = list(windows_of(paths, 10, shared=True))
    ends = [part for window in windows for part in window.parts if isinstance(part, End)]
    assert [round(end.duration * 16000 / len(spoken)) for end in ends] == [1, 0, 1, 8]
    assert [end.error is None for end in ends] == [True, False, True, True]
    first = windows[0]
    assert np.array_equal(first.samples()[round(first.offsets[1] * 16000) :], first.excerpts[1].samples)
    assert len(list(windows_of(paths, 10, shared=False))) == len(windows) + 1


@pytest.mark.parametrize("level", [1, 0.003])
def test_long_pauses_are_skipped_and_quiet_speech_is_not(tmp_path, spoken, level):
    pause = 0.002 * noise(50)
    write_wav(tmp_path / "a.wav", level * np.concatenate([pause, spoken, pause, spoken]))
    (window,) = windows_of([tmp_path / "a.wav"], 30, shared=True)
    seconds = len(spoken) / 16000
    for excerpt, start in zip(window.excerpts, (50, 100 + seconds), strict=True):
        assert start - 1 < excerpt.start < start
        assert seconds - 0.2 < excerpt.seconds < seconds + 1.5


def test_speech_chances_are_those_of_the_detectors_own_package(spoken):
    import silero_vad
    import torch

    expected = silero_vad.load_silero_vad(onnx=True).audio_forward(torch.from_numpy(spoken), 16000)[0]
    assert speech_chances(spoken) == pytest.approx(expected.numpy(), abs=1e-3)


def test_reverberation_lets_a_click_ring_on_and_keeps_its_time_and_energy():
    click = np.zeros(32000, np.float32)
    click[4000] = 1
    heard = reverberated(click, np.random.default_rng(0))
    assert (np.abs(heard).argmax(), heard @ heard) == (4000, pytest.approx(1, abs=1e-3))
    assert heard[4100:] @ heard[4100:] > 0.02


def test_speed_moves_length_and_pitch_together():
    tone = np.sin(2 * np.pi * 1000 * np.arange(16000) / 16000).astype(np.float32)
    faster = at_speed(tone, 1.25)
    assert len(faster) == 12800
    assert np.abs(np.fft.rfft(faster)).argmax() * 16000 / len(faster) == 1250
