from types import SimpleNamespace

import numpy as np
import pytest

from harkje.audio.media import SAMPLE_RATE, write_wav
from harkje.lexicon.units import Units

UNITS = Units.of("abcdefghijklmnopqrstuvwxyz", "letters")
SHIFT, WORD_SECONDS = 0.02, 0.5


def posteriors(script, frames):
    """Word n is said from 0.5 n s on. In `ra(o/a)d` the `o` sounds a little likelier, and a `?` could be any letter."""
    logits = np.zeros((frames, len(UNITS.symbols)))
    logits[:, UNITS.blank] = 14
    for number, word in enumerate(script.split()):
        frame, letters = round(number * WORD_SECONDS / SHIFT), iter(word + "|")
        for letter in letters:
            logits[frame] = 0
            if letter == "(":
                first, _, second, _ = (next(letters) for _ in range(4))
                logits[frame, [UNITS.ids[first], UNITS.ids[second]]] = 14, 13
            elif letter == "?":
                logits[frame, 2:] = 14 + np.random.default_rng(frame).normal(0, 0.1, len(UNITS.symbols) - 2)
            else:
                logits[frame, UNITS.ids[letter]] = 14
            frame += 2
    return (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """A CTC model that hears its `script` in any recording, and `record` to make one of the right length."""
    (folder := tmp_path / "model").mkdir()
    (folder / "config.json").write_text("{}")
    model = SimpleNamespace(folder=folder, units=UNITS, frame_shift=SHIFT, window=60.0, pads=False, heard=[])

    def hear(samples, voices=()):
        model.heard.append(samples)
        return posteriors(model.script, round(len(samples) / SAMPLE_RATE / SHIFT)), None

    def record(script, name="Ried Súdwest 2.wav"):
        model.script = script
        write_wav(tmp_path / name, np.zeros(round(len(script.split()) * WORD_SECONDS * SAMPLE_RATE), np.float32))
        return tmp_path / name

    model.hear, model.record = hear, record
    monkeypatch.setattr("harkje.system.PretrainedCtc", lambda *_: model)
    monkeypatch.setattr("harkje.audio.windows.speech_in", lambda samples: [(0.0, len(samples) / SAMPLE_RATE)])
    return model
