import json

import numpy as np
import pytest

from harkje.audio.media import SAMPLE_RATE, write_wav
from harkje.corpora.manifests import write_manifest
from harkje.corpora.utterance import Span, Utterance
from harkje.decoder.nbest import Hypothesis, write_nbest
from harkje.files import write_json, write_text
from harkje.lexicon.writing import Writer
from harkje.rescoring.language_model import load_language_model
from harkje.tables import read_keyed, write_keyed

RECIPE = {"languages": ["fy", "nl"], "data": {"corpora": [{"name": "ried", "format": "tsv", "path": "ried"}]}}
TINY = {"enabled": True, "layers": 1, "width": 64, "pieces": 512, "batch_pieces": 256, "epochs": 4}
RIGHT, WRONG = "de-fy ried-fy praat-fy hjoed-fy", "de-fy praat-fy ried-fy hjoed-fy"


@pytest.fixture
def stage(harkje, tmp_path, said):
    """Run one stage in a work folder whose decoder has just preferred the wrong sentence every time."""
    work, keys = tmp_path / "exp", [f"u{number}" for number in range(8)]
    (work / ".state").mkdir(parents=True)
    write_text(work / "text/sources/ried.txt", "de-fy rie-fy praat-fy hjoed-fy\n" * 300)
    write_text(work / "text/sources/dropped.txt", f"{WRONG}\n" * 3000)
    write_json(work / "lm/report.json", {"weights": {"ried": 1.0}})
    Writer(variants={"fy": {"rie": "ried"}}).save(work / "lexicon/writing")
    write_wav(audio := tmp_path / "a.wav", np.zeros(SAMPLE_RATE, np.float32))
    listed = [Hypothesis(tuple(said(text)), -n, -n, -9, 0, 0, 0, 0, 9) for n, text in enumerate([WRONG, RIGHT])]
    for split in ("dev", "test"):
        utterances = [Utterance(key, audio, 0, 1, spans=(Span("de", "fy"),), corpus="ried") for key in keys]
        write_manifest(work / f"data/{split}.jsonl", utterances)
        write_keyed(work / f"text/transcripts/{split}.txt", dict.fromkeys(keys, RIGHT))
        write_nbest(work / f"decode/{split}.nbest.jsonl", dict.fromkeys(keys, listed))

    def run(number, **sections):
        (tmp_path / "recipe.yaml").write_text(json.dumps(RECIPE | sections))
        outcome = harkje("run", tmp_path, "--stage", number, "--stop-stage", number)
        assert outcome.status == 0, outcome.err
        return work

    return run


def test_the_transformer_learns_from_the_sources_that_the_ngram_model_uses(stage, said):
    right, wrong = load_language_model(stage(7, neural_lm=TINY) / "neural-lm").scores([said(RIGHT), said(WRONG)])
    assert right > -2 > -8 > wrong


def test_rescoring_mends_errors_and_leaves_nothing_when_it_is_switched_off(stage):
    stage(7, neural_lm=TINY)
    work = stage(9, neural_lm=TINY)
    assert set(read_keyed(work / "rescore/test.txt").values()) == {RIGHT}
    stage(7)
    stage(9)
    assert not (work / "neural-lm").exists()
    assert not (work / "rescore").exists()


def test_a_hugging_face_model_needs_no_stage_7(stage, causal_folder):
    work = stage(9, rescore={"model": str(causal_folder())})
    assert len(read_keyed(work / "rescore/test.txt")) == 8
    assert any((work / "rescore/rescorer").rglob("model.safetensors"))
