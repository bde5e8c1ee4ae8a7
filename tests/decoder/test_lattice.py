import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from harkje.decoder.confidence import PRIOR_WEIGHT, Calibration, are_right, calibration_error
from harkje.decoder.nbest import nbest, oracle_errors, read_nbest, write_nbest
from harkje.errors import HarkjeError
from harkje.scoring.errors import count_errors

SAID = "wy hawwe het huis sjoen de rie is tegen"
SEEDS = st.integers(0, 1000)


@settings(max_examples=10)
@given(seed=SEEDS)
def test_a_list_is_sorted_distinct_and_its_scores_add_up(decoder, say, seed):
    heard, weights = say(SAID, noise=2, margin=7, seed=seed), decoder.settings.weights
    hypotheses = decoder.nbest(heard, 0.02, count=20)
    assert list(hypotheses[0].words) == decoder.decode(heard, 0.02)
    assert [each.score for each in hypotheses] == sorted((each.score for each in hypotheses), reverse=True)
    assert len({tuple(word.text for word in each.words) for each in hypotheses}) == len(hypotheses) > 1
    for each in hypotheses:
        assert each.score == pytest.approx(
            each.acoustic + np.dot(each.features, list(vars(weights).values())), abs=1e-3
        )
        if not each.unknown:
            assert each.lm == pytest.approx(math.log(10) * sum(decoder.lm.log_probs(each.text.split())), abs=1e-3)


@settings(max_examples=10)
@given(seed=SEEDS)
def test_the_oracle_is_the_best_of_all_paths(decoder, say, seed):
    lattice = decoder.with_settings(beam=7).lattice(say("de rie is", noise=2, margin=5, seed=seed), 0.02)
    reference = ["de", "ried", "is", "tsjin"]
    paths = nbest(lattice, 10**6)
    fewest = min(count_errors(reference, [word.text for word in each.words]).errors for each in paths)
    assert oracle_errors(lattice, reference) == fewest


def test_a_confusion_network_has_the_rivals_of_a_doubtful_word(decoder, say):
    heard = say("de raad it tegen", doubt={9: ("s", 7)})
    network = [slot for slot in decoder.lattice(heard, 0.02).confusion_network() if slot[0].confidence > 0.1]
    assert [{word.text for word in slot if word.confidence > 0.1} for slot in network] == [
        {"de"},
        {"raad"},
        {"it", "is"},
        {"tegen"},
    ]
    assert [sum(word.confidence for word in slot) for slot in network] == pytest.approx([1] * 4, abs=0.02)
    assert min(decoder.decode(heard, 0.02), key=lambda word: word.confidence).start == network[2][0].start


def test_lists_come_back_from_their_file(decoder, say, tmp_path):
    lists = {"één": decoder.nbest(say(SAID, noise=2, margin=7), 0.02), "quiet": decoder.nbest(say(" "), 0.02)}
    write_nbest(tmp_path / "lists.jsonl", lists)
    assert read_nbest(tmp_path / "lists.jsonl") == lists
    (tmp_path / "lists.jsonl").write_text('{"id": "a", "words": []}\n')
    with pytest.raises(HarkjeError, match=r"lists\.jsonl:1"):
        read_nbest(tmp_path / "lists.jsonl")


def test_calibration_is_logistic_regression():
    random, names = np.random.default_rng(0), list(Calibration.model_fields)
    evidence = random.normal(size=(400, len(names)))
    right = random.random(400) < Calibration().confidences(evidence)
    fitted = Calibration(**dict.fromkeys(names, 0)).fitted(evidence, right)
    peer = LogisticRegression(C=1 / PRIOR_WEIGHT, fit_intercept=False, tol=1e-8).fit(evidence, right)
    assert list(vars(fitted).values()) == pytest.approx(peer.coef_[0], abs=2e-3)


def test_calibration_error_is_the_gap_within_each_bin():
    assert calibration_error(np.array([1.0, 0.9, 0.25, 0.25]), np.array([1, 0, 1, 0])) == pytest.approx(1.4 / 4)


def test_a_hyphenated_word_is_right_only_as_a_whole():
    assert are_right(["Noard-Hollân", "en", "Súdwest-Fryslân"], ["yn", "noard", "hollân", "en", "súd", "fryslân"]) == [
        True,
        True,
        False,
    ]
