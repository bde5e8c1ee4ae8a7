"""Stage 5: what each finished CTC model hears in the dev and test sets.

Reads   data/{dev,test}.jsonl
Writes  features/<number of the model>/{dev,test}.npz, and its units
"""

import hashlib
import shutil
from pathlib import Path

import numpy as np

from harkje.acoustic.pretrained_ctc import PretrainedCtc
from harkje.audio.media import read
from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import Utterance
from harkje.files import atomic_folder
from harkje.model_names import model_version
from harkje.progress import progress
from harkje.recipe.stage import Stage
from harkje.research.experiments import SPLITS, Experiments
from harkje.settings import check


def run(stage: Stage) -> None:
    speech = {split: read_manifest(stage.input(f"data/{split}.jsonl")) for split in SPLITS}
    cache = stage.cache()  # asked for before the settings are, so that no other experiment makes a model listen again
    for number, name in enumerate(map(stage.model, check(Experiments, stage.extra, "extra").models)):
        kept = cache / hashlib.sha256(model_version(name).encode()).hexdigest()[:16]
        if not kept.exists():
            listen(name, speech, kept)
        shutil.copytree(kept, stage.output / str(number))


def listen(name: str, speech: dict[str, list[Utterance]], folder: Path) -> None:
    model = PretrainedCtc(name)
    with atomic_folder(folder, "units.json") as draft:
        model.units.save(draft)
        for split, utterances in speech.items():
            clips = (read(each.audio, each.start, each.duration, each.channel) for each in progress(utterances, split))
            np.savez(draft / f"{split}.npz", *model.log_probs(clips))
