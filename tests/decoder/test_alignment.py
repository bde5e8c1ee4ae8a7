from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units

SAID = "wy hawwe it hûs sjoen de raad is tegen windmolens yn akkrum"


def placed(hypothesis):
    return [replace(word, confidence=1) for word in hypothesis.words]


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_the_texts_of_a_list_get_the_scores_that_they_have_there(decoder, say, seed):
    heard, biased = say(SAID, noise=1.5, margin=8, seed=seed), decoder.with_terms(["Tegen Windmolens", "Akkrum"])
    best, *rivals = biased.with_settings(beam=30, max_tokens=1000).nbest(heard, 0.02, 5, count=4)
    aligned = biased.align(heard, [word.text.lower() for word in best.words], 0.02, 5)
    assert placed(aligned) == placed(best)
    assert (aligned.score, aligned.terms, *aligned.features) == pytest.approx(
        (best.score, best.terms, *best.features), abs=1e-2
    )
    for rival in rivals:
        assert biased.align(heard, [word.text for word in rival.words], 0.02).score >= rival.score - 1e-2


def test_words_that_were_not_said_are_placed_and_fit_badly(decoder, say):
    aligned = decoder.align(say("de raad is tegen"), ["de", "raad", "Café", "tegen"], 0.02)
    assert [word.text for word in aligned.words] == ["de", "raad", "Café", "tegen"]
    assert [word.confidence > 0.5 for word in aligned.words[:3]] == [True, True, False]
    assert (aligned.unknown, aligned.words[1].start) == (1, 0.12)


def test_any_search_can_align_any_word(decoder, units, say):
    closed, greedy = decoder.with_settings(open_vocabulary=False), foreign_decoder(units, method="greedy")
    for each in (closed, greedy):
        assert [word.start for word in each.align(say("it hûs"), ["at", "hus"], 0.02).words] == [0, 0.12]


def test_what_cannot_be_aligned_gives_none(decoder, say):
    for words in (["北京"], ["de", "123"], [""], ["vergadering"], ["a"] * 1000):
        assert decoder.align(say("de"), words, 0.02) is None
    assert decoder.align(say("de"), [], 0.02).words == ()


def test_a_long_recording_is_aligned_across_a_passage_that_was_not_said(decoder, say):
    said = np.random.default_rng(0).choice(SAID.split(), 600).tolist()
    aligned = decoder.align(say(" ".join(said), noise=1), said[:300] + ["vergadering"] * 3 + said[300:], 0.02)
    starts = 0.04 * np.cumsum([0] + [len(word) + 1 for word in said[:-1]])
    found = [word.start for word in aligned.words]
    assert found[:280] + found[-280:] == pytest.approx([*starts[:280], *starts[-280:]])


def test_a_phone_model_pronounces_what_its_lexicon_lacks(say, train_lm):
    phones = Units.of("hustɪ", "phones")
    known, other = Entry("it-fy", ("ɪ", "t"), ""), Entry("hûs-fy", ("h", "u", "s"), "")
    pronouncer = Pronouncer(phones, Lexicon([other]))
    decoder = Decoder(phones, Lexicon([known]), train_lm("it-fy"), ["fy"], pronouncer=pronouncer)
    aligned = decoder.align(say("ɪt hus", units=phones), ["it", "hûs"], 0.02)
    assert (aligned.text, aligned.unknown, aligned.words[1].start) == ("it-fy hûs-fy", 1, 0.12)
