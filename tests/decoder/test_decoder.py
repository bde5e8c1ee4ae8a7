from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.decoder.decoder import Decoder
from harkje.decoder.foreign import foreign_decoder
from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units

FOREIGN = Units.foreign(["<s>", "|", *"ABCDEHILORSTUY'", "<unk>", "<pad>"], 18, 1)


def tagged(words):
    return " ".join(word.tagged for word in words)


def test_words_have_languages_and_times(decoder, say):
    words = decoder.decode(say("  it  hûs is grut"), 0.02, offset=100)
    assert tagged(words) == "it-fy hûs-fy is-fy grut-fy"
    assert [(word.start, word.end) for word in words[:2]] == [(100.08, 100.14), (100.24, 100.34)]


def test_the_language_model_settles_doubt_and_plain_beam_search_does_not(decoder, say):
    heard = say("de raad is voor", doubt={4: ("i", -0.5), 5: ("e", -0.5)})
    assert tagged(decoder.decode(heard, 0.02)) == "de-nl raad-nl is-nl voor-nl"
    plain = decoder.with_settings(method="beam", weights={"switch": 0})
    assert plain.decode(heard, 0.02)[1].text == "ried"


def test_the_switch_cost_decides_the_language_of_a_shared_word(decoder, say):
    def languages(switch):
        weighted = decoder.with_settings(weights={"lm": 0.01, "switch": switch})
        return [word.language for word in weighted.decode(say("huis de raad"), 0.02)]

    assert languages(-3) == ["nl", "nl", "nl"]
    assert languages(3) == ["nl", "fy", "nl"]


def test_an_unknown_word_is_spelled_and_its_letters_give_its_language(decoder, say):
    assert tagged(decoder.decode(say("tsjinsjoen"), 0.02)) == "tsjinsjoen-fy"
    assert tagged(decoder.decode(say("gevergadering"), 0.02)) == "gevergadering-nl"


def test_a_closed_vocabulary_spells_nothing_and_recovers(decoder, say):
    words = decoder.with_settings(open_vocabulary=False).decode(say("de raad xqxqx het huis is groot"), 0.02)
    assert {word.tagged for word in words} <= set(decoder.lexicon.words)
    assert tagged(words).endswith("huis-nl is-nl groot-nl")


def test_a_word_that_is_cut_off_does_not_take_the_others_along(decoder, say):
    narrow = decoder.with_settings(open_vocabulary=False, max_tokens=1)
    assert [word.text for word in narrow.decode(say("de raad vergad"), 0.02)] == ["de", "raad"]


@given(seed=st.integers(0, 1000))
def test_greedy_decoding_is_the_likeliest_unit_of_each_frame(decoder, units, say, seed):
    heard = say("de ried is tsjin het huis", noise=2.5, margin=6, seed=seed)
    expected = units.text(unit for unit, _ in groupby(heard.argmax(axis=1)))
    words = decoder.with_settings(method="greedy").decode(heard, 0.02)
    assert " ".join(word.text for word in words) == expected


def test_phones_find_words_but_cannot_be_greedy(say, train_lm):
    phones = Units.of(["h", "u", "s", "ɪ", "t"], "phones")
    entries = [Entry("hûs-fy", ("h", "u", "s"), ""), Entry("it-fy", ("ɪ", "t"), ""), Entry("it-fy", ("t",), "")]
    decoder = Decoder(phones, Lexicon(entries), train_lm("it-fy hûs-fy"), ["fy"])
    assert tagged(decoder.decode(say("t hus ɪt", units=phones), 0.02)) == "it-fy hûs-fy it-fy"
    with pytest.raises(HarkjeError, match="phones"):
        decoder.with_settings(method="greedy")


def test_no_frames_give_no_words(decoder, say):
    assert decoder.decode(say("it")[:0], 0.02) == []
    assert [each.words for each in decoder.nbest(say("it")[:0], 0.02)] == [()]


def test_posteriors_of_zero_and_of_any_float_type_are_taken(decoder, say):
    heard = say("de raad").astype(np.float64)
    heard[heard < -1] = -np.inf
    assert tagged(decoder.decode(np.asfortranarray(heard), 0.02)) == "de-nl raad-nl"


def test_posteriors_that_say_nothing_are_survived(decoder, units):
    flat = np.full((300, len(units.symbols)), -np.log(len(units.symbols)))
    for each in (decoder, foreign_decoder(units), decoder.with_settings(max_tokens=1)):
        assert all(0 <= word.start < word.end <= 6 for word in each.decode(flat, 0.02))


def test_wrong_posteriors_are_refused(decoder, say):
    with pytest.raises(HarkjeError, match="29 units"):
        decoder.decode(say("it")[:, 1:], 0.02)
    with pytest.raises(HarkjeError, match="not numbers"):
        decoder.decode(say("it") * np.nan, 0.02)


def test_a_lexicon_for_other_units_is_refused(units):
    with pytest.raises(HarkjeError, match="'ŋ'"):
        Decoder(units, Lexicon([Entry("ding", ("d", "i", "ŋ"), "")]), None, ())


def test_threads_share_a_decoder(decoder, say):
    clips = [say("wy hawwe het huis sjoen " * 5, noise=2, margin=7, seed=seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(decoder.decode, clips, [0.02] * 8)) == [decoder.decode(clip, 0.02) for clip in clips]


@pytest.mark.parametrize(
    ("text", "language"), [("i said hello", ""), ("I SAID HELLO", ""), ("i-en said-en hello-en", "en")]
)
def test_a_foreign_model_takes_any_language_model(say, train_lm, text, language):
    heard = say(["<s>", *"I SAID HELLA", "<unk>", *" CAT'S"], doubt={12: ("O", 1)}, units=FOREIGN)
    words = foreign_decoder(FOREIGN, train_lm(text)).decode(heard, 0.02)
    assert [(word.text, word.language) for word in words] == [(w, language) for w in ("i", "said", "hello", "cat's")]
    assert tagged(foreign_decoder(FOREIGN).decode(heard, 0.02)) == "i said hella cat's"


def test_a_language_model_in_another_script_is_refused(train_lm):
    with pytest.raises(HarkjeError, match="no word"):
        foreign_decoder(FOREIGN, train_lm("να το πω"))


def test_another_language_model_brings_its_words_and_keeps_the_old_ones(decoder, say, train_lm):
    other = decoder.with_lm(train_lm("DE RAAD IS BIJEEN")).with_settings(open_vocabulary=False)
    assert tagged(other.decode(say("de raad is bijeen"), 0.02)) == "de-nl raad-nl is-nl bijeen-nl"
    assert tagged(other.decode(say("tsjinje"), 0.02)) == "tsjinje-fy"


def test_a_saved_decoder_is_the_same_and_is_stored_the_same(decoder, say, tmp_path):
    decoder.with_settings(weights={"lm": 0.3}).save(tmp_path / "one")
    loaded, heard = Decoder.load(tmp_path / "one"), say("de ried is tsjinst", noise=2, margin=7)
    assert loaded.nbest(heard, 0.02) == decoder.with_settings(weights={"lm": 0.3}).nbest(heard, 0.02)
    loaded.save(tmp_path / "two")
    for path in (tmp_path / "one").glob("*.*"):
        assert path.read_bytes() == (tmp_path / "two" / path.name).read_bytes()


@pytest.mark.parametrize("name", ["decoder.json", "units.json", "nodes.npy", "entries.npy", "lm/word.npy"])
def test_a_missing_or_cut_off_file_is_named(decoder, tmp_path, name):
    decoder.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:140])
    with pytest.raises(HarkjeError, match=name.split("/")[0]):
        Decoder.load(tmp_path)
    (tmp_path / name).unlink()
    with pytest.raises((HarkjeError, FileNotFoundError), match=name):
        Decoder.load(tmp_path)


def test_files_of_two_decoders_do_not_mix(decoder, train_lm, tmp_path):
    decoder.save(tmp_path)
    train_lm("ja nee").save(tmp_path / "lm")
    with pytest.raises(HarkjeError, match="does not belong with"):
        Decoder.load(tmp_path)
