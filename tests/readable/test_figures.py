import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.readable.figures import figures
from harkje.readable.number_words import number_words
from harkje.text.normalise import normalise
from harkje.text.numbers import cardinal

LANGUAGES = st.sampled_from(["fy", "nl", "en"])


def written(words, language):
    words = list(words)
    for start, end, text in reversed(figures(words, language)):
        words[start:end] = [text]
    return " ".join(words)


@pytest.mark.parametrize(
    ("language", "text", "back"),
    [
        ("nl", "€ 1.250.000,-", "€ 1.250.000"),
        ("nl", "art. 5a", "artikel 5a"),
        ("fy", "€ 1.250.000,-", "€ 1.250.000"),
        ("fy", "art. 5a", "artikel 5a"),
        *[("nl", text, text) for text in ("3,5%", "19.30 uur", "het 2e lid", "16- en 17-jarigen", "2025", "1985")],
        *[("nl", text, text) for text in ("€ 12,50", "€ 1,5 miljoen", "3 miljoen", "3 maart", "8 tot 12", "21e")],
        *[("nl", text, text) for text in ("artikel 3.2", "0,05%", "€ 1 miljoen", "12.000", "101")],
        *[("fy", text, text) for text in ("3,5%", "19.30 oere", "it 2e lid", "16- en 17-jierrigen", "2025", "3300")],
        *[("en", text, text) for text in ("$1,250,000", "3.5%", "at 7:30", "1985", "2025", "22nd", "105")],
    ],
)
def test_what_the_normaliser_says_is_written_back(language, text, back):
    assert written(normalise(text, language), language) == back


@pytest.mark.parametrize(
    ("language", "spoken", "expected"),
    [
        ("nl", "een miljoen mensen", None),
        ("nl", "een van de twee", None),
        ("nl", "de tweede kamer", None),
        ("nl", "honderd keer", None),
        ("nl", "ik acht dat nodig", None),
        ("nl", "komma punt euro procent", None),
        ("nl", "tweeduizend een nieuwe", "2000 een nieuwe"),
        ("nl", "twintig dertig procent", "20 30%"),
        ("nl", "in twintig dertig", "in 2030"),
        ("nl", "vijf miljoen twee jaar geleden", "5 miljoen twee jaar geleden"),
        ("nl", "een komma vijf", "1,5"),
        ("nl", "twee honderd tweeentwintig", "222"),
        ("en", "between one hundred and the rest", "between 100 and the rest"),
        ("en", "one may ask", None),
        ("xx", "elf", None),
    ],
)
def test_words_that_only_look_like_figures(language, spoken, expected):
    assert written(spoken.split(), language) == (expected or spoken)


@given(st.integers(0, 999_999) | st.integers(1, 999_999).map(lambda number: number * 1000), LANGUAGES)
def test_any_number_is_read_back(number, language):
    words = cardinal(number, language).split()
    assert number_words(language).read(words, 0) == (number, len(words))


@given(
    st.lists(
        st.sampled_from(
            [
                "een",
                "twee",
                "twintig",
                "honderd",
                "miljoen",
                "komma",
                "euro",
                "uur",
                "artikel",
                "punt",
                "en",
                "tot",
                "a",
            ]
        )
    )
)
def test_forms_never_overlap(words):
    places = [place for start, end, _ in figures(words, "nl") for place in range(start, end)]
    assert places == sorted(set(places) & set(range(len(words))))
