import kaldifst
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lexicon.kaldi import make_lang, read_lang, write_lang
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units


def pairs(folder):
    return sorted(entry[:2] for entry in Lexicon.read(folder / "lexicon.tsv").entries)


@pytest.fixture
def built(harkje, write, tmp_path):
    def build(units):
        fy, nl = write("fy.txt", "It hûs fan de FNP. Zo'n hûs!"), write("nl.txt", "De zon, zo'n zonde. Zo is het.")
        outcome = harkje("lexicon", "build", "--text", f"fy={fy}", f"nl={nl}", "--units", units, "-o", tmp_path / "a")
        assert outcome.status == 0
        return tmp_path / "a"

    return build


@pytest.mark.parametrize(("units", "kind"), [("letters", "kaldi"), ("letters", "icefall"), ("pieces", "icefall")])
def test_there_and_back(harkje, built, tmp_path, units, kind):
    folder = built(units)
    assert harkje("lexicon", "convert", folder, "--to", kind, "-o", tmp_path / "b").status == 0
    assert harkje("lexicon", "convert", tmp_path / "b", "--to", "harkje", "-o", tmp_path / "c").status == 0
    assert pairs(tmp_path / "c") == pairs(folder)
    before, after = Units.load(folder / "units"), Units.load(tmp_path / "c/units")
    assert (after.kind, after.boundary) == (before.kind, before.boundary)
    assert kind == "kaldi" or after.symbols == before.symbols


def test_openfst_reads_the_tables_and_determinises_the_lexicon(harkje, built, tmp_path):
    harkje("lexicon", "convert", built("letters"), "--to", "icefall", "-o", lang := tmp_path / "lang")
    tokens, words = (kaldifst.SymbolTable.read_text(str(lang / name)) for name in ("tokens.txt", "words.txt"))
    assert (tokens.find("<blk>"), words.find("<eps>")) == (0, 0)
    lines = [line.split() for line in (lang / "lexicon_disambig.txt").open()]
    arcs = []
    for word, *said in lines:
        states = [0, *range(len(arcs) + 1, len(arcs) + len(said)), 0]
        for place, token in enumerate(said):
            arcs.append(f"{states[place]} {states[place + 1]} {tokens.find(token)} {0 if place else words.find(word)}")
    graph = kaldifst.determinize(kaldifst.compile("\n".join([*arcs, "0\n"])))
    for word, *said in lines:
        path = kaldifst.compose(kaldifst.make_linear_acceptor([tokens.find(token) for token in said]), graph)
        assert kaldifst.get_linear_symbol_sequence(path)[2] == [words.find(word)]


@given(st.lists(st.text("ab", min_size=1, max_size=3), min_size=1))
def test_no_marked_pronunciation_begins_another(spellings):
    lexicon = Lexicon([Entry(f"w{number}", tuple(spelling), "") for number, spelling in enumerate(spellings)])
    lang = make_lang(lexicon, Units(("<blk>", "a", "b"), 0, None, "phones"))
    marked = [said for _, said in lang.entries]
    assert sum(other[: len(said)] == said for said in marked for other in marked) == len(spellings)
    assert {token for said in marked for token in said} <= set(lang.tokens)


@given(
    st.sampled_from(["tokens.txt", "lexicon.txt"]),
    st.integers(0, 30),
    st.integers(0, 30),
    st.sampled_from(["", " ", "\n", "0", "²", "#", "|", "9" * 5000]),
)
def test_a_damaged_lang_folder_gives_a_sound_lexicon_or_a_message(tmp_path_factory, name, start, length, filling):
    folder = tmp_path_factory.getbasetemp() / "damaged-lang"
    lexicon = Lexicon([Entry(f"{word}-fy", tuple(word), "") for word in ("ja", "aj", "a")])
    write_lang(lexicon, Units.of("aj", "letters"), folder)
    text = (folder / name).read_text(encoding="utf-8")
    (folder / name).write_text(text[:start] + filling + text[start + length :], encoding="utf-8")
    try:
        lexicon, units = read_lang(folder)
    except HarkjeError as error:
        assert "damaged-lang" in str(error)
    else:
        assert all(said and units.ids.keys() >= set(said) for _, said, _ in lexicon.entries)
        assert len(units.ids) == len(units.symbols)


def test_a_dict_folder_of_kaldis_own(harkje, write, tmp_path):
    write("dict/silence_phones.txt", "sil spn\r\n")
    write("dict/nonsilence_phones.txt", "a0 a1\r\nj\r\n")
    write("dict/lexiconp.txt", "\ufeff!sil 1.0 sil\r\n<unk> 1.0 spn\r\nja 1.0 j a1\r\n\r\nja 0.5\tj a0\r\n")
    command = "lexicon", "convert", tmp_path / "dict", "--to", "kaldi", "-o"
    assert harkje(*command, tmp_path / "out").status == 0
    assert (tmp_path / "out/lexicon.txt").read_text() == "!SIL SIL\n<UNK> SPN\nja j a0\nja j a1\n"
    assert "not empty" in harkje(*command, tmp_path / "dict").err
    write("dict/lexiconp.txt", "ja 1.0 j a1\nnee 1.0 n e\n")
    assert "lexiconp.txt:2: 'n' is not among" in harkje(*command, tmp_path / "other").err


def test_build_replaces_no_folder_of_the_users_own(harkje, write, tmp_path):
    own = write("lexicon.tsv", "ja\tj a\n")
    assert harkje("lexicon", "build", "--text", f"nl={write('text.txt', 'Ja.')}", "-o", tmp_path).status == 2
    assert own.exists()


def test_an_empty_lexicon_is_refused(harkje, write, tmp_path):
    text = write("text.txt", "De raad vergadert.")
    outcome = harkje("lexicon", "build", "--text", f"nl={text}", "--min-count", 2, "-o", tmp_path / "lexicon")
    assert (outcome.status, "lower the count" in outcome.err, (tmp_path / "lexicon").exists()) == (2, True, False)


def test_a_folder_with_an_empty_lexicon_is_refused(tmp_path):
    (tmp_path / "tokens.txt").write_text("<blk> 0\na 1\n")
    (tmp_path / "lexicon.txt").touch()
    with pytest.raises(HarkjeError, match=r"lexicon\.txt: .*no words"):
        read_lang(tmp_path)
