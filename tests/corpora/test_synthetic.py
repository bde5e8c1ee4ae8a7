import re
import shutil

import numpy as np
import pytest

from harkje.audio import media
from harkje.corpora.synthetic import synthesise
from harkje.corpora.utterance import SPLITS, Span
from harkje.errors import HarkjeError
from harkje.share import SHARE

MINI = SHARE / "lm" / "mini"


@pytest.fixture
def script(tmp_path):
    folder = tmp_path / "script"
    folder.mkdir()
    shutil.copy(MINI / "voices.json", folder)
    (folder / "train.txt").write_text("fy Wy hawwe it [nl bestemmingsplan] besprutsen.\n\nnl Dank u wel.\n")
    (folder / "dev.txt").write_text("nl Dank u wel.\n")
    (folder / "test.txt").write_text("fy Tige tank.\nnl Ik sluit de vergadering.\n")
    return folder


def test_sentences_become_speech_with_their_switches(script, tmp_path):
    corpus = synthesise(script, tmp_path / "audio", "demo")
    first, second = corpus["train"]
    assert first.spans == (Span("Wy hawwe it", "fy"), Span("bestemmingsplan", "nl"), Span("besprutsen.", "fy"))
    assert (first.language, second.language) == ("fy", "nl")
    assert first.speaker != second.speaker
    assert first.duration > second.duration + 1
    samples = media.read(first.audio)
    assert len(samples) == round(first.duration * media.SAMPLE_RATE)
    assert samples.std() > 0.02


def test_the_sound_is_the_same_every_time(script, tmp_path):
    one, two = (synthesise(script, tmp_path / folder, "demo")["test"][-1].audio for folder in ("one", "two"))
    assert one.read_bytes() == two.read_bytes()


@pytest.mark.parametrize("line", ["Dank u wel.", "nl", "fy Tige [nl dank", "fy Tige [xx dank]"])
def test_a_faulty_line_is_named(script, tmp_path, line):
    (script / "dev.txt").write_text(f"nl Ja.\n{line}\n")
    with pytest.raises(HarkjeError, match=r"dev\.txt:2"):
        synthesise(script, tmp_path / "audio", "demo")


def test_an_unknown_voice_is_named(script, tmp_path):
    (script / "voices.json").write_text('{"languages": {"fy": {}, "nl": {}}, "voice": "zz", "speakers": {"m1": 170}}')
    with pytest.raises(HarkjeError, match="no voice 'zz"):
        synthesise(script, tmp_path / "audio", "demo")


def sentences(path):
    return [tuple(re.findall(r"[\w']+", re.sub(r"^(fy|nl) |\[\w+", "", line).lower())) for line in path.open()]


def test_mini_tests_on_unseen_sentences_of_known_words():
    train, dev, test = (sentences(MINI / f"{split}.txt") for split in SPLITS)
    seen = train + [sentence for path in MINI.glob("text/*.txt") for sentence in sentences(path)]
    assert not set(dev) & set(test)
    assert not set(dev + test) & set(seen)
    known = {word for sentence in seen for word in sentence}
    assert np.mean([word in known for sentence in dev + test for word in sentence]) > 0.98
