import numpy as np
import pytest

from harkje.audio.activity import speech_in
from harkje.audio.media import SAMPLE_RATE, read, write_wav
from harkje.speakers.diarizer import Diarizer
from harkje.speakers.timeline import read_timeline

ORDER = ["f2", "m1", "klatt", "m1", "f2", "klatt", "f2", "m1", "klatt"]


@pytest.fixture
def diarize(harkje, stand_in, tmp_path):
    def run(media, *options):
        assert harkje("diarize", media, "-o", tmp_path / "out.rttm", "--embedder", stand_in, *options).status == 0
        return read_timeline(tmp_path / "out.rttm", media)

    return run


def test_speakers_are_counted_and_named_in_order(diarize, corpus, tmp_path):
    truth = corpus.meeting(media := tmp_path / "Ried Súdwest 2.wav", ORDER)
    turns = diarize(media)
    assert [turn.speaker for turn in turns] == [{"f2": "S1", "m1": "S2", "klatt": "S3"}[voice] for voice in ORDER]
    assert [turn.start for turn in turns] == pytest.approx([turn.start for turn in truth], abs=0.3)
    assert (tmp_path / "out.rttm").read_text().startswith("SPEAKER Ried_Súdwest_2 1 0.000 ")


@pytest.mark.parametrize(("voices", "options", "labels"), [(["m1"] * 6, (), 1), (ORDER, ("--count", 2), 2)])
def test_number_of_labels(diarize, corpus, tmp_path, voices, options, labels):
    corpus.meeting(tmp_path / "a.wav", voices)
    assert len({turn.speaker for turn in diarize(tmp_path / "a.wav", *options)}) == labels


@pytest.mark.parametrize("sound", ["silence", "hum", "noise", "one sample"])
def test_no_speech_gives_no_turns(diarize, tmp_path, sound):
    time = np.arange(1 if sound == "one sample" else 10 * SAMPLE_RATE) / SAMPLE_RATE
    sounds = {"hum": np.sin(100 * np.pi * time), "noise": np.random.default_rng(0).standard_normal(len(time))}
    write_wav(tmp_path / "a.wav", 0.05 * sounds.get(sound, 0 * time))
    assert diarize(tmp_path / "a.wav") == []


def test_a_short_sound_goes_to_standard_output(harkje, stand_in, corpus, tmp_path):
    write_wav(tmp_path / "a.wav", read(corpus.clips["f2"][0], 0, 0.6))
    assert harkje("diarize", tmp_path / "a.wav", "--embedder", stand_in).out.split()[7:] == ["S1", "<NA>", "<NA>"]


def test_excerpts_may_come_in_any_order(stand_in, corpus):
    diarizer, sounds = Diarizer(stand_in), [read(corpus.clips[voice][-1]) for voice in ("m1", "f2", "m1")]
    heard = [diarizer.hear(3600 * hour, sound, speech_in(sound)) for hour, sound in enumerate(sounds)]
    turns = diarizer.turns(reversed(heard))
    assert [(round(turn.start / 3600), turn.speaker) for turn in turns] == [(0, "S1"), (1, "S2"), (2, "S1")]


def test_mistakes(harkje, stand_in, corpus, tmp_path):
    corpus.meeting(media := tmp_path / "a.wav", ["m1"])
    sound = media.read_bytes()
    (tmp_path / "empty.mp4").touch()
    for arguments, cause in [
        ((media, "-o", media), "the recording itself"),
        ((media, "--count", 0), "from 1 to 250"),
        ((tmp_path / "empty.mp4",), "is empty"),
        ((tmp_path / "absent.mp4",), "absent.mp4"),
    ]:
        outcome = harkje("diarize", *arguments, "--embedder", stand_in)
        assert outcome.status == 2
        assert cause in outcome.err
    assert media.read_bytes() == sound
