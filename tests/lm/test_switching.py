from collections import Counter

import pytest

from harkje.errors import HarkjeError
from harkje.lm.corpus import Corpus
from harkje.lm.switching import read_translations, switched

LANGUAGES = ("fy", "nl")
PAIRS = {"hûs-fy": Counter({"huis-nl": 3, "woning-nl": 1}), "it-fy": Counter({"het-nl": 1})}


def test_pairs_work_both_ways(write):
    table = write(
        "pairs.csv", "\ufeffWurdlist\r\nNL;FY;Count\r\nHuis;hûs;3\r\nwoning;hûs;\r\nten minste;teminsten;1\r\n"
    )
    assert read_translations([table], LANGUAGES) == {
        "hûs-fy": PAIRS["hûs-fy"],
        "huis-nl": {"hûs-fy": 3},
        "woning-nl": {"hûs-fy": 1},
    }
    assert read_translations([table], LANGUAGES, {"hûs-fy", "huis-nl"}).keys() == {"hûs-fy", "huis-nl"}


def test_a_bad_count_is_named(write):
    with pytest.raises(HarkjeError, match=r"pairs.tsv:2: the count is 'in soad'"):
        read_translations([write("pairs.tsv", "fy\tnl\tcount\nit\thet\tin soad\n")], LANGUAGES)


def test_switches_come_in_runs_at_the_rate():
    sentences = list(switched(Corpus.of([["it-fy", "hûs-fy", "stiet-fy"]] * 4000), PAIRS, 0.2).sentences())
    first, second, third = map(Counter, zip(*sentences, strict=True))
    assert first["het-nl"] == pytest.approx(0.2 * 4000, rel=0.1)
    assert second["huis-nl"] == pytest.approx(3 * second["woning-nl"], rel=0.2)
    assert third == {"stiet-fy": 4000}
    goes_on = sum(sentence[0] == "het-nl" and sentence[1] != "hûs-fy" for sentence in sentences)
    assert goes_on / first["het-nl"] == pytest.approx(0.5 + 0.5 * 0.2, abs=0.05)
