import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.phones import in_units, rare_folded
from harkje.lexicon.sources import read_base, read_pronunciations, read_words


@pytest.mark.parametrize(
    "text",
    [
        "hûs\th u s\nhûs\th y s\nšà\tʃ a\n",
        "\ufeffHÛS\th u s\r\n\r\nhûs\th y s\r\nŠà\tʃ a\r\nhûs\th u s",
        unicodedata.normalize("NFD", "hûs h u s\nhûs(2)  h y s\nŠà ʃ a\n"),
        "Ús wurdlist\n\nWord;Phones;Note\nhûs;h u s;klaai\nhûs;h y s;\nšà;ʃ a;\n",
        '"hûs","h u s"\n"hûs","h y s"\n"šà","ʃ a"\n',
        "# Kaldi's lexiconp\nhûs 1.0 h u s\nhûs 0.25 h y s\nšà 1.0 ʃ a\n",
        "Ús wurdlist\nhûs\th u s\nhûs\th y s\nšà\tʃ a\n",
        "hûs\t1\th u s\nhûs\t0.5\th y s\nšà\t\tʃ a\n",
    ],
)
def test_lexicons_as_people_save_them(write, text):
    assert read_pronunciations(write("lexicon", text)) == {"hûs": [tuple("hus"), tuple("hys")], "šà": [tuple("ʃa")]}


@pytest.mark.parametrize(
    ("text", "message"),
    [("ja\tj a\nnee\n", ":2: expected a word"), ("ja\tja\nnee\tneː\n", "with spaces"), ("", "found no word")],
)
def test_bad_lexicons(write, text, message):
    with pytest.raises(HarkjeError, match=message):
        read_pronunciations(write("lexicon.tsv", text))


WORDS = st.sampled_from(["hûs", "'e", "dy't", "a-b", "1", "2e", "word", "c#", "b.v."])
PHONES = st.lists(st.sampled_from(["a", "aː", "t͡s", "@", "2:", "9y", "}", "E~", "AH0", "_"]), min_size=1, max_size=4)
LAYOUTS = ["{}\t{}", "{} {}", "{}   {} ", "{},{}", "{}; {}", '"{}","{}"', "{} 0.5 {}", "{}\t1.0\t{}", "{}\t{}\tklaai"]


@given(st.dictionaries(WORDS, PHONES), st.sampled_from(LAYOUTS), st.sampled_from(["\n", "\r\n", "\n\n"]))
def test_any_lexicon_is_read_back_from_any_layout(tmp_path_factory, lexicon, layout, line_end):
    lexicon["ja"] = ["j", "a"]
    path = tmp_path_factory.getbasetemp() / "any-lexicon"
    path.write_bytes(line_end.join(layout.format(word, " ".join(said)) for word, said in lexicon.items()).encode())
    assert read_pronunciations(path) == {word: [tuple(said)] for word, said in lexicon.items()}


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*'\t\n\r ,;|"#\0\xa0\xad', "ja", "j a", "0.5", "(2)", "word", "phones"])).map("".join))
def test_any_text_gives_a_lexicon_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any-text"
    path.write_bytes(f"{text}\nja\tj a".encode())
    try:
        lexicon = read_pronunciations(path)
    except HarkjeError as error:
        assert "any-text" in str(error)
    else:
        assert all(word.strip() and known and all(known) for word, known in lexicon.items())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# from the minutes\nword\nhûs\n"),
        ("a.tsv", "word\t12\nhûs\t3\n"),
        ("a.tsv", "word\tʋ ɔ r t\nhûs\th u s\n"),
        ("a.csv", "Export;\ncount;Word\n12;word\n3;hûs\n"),
    ],
)
def test_a_word_list_loses_its_header_and_comments_but_no_word(write, name, content):
    assert read_words(write(name, content)) == ["word", "hûs"]


def test_a_tagged_lexicon_with_older_tags(write):
    path = write("lex.asr", "<UNK> SPN\nhûs-fr h-fr u-fr s-fr\nmake-up-nl m-nl e-nl\nyes-en j-en e-en\n")
    assert read_base(path, "", ["fy", "nl"], {"fr": "fy"}).entries == [
        Entry("hûs-fy", tuple("hus"), "lex.asr"),
        Entry("make-up-nl", tuple("me"), "lex.asr"),
    ]
    with pytest.raises(HarkjeError, match="give this lexicon's language"):
        read_base(path, "", ["de"], {})


def test_rare_phones_fold_into_frequent_neighbours():
    lexicon = {"common": [("ɛː", "t", "s", "j", "ø", "eː")] * 10, "rare": [("ɛ̃ː", "t͡s", "ʏ", "ʃ", "e", "θ")]}
    assert rare_folded(lexicon, "fy")["rare"] == [("ɛː", "t", "s", "ø", "s", "j", "eː", "θ")]
    assert rare_folded(lexicon, "")["rare"] == [("ɛː", "t", "s", "ʏ", "ʃ", "eː", "θ")]


def test_phones_are_tagged_or_merged():
    base = Lexicon([Entry("hat-fy", ("h", "a", "t"), ""), Entry("had-nl", ("ɦ", "ɑ", "t"), "")])
    tagged, merged = ([" ".join(said) for _, said, _ in in_units(base, ["fy", "nl"], m).entries] for m in (False, True))
    assert tagged == ["h-fy a-fy t-fy", "ɦ-nl ɑ-nl t-nl"]
    assert merged == ["h ɑ t", "h ɑ t"]


@pytest.mark.parametrize(
    "content",
    ["Wurden\nhûs\t12\nried\t3\nTotal\t15\n", "n\tword\n12\thûs\n3\tried\nTotaal\t15\n", "hûs\nried\nTotal: 2"],
)
def test_a_total_below_a_word_list_is_skipped(write, caplog, content):
    assert read_words(write("a.tsv", content)) == ["hûs", "ried"]
    assert "total of the rows above" in caplog.text


@pytest.mark.parametrize(
    ("read", "content", "cause"),
    [
        (read_words, "12\thûs\n3\tried\n", "put the words first"),
        (read_words, "     12 hûs\n      3 ried\n", "put the words first"),
        (read_pronunciations, "h u s\thûs\nr i t\tried\ni n ə\tyn 'e\n", "swap the columns"),
    ],
)
def test_swapped_columns_without_a_header_are_refused(write, read, content, cause):
    with pytest.raises(HarkjeError, match=cause):
        read(write("a.tsv", content))
