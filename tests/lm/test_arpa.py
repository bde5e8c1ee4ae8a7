import gzip
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harkje.errors import HarkjeError
from harkje.lm import blocks
from harkje.lm.arpa import open_model, read_arpa, write_arpa
from harkje.lm.estimate import estimate
from harkje.lm.perplexity import perplexity

ARPA = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-1.5\t<unk>
-99\t<s>\t-0.25
-0.5\t</s>
-0.6\thûs\t-0.125
-0.7\t12

\\2-grams:
-0.1\t<s> hûs
-0.2\thûs 12
-0.3\t12 </s>

\\end\\
"""
WITH_TRIGRAM = ARPA.replace("2=3", "2=3\nngram 3=1").replace("\\end", "\\3-grams:\n-0.05\t12 hûs hûs\n\\end")


@pytest.mark.parametrize(
    "content",
    [
        ARPA,
        ARPA.replace("ngram 1=5", "ngram  1=       5"),
        ARPA.replace("\n\n", "\n"),
        ARPA.replace("\t", " ").rstrip(),
        "\ufeff" + ARPA.replace("\n", "\r\n"),
        "made by some tool\n\n" + ARPA,
        ARPA.replace("-0.125", "-1.25E-01").replace("-99", "-inf").replace("</s>\n-0.6", "</s>\t0\n-.6"),
        ARPA.replace("2=3", "2=3\nngram 3=0"),
        ARPA.replace("2=3", "2=3\nngram 3=0").replace("\\end", "\\3-grams:\n\n\\end"),
        ARPA.replace("1=5", "1=4").replace("-1.5\t<unk>\n", ""),
        gzip.compress(ARPA.encode()),
    ],
)
def test_dialects(content, write):
    model = read_arpa(write("model", content))
    assert model.log_probs(["hûs", "12"]) == pytest.approx([-0.1, -0.2, -0.3])
    assert model.log_probs(["12", "hûs", "hûs"]) == pytest.approx([-0.95, -0.6, -0.725, -0.625])


def test_an_ngram_without_its_context(write):
    model = read_arpa(write("model", WITH_TRIGRAM))
    assert model.log_probs(["12", "hûs", "hûs"]) == pytest.approx([-0.95, -0.6, -0.05, -0.625])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARPA[: ARPA.index("12\n-0.3")], "model:14: .*cut off"),
        (ARPA.removesuffix("\\end\\\n"), "model:16: .*cut off"),
        (ARPA.replace("-0.2\t", "nan\t"), "model:14: expected a log-probability"),
        (ARPA.replace("hûs 12", "hûs"), "model:14: expected a log-probability"),
        (ARPA.replace("hûs 12", "hûs 13"), "model:14: a word of this line is not among the 1-grams"),
        (ARPA.replace("-0.7\t12", "-0.7\t12\n-1 12").replace("1=5", "1=6"), "'12' is listed twice"),
        (ARPA.replace("2=3", "2=999999999999"), "promises 999999999999 2-grams"),
        (ARPA.replace("hûs 12", "<s> hûs"), "'<s> hûs' is listed twice"),
        ("de ried\n", "not an ARPA file"),
        ("", "not an ARPA file"),
        (gzip.compress(ARPA.encode())[:-20], "cut off"),
    ],
)
def test_faults_are_named(content, message, write):
    with pytest.raises(HarkjeError, match=message):
        read_arpa(write("model", content))


@pytest.mark.parametrize("block_bytes", [1, 20, 50])
def test_a_fault_has_its_line_wherever_blocks_end(block_bytes, write, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
    assert read_arpa(write("model", "a note\n\n" + WITH_TRIGRAM)).counts == (5, 4, 1)
    with pytest.raises(HarkjeError, match="model:17: expected a log-probability"):
        read_arpa(write("model", "a note\n\n" + ARPA.replace("-0.3", "0,3")))


@given(st.integers(0, len(ARPA) - 8), st.integers(1, 8), st.sampled_from(["", " ", "\n", "-", "e", "\\", "9e999"]))
def test_damage_gives_a_model_or_a_message(tmp_path_factory, start, length, filling):
    path = tmp_path_factory.getbasetemp() / "damaged.arpa"
    path.write_text(ARPA[:start] + filling + ARPA[start + length :], encoding="utf-8")
    try:
        model = read_arpa(path)
    except HarkjeError as error:
        assert "damaged.arpa" in str(error)
    else:
        assert np.isfinite(model.log_probs(["12", "hûs", "other"])).all()


@given(st.integers(0, len(WITH_TRIGRAM.encode().rstrip()) - 1))
def test_a_file_that_is_cut_off_anywhere_is_refused(tmp_path_factory, length):
    path = tmp_path_factory.getbasetemp() / "cut.arpa"
    path.write_bytes(WITH_TRIGRAM.encode()[:length])
    with pytest.raises(HarkjeError, match=r"cut\.arpa"):
        read_arpa(path)


WORDS = ["hûs", "12", "-1.5", "e", "inf", "\\", "a\xa0b"]
VALUES = st.tuples(st.floats(-9, 0), st.sampled_from(["{:.7f}", "{:e}", "{:.8G}", "{!r}"]))


@given(
    st.dictionaries(st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(tuple), st.tuples(VALUES, VALUES)),
    st.lists(st.sampled_from(WORDS), max_size=8),
    st.sampled_from(["\t", " ", " \t "]),
    st.sampled_from(["\n", "\r\n", " \n\n"]),
)
def test_any_listed_ngrams_score_as_the_format_defines(tmp_path_factory, listed, sentence, gap, line_end):
    listed = {(word,): ((-2.0, "{}"), (0.0, "{}")) for word in [*WORDS, "<s>", "</s>"]} | listed
    orders = {order: [ngram for ngram in listed if len(ngram) == order] for order in (1, 2, 3, 4)}
    lines = ["\\data\\", *(f"ngram {order}={len(ngrams)}" for order, ngrams in orders.items())]
    for order, ngrams in orders.items():
        lines.append(f"\\{order}-grams:")
        for ngram in ngrams:
            log_prob, backoff = (form.format(value) for value, form in listed[ngram])
            lines.append(gap.join([log_prob, *ngram, backoff]))
    path = tmp_path_factory.getbasetemp() / "any.arpa"
    path.write_bytes(line_end.join([*lines, "\\end\\"]).encode())

    def defined(ngram):
        if ngram in listed:
            return listed[ngram][0][0]
        return (listed[ngram[:-1]][1][0] if ngram[:-1] in listed else 0) + defined(ngram[1:])

    tokens = ("<s>", *sentence, "</s>")
    expected = [defined(tokens[max(0, end - 4) : end]) for end in range(2, len(tokens) + 1)]
    assert read_arpa(path).log_probs(sentence) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["model.arpa", "model.arpa.gz", "binary"])
def test_round_trip(name, generate, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 5000)
    model = estimate(generate(0), 4)
    model.save(tmp_path / name) if name == "binary" else write_arpa(model, tmp_path / name)
    again = open_model(tmp_path / name)
    assert (again.words, again.counts) == (model.words, model.counts)
    for own, read in zip(model.tables, again.tables, strict=True):
        np.testing.assert_allclose(read, own, atol=1e-6, rtol=0)


@pytest.mark.parametrize("table", ["word", "first_child", "suffix"])
def test_a_damaged_binary_is_refused(table, generate, tmp_path):
    model = estimate(generate(0, 20), 3)
    getattr(model.tables, table)[70] = 10**6
    model.save(tmp_path / "binary")
    with pytest.raises(HarkjeError, match="damaged"):
        open_model(tmp_path / "binary")


@pytest.mark.skipif(not shutil.which("irstlm"), reason="needs IRSTLM")
def test_what_irstlm_writes(generate, write, tmp_path):
    text = generate(0)
    write("text", "".join(f"<s> {' '.join(sentence)} </s>\n" for sentence in text.sentences()))
    write("held", "".join(f"<s> {' '.join(sentence)} </s>\n" for sentence in list(text.sentences())[:50]))

    def irstlm(command):
        return subprocess.run(["irstlm", *command.split()], cwd=tmp_path, check=True, capture_output=True, text=True)

    irstlm("tlm -tr=text -n=3 -lm=wb -o=model.arpa")
    theirs = float(irstlm("compile-lm model.arpa --eval=held").stdout.split("PP=")[1].split()[0])
    own = perplexity(read_arpa(tmp_path / "model.arpa"), text.select(np.arange(text.sentence_count) < 50))
    assert own.perplexity == pytest.approx(theirs, abs=0.01)
