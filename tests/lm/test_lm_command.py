import json
import subprocess
import sys

import pytest

from harkje.lm.arpa import open_model


@pytest.fixture
def lm(harkje, generate, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("a.txt", generate(0))
    write("b.txt", generate(1, grammar=1))
    write("dev.txt", generate(2, 50, grammar=1))
    for name in "ab":
        assert harkje("lm", "train", f"{name}.txt", "--order", 3, "-o", f"{name}.arpa").status == 0
    return lambda line: harkje("lm", *line.split())


@pytest.fixture
def ppl(lm):
    return lambda model: json.loads(lm(f"ppl {model} dev.txt --json").out)["perplexity"]


def test_train_with_options(lm, write, tmp_path):
    write("words.txt", "w0\nw1\nw2\n")
    assert lm("train a.txt b.txt --order 4 --vocabulary words.txt --cutoffs 0 0 1 -o out/c.arpa.gz").status == 0
    model = open_model(tmp_path / "out/c.arpa.gz")
    assert (model.order, model.words[3:]) == (4, ["w0", "w1", "w2"])
    unknown = [json.loads(lm(f"ppl {line} --json").out)["unknown"] for line in ("out/c.arpa.gz a.txt", "a.arpa a.txt")]
    assert unknown[0] > unknown[1] == 0
    assert json.loads(lm("ppl a.arpa a.txt --known out/c.arpa.gz --json").out)["unknown"] == unknown[0]


def test_mix_three_ways(lm, ppl):
    assert lm("mix a.arpa b.arpa --weights 3 1 -o given.arpa").out == "0.7500\ta.arpa\n0.2500\tb.arpa\n"
    assert lm("mix a.arpa b.arpa --dev dev.txt -o em.arpa").status == 0
    curve = lm("mix a.arpa b.arpa --dev dev.txt --grid 10 -o grid.arpa").out.splitlines()
    assert [line.split("\t")[:2] for line in curve[-3:]] == [
        ["0.900", "0.100"],
        ["0.1000", "a.arpa"],
        ["0.9000", "b.arpa"],
    ]
    assert ppl("em.arpa") < ppl("grid.arpa") < ppl("given.arpa") < ppl("a.arpa")


def test_prune_and_convert(lm, ppl, tmp_path):
    assert lm("prune b.arpa --size 300 --binary -o small").status == 0
    assert sum(open_model(tmp_path / "small").counts) <= 300
    assert lm("convert small -o small.arpa").status == 0
    assert ppl("small.arpa") == pytest.approx(ppl("small"), rel=1e-4)


def test_adapt(lm, ppl):
    for options in ("", "--method mdi --rate 0.5 --min-count 2", "--method plsa --collection a.txt b.txt --topics 4"):
        assert lm(f"adapt a.arpa b.txt {options} -o c.arpa").status == 0
        assert ppl("c.arpa") < ppl("a.arpa")
    assert float(lm("adapt a.arpa dev.txt --leave-one-out dev.txt --weight 0.5").out.split()[1]) < ppl("a.arpa")


def test_adapting_to_words_in_another_form_gets_a_warning(lm, write):
    write("tagged.txt", "w1-fy w2-fy w3\n")
    assert "lacks 67%" in lm("adapt a.arpa tagged.txt --method mdi -o c.arpa").err
    assert "warning" not in lm("adapt a.arpa b.txt --method mdi -o c.arpa").err


def test_switch(lm, write):
    write("tagged.txt", "it-fy hûs-fy\n")
    write("pairs.tsv", "fy\tnl\nhûs\thuis\n")
    assert lm("switch tagged.txt --pairs pairs.tsv --lang fy,nl --rate 1").out == "it-fy huis-nl\n"
    assert "tag the text" in lm("switch a.txt --pairs pairs.tsv --lang fy,nl").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train a.txt -o a.txt", "would replace a.txt"),
        ("train absent.txt -o c.arpa", "absent.txt: No such file"),
        ("train a.txt --order 9 -o c.arpa", "from 1 to 6"),
        ("ppl dev.txt a.arpa", "not an ARPA file"),
        ("ppl . dev.txt", "no language model"),
        ("adapt a.arpa b.txt --topics 5 -o c.arpa", "--topics is for --method plsa"),
        ("mix a.arpa b.arpa --weights 1 -o c.arpa", "give 2 weights"),
        ("mix a.arpa b.arpa --grid 10 -o c.arpa", "give --dev"),
        ("mix a.arpa b.arpa --dev dev.txt --grid 1000000000 -o c.arpa", "at most 20,000 points"),
        ("adapt a.arpa b.txt", "nothing to do"),
        ("adapt a.arpa b.txt --rate 0.5 -o c.arpa", "--rate is for --method mdi or plsa"),
        ("adapt a.arpa b.txt --method mdi --rate 2 -o c.arpa", "from 0 to 1"),
        ("adapt a.arpa b.txt --method plsa -o c.arpa", "collection"),
        ("adapt a.arpa b.txt --weight 1.5 -o c.arpa", "below 1"),
    ],
)
def test_mistakes(lm, line, message, tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcome = lm(line)
    assert outcome.status == 2
    assert message in outcome.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("text", "is_odd"), [("it hûs", False), ("it hu\u0302s", True), ("it\xa0hûs", True)])
def test_words_that_only_look_the_same_get_a_warning(harkje, write, tmp_path, text, is_odd):
    outcome = harkje("lm", "train", write("text", text), "-o", tmp_path / "model.arpa")
    assert (outcome.status, "normalise with `harkje text`" in outcome.err) == (0, is_odd)


def test_torch_is_not_imported():
    modules = "harkje.cli.lm, harkje.lm.adapt, harkje.lm.arpa, harkje.lm.prune, harkje.lm.switching"
    assert (
        subprocess.run([sys.executable, "-c", f"import sys, {modules}; exit('torch' in sys.modules)"]).returncode == 0
    )
