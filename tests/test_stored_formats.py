"""What users have stored must open in every later release. Never make these fixtures again: add a folder beside them.

The model is tiny, and has learnt a dozen synthetic sentences of the mini corpus by heart; `speech.flac` is one of them.
"""

import json
import tarfile
from dataclasses import asdict
from pathlib import Path

import pytest

from harkje import Recognizer
from harkje.subtitles.formats import read_transcript

FORMATS = sorted(Path(__file__).with_name("fixtures").glob("format-*"))


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_transcript_opens_whole(folder):
    stored = json.loads((folder / "speech.json").read_text())["words"]
    words = [asdict(word) for word in read_transcript(folder / "speech.json").words]
    assert [{name: word[name] for name in stored[0]} for word in words] == stored


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_model_hears_what_it_did(folder, tmp_path):
    with tarfile.open(folder / "model.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    recognizer = Recognizer(tmp_path / "model")
    assert recognizer.system.rescorer.model
    now, then = recognizer.transcribe(folder / "speech.flac"), read_transcript(folder / "speech.json")
    assert [word.tagged for word in now.words] == [word.tagged for word in then.words] != []
