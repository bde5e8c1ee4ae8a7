"""Stage 6: train the network with CTC. A run that was stopped resumes from its last checkpoint.

Inputs:  features/{train,dev}/, lexicon/units/, lexicon/targets/{train,dev}.txt
Outputs: train/network.safetensors, train/network.json, train/units.json
"""

from harkje.acoustic.ctc import read_targets, train_network
from harkje.acoustic.features import Features
from harkje.acoustic.settings import TrainSettings
from harkje.lexicon.units import Units
from harkje.recipe.stage import Stage


def run(stage: Stage) -> None:
    settings = stage.settings(TrainSettings)
    units = Units.load(stage.input("lexicon/units"))
    features = {split: Features(stage.input(f"features/{split}")) for split in ("train", "dev")}
    targets = {split: read_targets(stage.input(f"lexicon/targets/{split}.txt"), units) for split in ("train", "dev")}

    checkpoint = stage.cache() / "checkpoint.safetensors"
    train_network(features, targets, units, settings, checkpoint).save(stage.output)
    checkpoint.unlink(missing_ok=True)
