"""Log-posteriors of a recipe's utterances, from their stored features."""

from pathlib import Path

from harkje.acoustic.encoders import load_encoder
from harkje.acoustic.features import Features, StoredWindow
from harkje.acoustic.network import LogProbs, Network
from harkje.acoustic.voices import AdaptedFeatures
from harkje.acoustic.workers import map_windows


def open_features(features_folder: Path, network_folder: Path) -> Features:
    """A split's features, adapted to its speakers if the network is."""
    voices = network_folder / "voices" / features_folder.name
    return AdaptedFeatures(features_folder, voices) if voices.is_dir() else Features(features_folder)


def posteriors(network_folder: Path, features_folder: Path) -> dict[str, LogProbs]:
    network, features = Network.load(network_folder), open_features(features_folder, network_folder)
    tuned = load_encoder(network_folder / "encoder") if (network_folder / "encoder").is_dir() else None
    step = network.module.subsampling

    def hear(window: StoredWindow) -> LogProbs:
        stored = features.read(window)
        return network(tuned(stored.float().flatten()) if tuned else stored)

    return {
        name: log_probs[start // step : end // step]
        for window, log_probs in zip(features.windows, map_windows(hear, features.windows), strict=True)
        for name, start, end in window.spans
    }


def frame_shift(network_folder: Path) -> float:
    return Network.load(network_folder).frame_shift
