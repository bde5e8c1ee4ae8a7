from types import SimpleNamespace

import numpy as np
import pytest

from harkje.audio.media import write_wav
from harkje.decoder.foreign import WEIGHTS, foreign_decoder, with_weights
from harkje.errors import HarkjeError
from harkje.lm.arpa import write_arpa

SENTENCES = ["de raad is tegen", "het huis is groot", "de vergadering is geschorst"] * 4


@pytest.fixture
def tune(harkje, tmp_path, monkeypatch, units, say, train_lm):
    """Runs the command on a table, with a stand-in network that hears `SENTENCES` badly."""

    def log_probs(clips):
        return [say(SENTENCES[index], noise=2.5, margin=6, seed=index) for index, _ in enumerate(clips)]

    model = SimpleNamespace(units=units, log_probs=log_probs)
    monkeypatch.setattr("harkje.acoustic.pretrained_ctc.PretrainedCtc", lambda name: model)
    write_wav(tmp_path / "clip.wav", np.zeros(8000, np.float32))
    write_arpa(train_lm("\n".join(SENTENCES)), tmp_path / "lm.arpa")

    def run(table, *options):
        (tmp_path / "dev.tsv").write_text(table)
        files = ("--lm", tmp_path / "lm.arpa", "-o", tmp_path / "weights.json")
        return harkje("tune", tmp_path / "dev.tsv", "--model", "any", *files, *options)

    return run


def test_weights_are_cross_validated_by_meeting_and_saved(tune, units, tmp_path):
    rows = [f"clip.wav\t{text.title()}.\tchair\tday {index % 2}\n" for index, text in enumerate(SENTENCES)]
    outcome = tune("path\ttext\tspeaker\tmeeting\n" + "".join(rows))
    _, *folds, (_, words, default, tuned) = (line.split("\t") for line in outcome.out.splitlines())
    assert (outcome.status, [fold[0] for fold in folds], words) == (0, ["day 0", "day 1"], "48")
    assert float(tuned) < float(default)
    assert with_weights(foreign_decoder(units), tmp_path / "weights.json").settings.weights.lm > WEIGHTS.lm


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        ("path\ttext\n", (), "no clips"),
        ("path\ttext\nclip.wav\t\n", ("--folds", 0), "has no words"),
        ("path\ttext\nclip.wav\tde raad\n", (), "two meetings"),
        ("path\ttext\nclip.wav\tde raad\n", ("--folds", 1), "2 or more"),
        ("path\ttext\nclip.wav\tde raad\ngone.wav\tde raad\n", ("--folds", 0), "dev.tsv:3"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(tune, tmp_path, table, options, cause):
    outcome = tune(table, *options)
    assert (outcome.status, cause in outcome.err, (tmp_path / "weights.json").exists()) == (2, True, False)


def test_edited_weights_are_checked(units, tmp_path):
    (tmp_path / "weights.json").write_text('{"weights": {"lm": -1}, "calibration": {}}')
    with pytest.raises(HarkjeError, match=r"weights\.json.*weights\.lm"):
        with_weights(foreign_decoder(units), tmp_path / "weights.json")
