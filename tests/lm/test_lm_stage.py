import json

import pytest

from harkje.lm.arpa import read_arpa, write_arpa
from harkje.lm.corpus import Corpus
from harkje.lm.estimate import estimate
from harkje.lm.ngram import NgramModel
from harkje.share import SHARE

FRISIAN = "de ried komt by elkoar\nit hûs stiet yn it doarp\nde ried praat oer it hûs\n"
DUTCH = "de raad komt bij elkaar\nhet huis staat in het dorp\nde raad praat over het huis\n"


def tagged(text, language):
    return Corpus.of([f"{word}-{language}" for word in line.split()] for line in text.splitlines())


@pytest.fixture
def stage(harkje, write, tmp_path):
    """Run stages 3 and 4 on a model-written text."""

    def run(*options, **lm):
        data = {"corpora": [{"name": "ried", "format": "tsv", "path": "ried"}]}
        write("recipe.yaml", json.dumps({"languages": ["fy", "nl"], "data": data, "lm": lm}))
        command = "run", tmp_path, "--corpus-root", tmp_path, "--stage", 3, "--stop-stage", 4, *options
        if not (tmp_path / "exp").exists():
            harkje(*command)  # makes the work folder
        write("exp/text/transcripts/train.txt", "a " + " ".join(tagged(FRISIAN + DUTCH, "fy").words[3:]) + "\n")
        write("exp/text/transcripts/dev.txt", "b de-fy ried-fy praat-fy\nc het-nl dorp-nl\n")
        write("exp/text/sources/fy.txt", tagged(FRISIAN, "fy"))
        write("exp/text/sources/nl.txt", tagged(DUTCH, "nl"))
        write("exp/text/sources/mixed.txt", "yn-fy het-nl dorp-nl\nde-nl жук-nl дом-nl komt-nl\n")
        write("exp/text/abbreviations.txt", "")
        write("lexicon/fy_nl_word_pairs.tsv", "fy\tnl\nhûs\thuis\nried\traad\nde\tde\nbûten\tbuiten\n")
        return harkje(*command)

    return run


@pytest.fixture
def made(tmp_path):
    folder = tmp_path / "exp/lm"
    return lambda: (NgramModel.load(folder / "binary"), json.loads((folder / "report.json").read_text())["weights"])


@pytest.mark.parametrize("preset", sorted((SHARE / "lm").glob("*.yaml")), ids=lambda path: path.stem)
def test_presets(stage, made, preset, check, tmp_path):
    assert stage("--config", preset).status == 0
    model, weights = made()
    assert sum(weights.values()) == pytest.approx(1)
    assert read_arpa(tmp_path / "exp/lm/lm.arpa").counts == model.counts
    check(model, Corpus.joined([tagged(FRISIAN, "fy"), tagged(DUTCH, "nl")]))


def test_parallel_models_have_no_ngram_across_languages(stage, tmp_path):
    for setup, crossing in [("mixture", True), ("parallel", False)]:
        stage(setup=setup)
        assert ("yn-fy het-nl" in (tmp_path / "exp/lm/lm.arpa").read_text()) == crossing


def test_words_outside_the_lexicon_leave_no_ngrams(stage, tmp_path):
    stage()
    assert (tmp_path / "exp/lm/lm.arpa").read_text().count("<unk>") == 1


def test_generated_text_makes_a_switch_likelier(stage, made, tmp_path):
    stage()
    switching = ["de-fy", "ried-fy", "komt-nl"]  # what the table makes of "de raad komt"
    plain = made()[0].log_probs(switching)[-2]
    stage(switching={"pairs": "lexicon/*.tsv", "rates": {"nl": 1}}, weights={"switched-nl": 0.2})
    model, weights = made()
    assert weights["switched-nl"] == pytest.approx(0.2)
    assert 10 ** model.log_probs(switching)[-2] > 2 * 10**plain
    assert " ".join(switching) in (tmp_path / "exp/lm/lm.arpa").read_text()
    assert "buiten-nl" not in model.words


def test_a_ready_model(stage, made, tmp_path):
    write_arpa(estimate(tagged("it doarp praat\nde dyk\n", "fr"), 2), tmp_path / "radio.arpa")
    models = [{"name": "radio", "path": "radio.arpa", "tags": {"fr": "fy"}}]
    assert stage(setup="pooled", models=models, weights={"radio": 0.5}, by_context=False).status == 0
    assert made()[1] == {"pooled": 0.5, "radio": 0.5}
    assert "dyk-fy" in made()[0].words
    stage(models=models, weights={"radio": 1})
    assert made()[1] == {"radio": 1}
    assert "no word of this model is in the lexicon" in stage(models=[{"name": "radio", "path": "radio.arpa"}]).err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"weights": {"de": 0.5}}, "no source 'de'; choose from fy, mixed, nl"),
        ({"weights": {"fy": 0, "nl": 0, "mixed": 0}}, "no text"),
        ({"weights": {"fy": 0.5}, "setup": "pooled"}, "'fy' is pooled"),
        ({"switching": {"pairs": "absent.tsv", "rates": {"fy": 0.1}}}, "nothing matches absent.tsv"),
        ({"switching": {"pairs": "lexicon/*.tsv", "rates": {"en": 0.1}}}, "'en' is not in `languages`"),
    ],
)
def test_mistakes(stage, settings, message):
    outcome = stage(**settings)
    assert outcome.status == 2
    assert message in outcome.err
