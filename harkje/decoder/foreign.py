"""A decoder for a finished CTC model that comes with no lexicon and no dev set."""

from pathlib import Path

from harkje.decoder.confidence import Calibration
from harkje.decoder.decoder import Decoder
from harkje.decoder.settings import DecodeSettings, Method, Weights
from harkje.files import read_json, write_json
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.units import Units
from harkje.lm.ngram import NgramModel
from harkje.settings import Settings, check

# Fitted on English dev data with wav2vec2-base-960h; `tools/bench terms DATA CACHE --tune` fits them again.
WEIGHTS = Weights(lm=0.5, word=0.75, unknown=-3.3, spelling=0.38, sound=0)
CALIBRATION = Calibration(bias=0.11, posterior=0.81, acoustic=-0.11, spelled=-1.04, duration=0.17, lm=0.47)
NO_WEIGHTS = Weights(lm=0, word=0, switch=0, unknown=0, spelling=0, sound=0)
NO_LM_CALIBRATION = Calibration(bias=0.62, posterior=0.56, acoustic=-0.9, spelled=-0.53, duration=0.01)


def foreign_decoder(units: Units, lm: NgramModel | None = None, method: Method = "lm") -> Decoder:
    """The words of `lm`, in any letter case and tagged or not, are the lexicon. Other words are spelled."""
    decoder = Decoder(units, Lexicon([]), None, (), DecodeSettings(method=method, weights=NO_WEIGHTS))
    if lm is not None and method == "lm":
        return with_lm_defaults(decoder.with_lm(lm))
    return decoder.with_calibration(NO_LM_CALIBRATION)


def with_lm_defaults(decoder: Decoder) -> Decoder:
    """For a foreign decoder that has got its first language model."""
    return decoder.with_settings(weights=WEIGHTS).with_calibration(CALIBRATION)


class _Tuned(Settings):
    weights: Weights
    calibration: Calibration


def write_weights(decoder: Decoder, path: Path) -> None:
    write_json(path, _Tuned(weights=decoder.settings.weights, calibration=decoder.calibration).model_dump())


def with_weights(decoder: Decoder, path: Path) -> Decoder:
    """The decoder with the weights and the calibration that `harkje tune` wrote."""
    tuned = check(_Tuned, read_json(path), path)
    return decoder.with_settings(weights=tuned.weights).with_calibration(tuned.calibration)
