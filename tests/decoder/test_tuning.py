import numpy as np
import pytest

from harkje.decoder.tuning import Example, calibrate, confidence_error, cross_validate, errors_of, importance, tune
from harkje.errors import HarkjeError

SENTENCES = ["it hûs is grut", "wy tsjinje de ried", "wij hebben het huis gezien", "de vergadering is geschorst"]


@pytest.fixture(scope="module")
def examples(say):
    return [
        Example(say(text, noise=2, margin=6, seed=seed), text.split(), group=f"meeting {seed % 3}")
        for seed, text in enumerate(SENTENCES * 30)
    ]


@pytest.fixture(scope="module")
def mistuned(decoder):
    return decoder.with_settings(weights={"lm": 0.1, "word": 3, "unknown": 0, "spelling": 0.1}, max_tokens=25)


def test_tuning_helps_on_other_data_and_is_repeatable(mistuned, examples):
    tuned = tune(mistuned, examples[:20])
    assert errors_of(tuned, examples[20:]).wer < 0.5 * errors_of(mistuned, examples[20:]).wer
    assert tune(mistuned, examples[:20]).settings == tuned.settings


def test_one_easy_utterance_or_none_leaves_the_weights_near_their_start(decoder, say):
    assert tune(decoder, []).settings == decoder.settings
    assert calibrate(decoder, []).calibration == decoder.calibration
    tuned = tune(decoder, [Example(say("de raad"), ["de", "raad"])])
    assert vars(tuned.settings.weights) == pytest.approx(vars(decoder.settings.weights), abs=0.1)


def test_a_small_corpus_counts_for_more_than_its_size():
    counts = importance(["small", "large", "large"], [100, 800, 800])
    assert counts[0] == pytest.approx(4 * counts[1])
    assert np.dot(counts, [100, 800, 800]) == pytest.approx(1700)


def test_cross_validation_holds_out_whole_groups(mistuned, examples):
    folds = cross_validate(mistuned, examples[:9], 2)
    assert [fold.groups for fold in folds] == [["meeting 0", "meeting 2"], ["meeting 1"]]
    assert folds[0].weights == tune(mistuned, examples[1:9:3]).settings.weights
    assert sum(fold.errors.words for fold in folds) == sum(len(example.reference) for example in examples[:9])
    with pytest.raises(HarkjeError, match="two meetings"):
        cross_validate(mistuned, examples[:1], 2)


def test_calibration_holds_on_other_data(mistuned, examples):
    calibrated = calibrate(mistuned, examples[:60])
    assert confidence_error(calibrated, examples[60:]) < min(0.08, confidence_error(mistuned, examples[60:]))
