import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje import HarkjeError, Transcript, Word
from harkje.readable.examples import Mark, examples
from harkje.readable.restorer import Restorer
from harkje.readable.spoken import with_spoken_forms, without_fillers
from harkje.readable.training import train_restorer

SENTENCES = [
    "Ik geef het woord aan de heer Bakker.",
    "Wij kopen brood bij de bakker.",
    "Wat vindt D66 daarvan?",
    "Dat is mooi, maar GroenLinks wil meer.",
    "Wy wenje yn Ljouwert.",
    "Hij woont in 's-Hertogenbosch.",
    "Dat kost 25 euro.",
]


def spoken(text, language="nl"):
    """Words of 0.3 s; a dot is a pause of 0.4 s, and a slash a change of speaker."""
    words, time, speaker = [], 0.0, 0
    for token in text.split():
        if token in "./":
            time, speaker = time + 0.4 * (token == "."), speaker + (token == "/")
        else:
            words.append(Word(token, time, time := time + 0.3, language, speaker=str(speaker)))
    return Transcript(tuple(words), time)


@pytest.fixture(scope="module")
def trained():
    return train_restorer(random.Random(0).choices(SENTENCES, k=3000), ["fy", "nl"])


def test_a_saved_model_restores_both_languages(trained, tmp_path):
    trained.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    said = spoken(
        "wij kopen brood bij de bakker wat vindt d zesenzestig daarvan wy wenje yn ljouwert dat is mooi maar "
        "groenlinks wil meer hij woont in 's-hertogenbosch ik geef het woord aan de heer bakker"
    )
    assert Restorer.load(tmp_path)(said).readable().text == " ".join(SENTENCES[at] for at in (1, 2, 4, 3, 5, 0))


def test_a_long_transcript_has_no_seams(trained):
    assert trained(spoken("wy wenje yn ljouwert " * 1100)).readable().text == " ".join([SENTENCES[4]] * 1100)


def test_a_large_text_is_sampled_from_end_to_end(monkeypatch):
    monkeypatch.setattr("harkje.readable.training.MAX_WORDS", 2000)
    names = ["Anna", "Bram", "Cees", "Douwe", "Eelke"]
    restorer = train_restorer([f"Dag {name}." for name in names for _ in range(400)], ["nl"])
    assert restorer(spoken("dag anna cees eelke")).readable().text == "Dag Anna Cees Eelke."


def test_a_damaged_model_is_named(trained, tmp_path):
    trained.save(tmp_path)
    (tmp_path / "vocabulary.json").write_text("{}")
    with pytest.raises(HarkjeError, match=r"weights\.safetensors"):
        Restorer.load(tmp_path)


@pytest.mark.parametrize(
    ("sentences", "name"), [([], "ljouwert"), (["no capitals"], "ljouwert"), (SENTENCES, "Ljouwert")]
)
def test_little_or_no_text_leaves_the_sentences_to_the_pauses(sentences, name):
    restored = train_restorer(sentences, ["fy"])(spoken("wy wenje yn ljouwert . . dat is moai", "fy"))
    assert restored.readable().text == f"Wy wenje yn {name}. Dat is moai."


@pytest.mark.parametrize(
    ("language", "said", "readable"),
    [
        ("nl", "dat is . zo . . ik weet het / nee", "Dat is zo. Ik weet het. Nee."),
        ("nl", "eh dat is . eh . zo eh", "Dat is zo."),
        ("nl", "dat is zo / eh nee", "Dat is zo. Nee."),
        ("nl", "eh", ""),
        ("nl", "'s avonds / 's-hertogenbosch / ijs / zo'n oma's", "'s Avonds. 's-Hertogenbosch. IJs. Zo'n oma's."),
        ("nl", "tweehonderd . . twintig", "200. 20."),
        ("fy", "dy't yn 'e sosjaal-ekonomysk", "Dy't yn 'e sosjaal-ekonomysk."),
        ("", "so i paid twenty five percent of the um price", "So I paid 25% of the price."),
        ("xx", "um elf", "Um elf."),
    ],
)
def test_without_a_model(language, said, readable):
    assert Restorer()(spoken(said, language)).readable().text == readable


def test_terms_are_written_as_they_were_given():
    restorer = Restorer().with_terms(["De Fryske Marren", "iBabs", "A7", "begroting"])
    restored = restorer(spoken("ibabs toont de a zeven in de fryske marren"))
    assert restored.readable().text == "iBabs toont de A7 in De Fryske Marren."


def test_a_figure_has_the_time_of_its_words():
    said = spoken("eh drie komma vijf procent meer")
    figure, _ = Restorer()(said).readable().words
    assert (figure.text, figure.start, figure.end) == ("3,5%", said.words[1].start, said.words[4].end)


def test_a_dutch_number_in_a_frisian_sentence():
    said = spoken("it kostet tweehonderd euro", "fy")
    said = replace(said, words=(*said.words[:2], replace(said.words[2], language="nl"), said.words[3]))
    assert Restorer()(said).readable().text == "It kostet € 200."


@given(
    st.lists(
        st.sampled_from(
            ["eh", ".", "/", "de", "twintig", "euro", "komma", "vijf", "'s", "bakker", "d", "zesenzestig", "<b>"]
        ),
        max_size=30,
    )
)
def test_the_spoken_words_stay_and_only_fillers_go(trained, tokens):
    said = spoken(" ".join(tokens))
    restored = trained(said)
    assert restored.verbatim() == said
    assert all(bool(word.written or word.joined) == (word.text != "eh") for word in restored.words)
    assert trained(restored) == restored


def test_only_whole_sentences_teach():
    (tokens,) = examples(["Een kop", "een staart.", "ALLES GROOT.", "‘Zo’n 3,5% - zei hij: ’t kan?’"])
    assert [(token.key, token.mark) for token in tokens] == [
        ("zo'n", Mark.NONE),
        ("0%", Mark.COMMA),
        ("zei", Mark.NONE),
        ("hij", Mark.COMMA),
        ("'t", Mark.NONE),
        ("kan", Mark.QUESTION),
    ]


def test_readable_text_gets_its_spoken_words():
    text = "- Om 19.30 uur kost zo’n kaart € 250, toch?"
    transcript = Transcript(tuple(with_spoken_forms(spoken(text).words)), 9)
    assert transcript.text == "om negentien uur dertig kost zo'n kaart tweehonderdvijftig euro toch"
    assert transcript.readable().text == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Eh, ehm... ijs is, eh, koud, eh. Uh, toch?", "IJs is, koud. Toch?"),
        ("Dat is eh... zo. Hm.", "Dat is zo."),
        ("Eh.", ""),
    ],
)
def test_fillers_leave_text_that_is_readable_already(text, shown):
    words = with_spoken_forms(spoken(text).words)
    transcript = Transcript(tuple(without_fillers(words)), 9)
    assert (transcript.readable().text, transcript.verbatim()) == (shown, Transcript(tuple(words), 9).verbatim())
