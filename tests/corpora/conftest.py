"""Generated copies of corpus layouts. The sentences are model-written, and the recordings are tones."""

from pathlib import Path

import numpy as np
import pytest
import soundfile

from harkje.corpora.loading import load_corpus
from harkje.corpora.settings import CorpusSettings


class Folder:
    def __init__(self, path: Path):
        self.path = path

    def _new(self, name):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        return self.path / name

    def file(self, name, content):
        self._new(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.path / name

    def table(self, name, *rows):
        return self.file(name, "".join("\t".join(map(str, row)) + "\n" for row in rows))

    def audio(self, name, seconds=2.0, rate=16000, channels=1, **options):
        time = np.arange(round(seconds * rate))[:, None] / rate
        soundfile.write(self._new(name), 0.3 * np.sin(2000 * time * np.arange(1, channels + 1)), rate, **options)
        return self.path / name

    def grid(self, name, tiers, form="long_textgrid"):
        """A TextGrid as praatio writes it."""
        from praatio import textgrid

        grid = textgrid.Textgrid()
        for tier, intervals in tiers.items():
            grid.addTier(textgrid.IntervalTier(tier, intervals, 0, 10))
        grid.addTier(textgrid.PointTier("marks", [(0.5, "klik")], 0, 10))
        grid.save(str(self._new(name)), form, includeBlankSpaces=True)
        return self.path / name

    def load(self, format, languages=(), divide=False, scratch=None, below=".", **settings):
        checked = CorpusSettings(name="c", format=format, path=".", **settings)
        return load_corpus(checked, [self.path / below], languages, scratch, divide)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "Ried Súdwest [2]")


@pytest.fixture
def said():
    """Each utterance of a corpus as `words/language | words/language`."""
    return lambda corpus: [
        " | ".join(f"{span.text}/{span.language}" for span in entry.utterance.spans) for entry in corpus.entries
    ]
