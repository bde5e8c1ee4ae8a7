import json

from harkje.files import write_json, write_text
from harkje.lexicon.writing import Writer
from harkje.rescoring.language_model import load_language_model

RECIPE = {"languages": ["fy", "nl"], "data": {"corpora": [{"name": "ried", "format": "tsv", "path": "ried"}]}}
TINY = {"enabled": True, "layers": 1, "width": 64, "pieces": 512, "batch_pieces": 256, "epochs": 4}
RIGHT, WRONG = "de-fy ried-fy praat-fy hjoed-fy", "de-fy praat-fy ried-fy hjoed-fy"


def test_the_transformer_learns_from_the_ngram_models_sources_and_goes_when_switched_off(harkje, tmp_path, said):
    work = tmp_path / "exp"
    (work / ".state").mkdir(parents=True)
    write_text(work / "text/sources/ried.txt", "de-fy rie-fy praat-fy hjoed-fy\n" * 300)
    write_text(work / "text/sources/dropped.txt", f"{WRONG}\n" * 3000)
    write_text(work / "text/transcripts/dev.txt", f"u1 {RIGHT}\n")
    write_json(work / "lm/report.json", {"weights": {"ried": 1.0}})
    Writer(variants={"fy": {"rie": "ried"}}).save(work / "lexicon/writing")

    def run(**sections):
        (tmp_path / "recipe.yaml").write_text(json.dumps(RECIPE | sections))
        outcome = harkje("run", tmp_path, "--stage", 7, "--stop-stage", 7)
        assert outcome.status == 0, outcome.err

    run(neural_lm=TINY)
    right, wrong = load_language_model(work / "neural-lm").scores([said(RIGHT), said(WRONG)])
    assert right > -2 > -8 > wrong
    run()
    assert not (work / "neural-lm").exists()
