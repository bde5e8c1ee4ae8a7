import gc
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from harkje.audio import media
from harkje.errors import HarkjeError


def chirp(rate, seconds=6):
    time = np.arange(rate * seconds) / rate
    return (0.5 * np.sin(2 * np.pi * (200 * time + 50 * time**2))).astype(np.float32)


def encode(path, codec, rate=48000, layout="mono", video=False, sound=True, delay=0, options=None):
    with av.open(str(path), "w", options=options) as container:
        pictures = container.add_stream("mpeg4", rate=5, width=32, height=32) if video else None
        track = container.add_stream(codec, rate=rate, layout=layout) if sound else None
        if pictures:
            for number in range(5 * (6 + delay)):
                picture = av.VideoFrame(32, 32, "yuv420p")
                picture.pts = number
                container.mux(pictures.encode(picture))
            container.mux(pictures.encode())
        if track:
            frame = av.AudioFrame.from_ndarray(np.tile(chirp(rate), (track.channels, 1)), "fltp", layout)
            frame.sample_rate, frame.pts, frame.time_base = rate, delay * rate, Fraction(1, rate)
            container.mux([*track.encode(frame), *track.encode()])
    return path


def likeness(samples, expected):
    count = min(len(samples), len(expected))
    return np.corrcoef(samples[:count], expected[:count])[0, 1]


@pytest.mark.parametrize(
    "name, codec, rate, layout, video",
    [
        ("a.wav", "pcm_s16le", 8000, "mono", False),
        ("a.flac", "flac", 44100, "stereo", False),
        ("a.mp3", "libmp3lame", 48000, "stereo", False),
        ("a.opus", "libopus", 48000, "mono", False),
        ("Ried Súdwest 2.mp4", "aac", 48000, "stereo", True),
        ("http:a.mkv", "flac", 48000, "5.1", True),
    ],
)
def test_any_container_gives_the_same_sound(tmp_path, name, codec, rate, layout, video):
    path = encode(tmp_path / name, codec, rate, layout, video)
    assert likeness(media.read(path), chirp(16000)) > 0.98
    assert media.probe(path).duration == pytest.approx(6, abs=0.06)
    assert likeness(media.read(path, 3.5, 1), chirp(16000)[56000:]) > 0.9
    assert len(media.read(path, 3.5, 1)) == 16000


def test_sound_that_starts_late_keeps_its_place_in_the_video(tmp_path):
    samples = media.read(encode(tmp_path / "late.mkv", "flac", video=True, delay=2))
    assert not samples[:32000].any()
    assert likeness(samples[32000:], chirp(16000)) > 0.98


def test_channels_and_wav_agree_with_libsndfile(tmp_path):
    soundfile.write(tmp_path / "two.wav", np.stack([chirp(16000), -0.5 * chirp(16000)], 1), 16000)
    assert media.read(tmp_path / "two.wav", channel=1) == pytest.approx(-0.5 * chirp(16000), abs=1e-4)
    with pytest.raises(HarkjeError, match="no channel 2"):
        media.read(tmp_path / "two.wav", channel=2)
    media.write_wav(tmp_path / "mix.wav", media.read(tmp_path / "two.wav"))
    assert np.abs(soundfile.read(tmp_path / "mix.wav")[0] - chirp(16000) / 4).max() < 1e-4


@pytest.mark.parametrize(
    "name, codec, options",
    [
        ("a.wav", "pcm_s16le", None),
        ("a.flac", "flac", None),
        ("a.mp3", "libmp3lame", None),
        ("a.opus", "libopus", None),
        ("a.mkv", "flac", None),
        ("a.mp4", "aac", None),
        ("a.mp4", "aac", {"movflags": "faststart"}),
    ],
)
def test_a_file_that_is_cut_off_is_refused(tmp_path, name, codec, options):
    path = encode(tmp_path / name, codec, options=options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    with pytest.raises(HarkjeError, match="cut off"):
        media.read(path)


def test_files_without_sound_name_the_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "text.mp4").write_text("aginda\n" * 100)
    encode(tmp_path / "mute.mp4", None, video=True, sound=False)
    media.write_wav(tmp_path / "header.wav", np.zeros(0, np.float32))
    causes = {"empty.wav": "is empty", "text.mp4": "not audio", "mute.mp4": "no sound track", "header.wav": "is empty"}
    for name, cause in causes.items():
        with pytest.raises(HarkjeError, match=f"{name}: .*{cause}"):
            media.read(tmp_path / name)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "closed.wav", "pcm_s16le")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile closed.wav\n")
    with pytest.raises(HarkjeError, match="not audio"):
        media.read(tmp_path / "list.mp4")


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="counts threads as Linux does")
def test_reading_many_clips_leaves_no_threads(tmp_path):
    soundfile.write(tmp_path / "a.wav", chirp(48000, 1), 48000)
    before = len(list(Path("/proc/self/task").iterdir()))
    gc.disable()  # the command line lets it come by seldom
    try:
        for _ in range(20):
            media.read(tmp_path / "a.wav")
        assert len(list(Path("/proc/self/task").iterdir())) < before + 10
    finally:
        gc.enable()
