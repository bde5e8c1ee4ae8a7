"""From `harkje new` to subtitles, on the synthetic corpus; then that model as users meet it."""

import json
import shutil
import subprocess
import sys

import av
import numpy as np
import pysubs2
import pytest
import soundfile
from scipy.signal import resample_poly

from harkje import HarkjeError, Recognizer
from harkje.audio.media import read, write_wav
from harkje.corpora.manifests import read_manifest
from harkje.decoder.decoder import Decoder
from harkje.scoring.errors import count_errors, scoring_words
from harkje.subtitles.formats import read_transcript
from harkje.text.tagger import Tagger

pytestmark = pytest.mark.xdist_group("mini")


@pytest.fixture(scope="module")
def recipe(mini_recipe):
    return mini_recipe


@pytest.fixture(scope="module")
def model(mini_work, tmp_path_factory):
    return shutil.copytree(mini_work / "model", tmp_path_factory.mktemp("moved") / "my model")


@pytest.fixture(scope="module")
def recognizer(model):
    return Recognizer(model)


@pytest.fixture(scope="module")
def clips(mini_work):
    return read_manifest(mini_work / "data/test.jsonl")


def wer(clips, text):
    reference = scoring_words(" ".join(clip.text for clip in clips), ())
    return count_errors(reference, scoring_words(text, ())).wer


def test_the_recipe_reaches_its_floor_and_then_has_nothing_to_do(harkje, recipe):
    *_, scores = json.loads((recipe / "exp/score/scores.json").read_text()).values()
    assert scores["test"]["wer"] <= 25
    again = harkje("run", recipe)
    assert "done in" not in again.err
    assert "WER" in again.out
    assert len(pysubs2.load(again.out.partition("Subtitles: ")[2].strip())) > 5


def test_a_changed_language_model_retrains_no_network(harkje, recipe, tmp_path):
    work = shutil.copytree(recipe / "exp", tmp_path / "exp")
    (tmp_path / "bigram.yaml").write_text("lm: {order: 2}")
    log = harkje("run", recipe, "--work", work, "--config", tmp_path / "bigram.yaml", "--stop-stage", 6).err
    assert [line.split()[1] for line in log.splitlines() if "done in" in line] == ["4"]


def test_new_keeps_off_a_folder_in_use(harkje, recipe):
    assert harkje("new", recipe).status == 2


def test_a_long_recording_gets_words_with_their_times_and_languages(recognizer, clips, tmp_path):
    pause = np.zeros(8000, np.float32)
    write_wav(tmp_path / "joined.wav", np.concatenate([x for clip in clips for x in (read(clip.audio), pause)]))
    transcript = recognizer.transcribe(tmp_path / "joined.wav")
    assert wer(clips, transcript.text) <= 25
    assert {word.language for word in transcript.words} == {"fy", "nl"}
    assert transcript.duration == pytest.approx(sum(clip.duration + 0.5 for clip in clips), abs=0.01)
    ends = np.cumsum([clip.duration + 0.5 for clip in clips])
    per_clip = np.searchsorted(ends - 0.25, [word.start for word in transcript.words])
    texts = [
        " ".join(w.text for w, at in zip(transcript.words, per_clip, strict=True) if at == n) for n in range(len(clips))
    ]
    assert np.mean([wer([clip], text) for clip, text in zip(clips, texts, strict=True)]) <= 30


def test_bad_files_are_named_and_the_others_are_done(harkje, model, clips, tmp_path):
    sound = np.concatenate([read(clip.audio) for clip in clips[:4]])
    soundfile.write(tmp_path / "Ried Súdwest 2.1.flac", np.tile(resample_poly(sound, 3, 1)[:, None], 2), 48000)
    soundfile.write(tmp_path / "phone.wav", resample_poly(sound, 1, 2), 8000)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "half.wav").write_bytes((tmp_path / "phone.wav").read_bytes()[:50000])
    names = ["empty.mp4", "Ried Súdwest 2.1.flac", "gone.mp3", "half.wav", "phone.wav"]
    out = tmp_path / "my out"
    outcome = harkje("transcribe", *(tmp_path / name for name in names), "--model", model, "-o", out)
    assert outcome.status == 2
    for cause in ("empty.mp4: the file is empty", "gone.mp3: No such file", "half.wav: the file is cut off"):
        assert cause in outcome.err
    stems = ("Ried Súdwest 2.1", "phone")
    assert {path.name for path in out.glob("[!.]*")} == {
        f"{stem}.{kind}" for stem in stems for kind in ("txt", "json", "srt")
    }
    assert wer(clips[:4], read_transcript(out / "Ried Súdwest 2.1.json").text) <= 30
    assert read_transcript(out / "phone.json").words


def test_two_recordings_never_write_one_file(harkje, model, tmp_path):
    outcome = harkje("transcribe", "a/raad.mp4", "b/raad.wav", "--model", model, "-o", tmp_path)
    assert (outcome.status, "the same files" in outcome.err) == (2, True)


def test_silence_hum_and_noise_give_no_words(model, tmp_path):
    time = np.arange(60 * 16000) / 16000
    noise = np.random.default_rng(0).standard_normal(len(time))
    sounds = [0 * time, 0.1 * np.sin(2 * np.pi * 50 * time), 0.001 * noise, 0.1 * noise]
    write_wav(tmp_path / "room.wav", np.concatenate(sounds).astype(np.float32))
    assert Recognizer(model, terms=["Sneek", "de Fryske Marren"]).transcribe(tmp_path / "room.wav").words == ()


def test_each_missing_or_cut_off_file_of_a_model_is_named(model, tmp_path):
    copy = shutil.copytree(model, tmp_path / "copy")
    needed = [path for path in copy.rglob("*") if path.is_file() and path.name not in ("README.md", "scores.json")]
    assert {path.suffix for path in needed} <= {".json", ".safetensors", ".npy", ".txt", ".tsv"}
    for path in needed:
        content = path.read_bytes()
        path.unlink()
        with pytest.raises(HarkjeError, match=path.name):
            Recognizer(copy)
        if path.suffix in (".json", ".safetensors", ".npy"):
            path.write_bytes(content[: len(content) // 2])
            with pytest.raises(HarkjeError, match=path.name):  # only adapting reads the tagger
                Tagger.load(path.parent) if path.match("tagger/*.json") else Recognizer(copy)
        path.write_bytes(content)


def damaged_copies(array):
    yield array.astype(array.dtype.newbyteorder())
    for name in array.dtype.names or [...]:
        if name != "label":  # a hash, which can have any value
            wrong = array.copy()
            wrong[name][len(wrong) // 2] = np.nan if wrong[name].dtype.kind == "f" else 10**9
            yield wrong


def test_each_array_of_a_decoder_with_a_wrong_type_index_or_nan_is_named(model, tmp_path):
    copy = shutil.copytree(model / "decoder", tmp_path / "copy")
    paths = list(copy.rglob("*.npy"))
    assert len(paths) == 9
    for path in paths:
        array = np.load(path)
        for wrong in damaged_copies(array):
            np.save(path, wrong)
            with pytest.raises(HarkjeError, match=f"{path.name}: this file is damaged"):
                Decoder.load(copy)
        np.save(path, array)
    header = json.loads((copy / "lm/ngram.json").read_bytes())
    (copy / "lm/ngram.json").write_text(json.dumps({**header, "words": [*header["words"][:-1], 7]}))
    with pytest.raises(HarkjeError, match=r"ngram\.json: this file is damaged"):
        Decoder.load(copy)


def test_a_video_is_transcribed_and_one_without_sound_is_named(harkje, model, clips, tmp_path):
    for name, has_sound in ("mute.mp4", False), ("Ried Súdwest 2.mp4", True):
        with av.open(tmp_path / name, "w") as video:
            pictures = video.add_stream("mpeg4", 1, width=16, height=16)
            if has_sound:
                frame = av.AudioFrame.from_ndarray(
                    np.concatenate([read(c.audio) for c in clips[:4]])[None], "flt", "mono"
                )
                frame.sample_rate, sound = 16000, video.add_stream("aac", 48000, layout="stereo")
                video.mux([*sound.encode(frame), *sound.encode()])
            video.mux([*pictures.encode(av.VideoFrame(16, 16)), *pictures.encode()])
    outcome = harkje("transcribe", *sorted(tmp_path.iterdir(), reverse=True), "--model", model, "-o", tmp_path)
    assert (outcome.status, "mute.mp4" in outcome.err, "no sound track" in outcome.err) == (2, True, True)
    assert wer(clips[:4], read_transcript(tmp_path / "Ried Súdwest 2.json").text) <= 30


def test_a_model_of_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "model.json").write_text('{"format": 2}')
    with pytest.raises(HarkjeError, match="upgrade Harkje"):
        Recognizer(tmp_path)


def test_the_card_names_the_data_and_the_scores(model, recipe):
    card = (model / "README.md").read_text()
    assert all(text in card for text in ("| mini | fy, nl |", "WER"))
    assert not any(str(recipe).encode() in path.read_bytes() for path in model.rglob("*") if path.is_file())


def test_help_imports_no_heavy_library():
    script = """
import contextlib, sys
from harkje.cli import COMMANDS, main
for command in COMMANDS:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
sys.exit(sorted({"torch", "numba", "sklearn", "scipy"} & set(sys.modules)) or 0)
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (0, "")
