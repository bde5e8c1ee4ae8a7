"""Live recognition by itself."""

from copy import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harkje import HarkjeError
from harkje.audio.media import SAMPLE_RATE
from harkje.live import listener as listening
from harkje.live.agreement import Agreement
from harkje.live.captions import Captioner
from harkje.live.conformer import StreamingConformer
from harkje.live.listener import STEP, Listener
from harkje.readable.restorer import Restorer
from harkje.scoring.errors import count_errors
from harkje.transcript import Word


def listen(system, pieces):
    """Each final word, with the time at which it became so."""
    listener = Listener(system, keep_up=False)
    found = [(word, listener.seconds) for piece in pieces for word in listener.feed(piece)]
    return found + [(word, listener.seconds) for word in listener.finish()]


def test_words_come_soon_and_are_those_of_the_recording(recognizer, speech, heard):
    found = listen(recognizer.system, np.array_split(speech, 100))
    assert count_errors(heard.text.split(), [word.text for word, _ in found]).wer <= 10
    assert np.median([time - word.end for word, time in found]) < 1.2
    assert found[-1][0].end == pytest.approx(heard.words[-1].end, abs=0.1)
    assert [word for word, _ in listen(recognizer.system, [speech])] == [word for word, _ in found]


def test_silence_hum_and_noise_have_no_words(recognizer):
    time = np.arange(5 * SAMPLE_RATE) / SAMPLE_RATE
    sounds = 0 * time, 0.2 * np.sin(2 * np.pi * 50 * time), np.random.default_rng(0).normal(0, 0.05, len(time))
    assert listen(recognizer.with_options(["Súdwest"]).system, np.float32(sounds)) == []


@pytest.mark.parametrize(("quick", "step", "longest"), [(False, 1.44, 9.21), (True, 0.36, 6)])
def test_an_encoder_that_pads_gets_whole_windows_less_often(recognizer, speech, heard, quick, step, longest):
    calls, model = [], copy(recognizer.system.acoustic)
    model.pads, model.window = True, 30
    model.hear = lambda samples, padded: calls.append((len(samples), padded)) or type(model).hear(model, samples)
    sound = np.resize(speech[: 3 * SAMPLE_RATE], round(9.21 * SAMPLE_RATE))
    listener = Listener(replace(recognizer.system, acoustic=model), quick, keep_up=False)
    words = listener.feed(sound) + listener.finish()
    sizes, paddings = zip(*calls, strict=True)
    assert (set(paddings), sizes[1] - sizes[0]) == ({not quick}, round(step * SAMPLE_RATE))
    assert max(sizes) == round(longest * SAMPLE_RATE)
    starts = [word.start for word in words if word.text == heard.words[1].text]
    assert starts == pytest.approx([heard.words[1].start + 3 * turn for turn in range(3)], abs=0.1)


def test_a_slow_machine_takes_longer_steps(recognizer, speech, monkeypatch):
    clock, steps, step = [0.0], [], Listener._step

    def slow(self, samples):
        clock[0] += 2.5 * STEP / SAMPLE_RATE
        steps.append(len(samples) // STEP)
        return step(self, samples)

    monkeypatch.setattr(Listener, "_step", slow)
    monkeypatch.setattr(listening, "perf_counter", lambda: clock[0])
    assert Listener(recognizer.system).feed(speech[: 10 * STEP])
    assert steps == [1, 3, 3, 3]


@settings(max_examples=5)
@given(sizes=st.lists(st.integers(1, 48), min_size=8, max_size=12))
def test_the_streaming_conformer_gives_the_networks_posteriors(conformer, speech, sizes):
    model, ends = conformer.acoustic, 480 * np.cumsum([48, *sizes])
    sound = np.resize(speech, ends[-1])
    stream = StreamingConformer(model)
    streamed = np.concatenate([stream.feed(piece) for piece in np.split(sound, ends[:-1])])
    whole = model.network(model.front_end(torch.from_numpy(np.pad(sound, (320, 0))))[1:-1])
    assert len(streamed) == len(whole) - 12
    np.testing.assert_allclose(streamed, whole[:-12], atol=2e-3)


def test_a_conformer_stream_does_not_depend_on_its_pieces(conformer, speech):
    assert Listener(conformer).keeps_state
    whole, cut = ([word for word, _ in listen(conformer, np.array_split(speech, count))] for count in (1, 77))
    assert whole == cut
    assert whole[-1].end == pytest.approx(len(speech) / SAMPLE_RATE, abs=0.2)


def test_a_whisper_model_is_refused():
    with pytest.raises(HarkjeError, match="cannot recognise live"):
        Listener(None)


def test_a_word_that_stays_is_final_sooner_than_one_that_wavers():
    def final_at(*guesses):
        agreement = Agreement()
        return next(step for step, word in enumerate(guesses) if agreement.settle([word], 1.3 + 0.3 * step))

    frisian, dutch = Word("hûs", 0.5, 1), Word("huis", 0.5, 1)
    assert (final_at(*[frisian] * 9), final_at(*[frisian, dutch] * 9)) == (1, 3)


@given(st.lists(st.lists(st.integers(1, 12), max_size=12), max_size=12))
def test_final_words_never_overlap_whatever_is_guessed(guesses):
    agreement, final = Agreement(), []
    for step, lengths in enumerate(guesses):
        times = np.cumsum([0, *lengths]) / 10
        final += agreement.settle([Word("a", *times[at : at + 2]) for at in range(len(lengths))], step / 2)
    times = [time for word in final + agreement.pending for time in (word.start, word.end)]
    assert times == sorted(times)


@pytest.mark.parametrize(
    ("ahead", "text"), [(3, "It is 3,5% mear. Dat is goed."), (0, "It is trije komma fiif prosint mear. Dat is goed.")]
)
def test_captions_only_grow_and_lose_no_word(ahead, text):
    spoken = ["eh", "it", "is", "trije", "komma", "fiif", "prosint", "mear", "dat", "is", "goed"]
    words = [Word(word, at := place / 3 + 1.2 * (place > 7), at + 0.3, "fy") for place, word in enumerate(spoken)]
    captioner, pieces = Captioner(Restorer()), []
    for place, word in enumerate(words, 1):
        pieces += captioner.add([word], words[place : place + ahead], is_silent=False)
    pieces += captioner.add([], [], is_silent=True)
    assert ("".join(piece.text for piece in pieces), captioner.partial) == (text, "")
