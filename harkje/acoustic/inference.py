"""Log-posteriors of a recipe's utterances, from their stored features."""

from pathlib import Path

from harkje.acoustic.features import Features
from harkje.acoustic.network import LogProbs, Network
from harkje.acoustic.workers import map_windows


def posteriors(network_folder: Path, features_folder: Path) -> dict[str, LogProbs]:
    network, features = Network.load(network_folder), Features(features_folder)
    step = network.module.subsampling
    outputs = map_windows(lambda window: network(features.read(window)), features.windows)
    return {
        name: log_probs[start // step : end // step]
        for window, log_probs in zip(features.windows, outputs, strict=True)
        for name, start, end in window.spans
    }


def frame_shift(network_folder: Path) -> float:
    return Network.load(network_folder).frame_shift
