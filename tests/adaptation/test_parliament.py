"""The parliament recipe, on noise and a model with random weights: its tables must agree with its transcripts."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import jiwer
import numpy as np
import pytest

from harkje.audio.media import write_wav
from harkje.errors import HarkjeError
from harkje.files import write_text
from harkje.research.experiments import listed_hotwords
from harkje.share import SHARE
from harkje.tables import read_keyed

SENTENCES = ["the vote is open", "thank you mister president", "the amendment is rejected", "we close the debate"]


def test_the_recipe_runs_its_experiments(harkje, ctc_folder, tmp_path):
    root, work, noise = tmp_path / "my data", tmp_path / "work", np.random.default_rng(0)
    for split in "train", "dev", "test":
        rows = [
            f"{split}{at}.wav\t{split}{at % 2}\t{split}-{at % 2}\t{text} {split}" for at, text in enumerate(SENTENCES)
        ]
        write_text(root / f"speech/en/{split}.tsv", "\n".join(["path\tspeaker\tmeeting\ttext", *rows]))
        for at in range(len(rows)):
            write_wav(root / f"speech/en/{split}{at}.wav", noise.uniform(-0.3, 0.3, 24000).astype(np.float32))
    write_text(root / "text/en/debates.txt", "The vote is closed. We thank the rapporteur.\n")
    write_text(root / "papers/test-1.md", "We thank the President, and Sophie in 't Veld.\n")
    settings = {"extra": {"models": [str(ctc_folder)], "hotword_weights": [1, 10]}, "decode": {"folds": 2}}
    write_text(tmp_path / "tiny.yaml", json.dumps(settings))
    command = "run", SHARE / "egs/parliament", "--corpus-root", root, "--work", work, "--config", tmp_path / "tiny.yaml"
    outcome = harkje(*command)
    assert (outcome.status, outcome.out.count("## ")) == (0, 4)
    assert "President" in json.loads((work / "decode/hotwords.json").read_text())["test-1"]

    references, heard = (read_keyed(work / name) for name in ("text/transcripts/test.txt", "decode/3/test.txt"))
    expected = jiwer.wer([text.replace("-en", "") for text in references.values()], [heard[key] for key in references])
    row = re.search(r"\| 5-gram.*", outcome.out)[0].split("|")
    assert float(row[3]) == pytest.approx(100 * expected, abs=0.01)

    write_text(tmp_path / "tiny.yaml", json.dumps(settings | {"extra": {"orders": [9]}}))
    assert "orders" in harkje(*command).err


def test_a_meeting_has_the_lists_of_its_clips(tmp_path):
    clips = [SimpleNamespace(audio=Path(f"{name}.flac"), meeting="", speaker="ann") for name in "ab"]
    write_text(table := tmp_path / "lists.tsv", 'id\tbiasing_list\na\t["cd", "ab"]\nb\t["ab"]\nc\t["ef"]\n')
    assert listed_hotwords(table, clips) == {"ann": ["ab", "cd"]}
    write_text(table, 'id\tbiasing_list\na\t{"ab": 1}\n')
    with pytest.raises(HarkjeError, match=r"lists\.tsv:2: expected a list"):
        listed_hotwords(table, clips)
