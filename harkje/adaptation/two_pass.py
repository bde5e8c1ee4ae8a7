"""Adapting to a recording's own first transcript, with the network run only once."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from harkje.acoustic.model import AcousticModel, Voices
from harkje.acoustic.network import LogProbs
from harkje.adaptation.mixing import biased
from harkje.audio.media import Samples
from harkje.decoder.decoder import Decoder
from harkje.lm.corpus import Corpus
from harkje.lm.ngram import SPECIAL_WORDS, UNKNOWN
from harkje.tags import tag
from harkje.text.folding import fold
from harkje.transcript import Word

SURE = 0.9
FULL_WEIGHT = 0.1
HALF_WEIGHT_WORDS = 3000  # a few minutes of speech repeat too little
SENTENCE_PAUSE = 0.6  # seconds


def after_first_pass(decoder: Decoder, words: Sequence[Word]) -> Decoder:
    """A decoder that expects the words of which the first pass was sure.

    A model of all words only confirms its own errors (Leeuwis et al. 2003). Without the doubtful ones, each doubt is
    settled by what was heard clearly elsewhere.
    """
    sentences: list[list[str]] = []
    end = float("-inf")
    for word in words:
        if word.start - end > SENTENCE_PAUSE:
            sentences.append([])
        sentences[-1].append(tag(fold(word.text), word.language) if word.confidence >= SURE else SPECIAL_WORDS[UNKNOWN])
        end = word.end
    # By context, a model with so many holes would get the say just where it has nothing to offer.
    weight = FULL_WEIGHT * len(words) / (len(words) + HALF_WEIGHT_WORDS)
    return biased(decoder, Corpus.of(sentences), weight, by_context=False)


class _Remembering:
    """Keeps on disk what a model has heard, so that memory does not grow with the recording."""

    def __init__(self, model: AcousticModel, folder: Path, with_frames: bool) -> None:
        self.units, self.frame_shift, self.window, self.pads = model.units, model.frame_shift, model.window, model.pads
        self._model, self._folder, self._with_frames = model, folder, with_frames

    def hear(self, samples: Samples, voices: Voices = (), padded: bool = True) -> tuple[LogProbs, Tensor | None]:
        path = self._folder / hashlib.sha256(samples.tobytes()).hexdigest()
        if path.exists():
            heard = load_file(path)
        else:
            log_probs, frames = self._model.hear(samples, voices, padded)
            heard = {"log_probs": torch.from_numpy(log_probs).contiguous()}
            if self._with_frames and frames is not None:
                heard["frames"] = frames.cpu().contiguous()
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft:  # a thread may have its twin
                save_file(heard, draft.name)
            Path(draft.name).replace(path)
        return heard["log_probs"].numpy(), heard.get("frames")


@contextmanager
def remembering(model: AcousticModel, with_frames: bool) -> Iterator[AcousticModel]:
    """The model, at no cost for a window that it has heard before. Only the rescorer needs the encoder's frames."""
    with tempfile.TemporaryDirectory(prefix="harkje-") as folder:
        yield _Remembering(model, Path(folder), with_frames)
