"""Synthetic speakers, and embedders for them."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from harkje.audio.media import SAMPLE_RATE, read, write_wav
from harkje.cli import main
from harkje.corpora.espeak import Reading, read_out
from harkje.share import SHARE
from harkje.speakers import embedder
from harkje.speakers.mel import MelPower
from harkje.speakers.timeline import Turn

VOICES = ("m1", "f2", "klatt")
SPLIT_OF_SENTENCE = ["train"] * 8 + ["dev"] * 2 + ["test"] * 2


@dataclass
class Corpus:
    folder: Path
    clips: dict[str, list[Path]]

    def table(self, name, split, named=True):
        rows = [
            f"{path}\t{voice if named else ''}\tja\n"
            for voice, paths in self.clips.items()
            for path, own in zip(paths, SPLIT_OF_SENTENCE, strict=True)
            if own == split
        ]
        name.mkdir(exist_ok=True)
        (name / f"{split}.tsv").write_text("path\tspeaker\ttext\n" + "".join(rows))

    def run_stage(self, folder, unnamed=(), **speakers):
        for split in "train", "dev", "test":
            self.table(folder / "ried", split, split not in unnamed)
        data = {"corpora": [{"name": "ried", "format": "tsv", "path": "ried", "language": "nl"}]}
        (folder / "recipe.yaml").write_text(json.dumps({"languages": ["nl"], "data": data, "speakers": speakers}))
        command = ["run", str(folder), "--corpus-root", str(folder)]
        return main([*command, "--stop-stage", "0"]) or main([*command, "--stage", "2", "--stop-stage", "2"])

    def meeting(self, path, voices):
        """Join sentences that training did not see, and return the true turns."""
        sounds = [read(self.clips[voice][-1 - number % 4]) for number, voice in enumerate(voices)]
        sounds = [np.pad(sound, (0, SAMPLE_RATE // 2)) for sound in sounds]
        write_wav(path, np.concatenate(sounds))
        times = np.cumsum([0, *map(len, sounds)]) / SAMPLE_RATE
        return [Turn(*turn) for turn in zip(times[:-1], times[1:], voices, strict=True)]


class Spectra(torch.nn.Module):
    """Tells the synthetic speakers apart by their average spectrum, which is surer than a network of a few steps."""

    def __init__(self, corpus):
        super().__init__()
        self.mel = MelPower()
        sounds = [(voice, read(path)) for voice, paths in corpus.clips.items() for path in paths[:8]]
        voices, clips = zip(
            *((v, sound[at:]) for v, sound in sounds for at in embedder.clip_starts(len(sound))), strict=True
        )
        self.classifier = LinearDiscriminantAnalysis().fit(self.spectra(embedder.as_batch(clips)), voices)

    def spectra(self, clips):
        return (self.mel(clips).mean(1) + 1e-8).log().numpy()

    def forward(self, clips):
        return torch.from_numpy(self.classifier.predict_proba(self.spectra(clips)))


@pytest.fixture(autouse=True)
def no_download(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder, count = tmp_path_factory.mktemp("voices"), len(SPLIT_OF_SENTENCE)
    sentences = (SHARE / "lm/mini/text/nl.txt").read_text(encoding="utf-8").splitlines()[:count]
    paths = read_out([Reading(text, f"nl+{voice}", 160) for voice in VOICES for text in sentences], folder)
    return Corpus(folder, {voice: paths[number * count :][:count] for number, voice in enumerate(VOICES)})


@pytest.fixture(scope="session")
def spectra(corpus):
    return Spectra(corpus)


@pytest.fixture
def stand_in(spectra, monkeypatch):
    """The name of an embedder that needs no download."""
    monkeypatch.setattr(embedder, "XVector", type("XVector", (), {"__new__": lambda *_: spectra}))
    return "stand-in"


@pytest.fixture(scope="session")
def trained(corpus):
    """The folder of an embedder from stage 2."""
    cnn = {"width": 32, "dimension": 16, "epochs": 8, "batch_size": 12, "learning_rate": 0.01}
    assert corpus.run_stage(corpus.folder, embedder="cnn", cnn=cnn) == 0
    return corpus.folder / "exp/speakers/embedder"
