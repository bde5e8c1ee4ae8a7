"""A recipe's settings: `recipe.yaml`, with the files given to `--config` laid over it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, JsonValue, model_validator

from harkje.acoustic.settings import FeatureSettings, TrainSettings
from harkje.corpora.settings import DataSettings
from harkje.decoder.settings import DecodeSettings
from harkje.harvest.settings import HarvestSettings
from harkje.lexicon.settings import LexiconSettings
from harkje.lm.settings import LmSettings
from harkje.recipe.stages import STAGES, stage_number
from harkje.recipe.yaml_reader import parse_yaml
from harkje.rescoring.settings import NeuralLmSettings, RescoreSettings
from harkje.scoring.settings import ScoreSettings
from harkje.settings import ONE_OR_MORE, Settings, check
from harkje.speakers.settings import SpeakerSettings
from harkje.text.settings import TextSettings


def _language_codes(codes: tuple[str, ...]) -> tuple[str, ...]:
    if not codes or not all(re.fullmatch("[a-z]{2,8}", code) for code in codes) or len(set(codes)) < len(codes):
        raise ValueError("list each language once, by a code of two to eight small letters, as in [fy, nl]")
    return codes


def _stage_name(name: str) -> str:
    return STAGES[stage_number(name)]


class ExportSettings(Settings):
    graph: bool = False  # also write L, G and HLG
    onnx: bool = False  # also write the network of a filterbank system for sherpa-onnx


class SlurmSettings(Settings):
    partition: str | None = None
    minutes: int = Field(24 * 60, ge=1)
    cpus: int = Field(8, ge=1)  # on each node, like the next two
    gpus: int = Field(0, ge=0)
    processes: int = Field(1, ge=1)  # that share the training; one for each GPU at least
    nodes: int = Field(1, ge=1)
    options: dict[str, str | int] = Field(default_factory=dict)  # any others of sbatch


class Config(Settings):
    languages: Annotated[tuple[str, ...], ONE_OR_MORE, AfterValidator(_language_codes)]
    skip: Annotated[tuple[Annotated[str, AfterValidator(_stage_name)], ...], ONE_OR_MORE] = ()
    data: DataSettings
    text: TextSettings = TextSettings()
    speakers: SpeakerSettings = SpeakerSettings()
    lexicon: LexiconSettings = LexiconSettings()
    lm: LmSettings = LmSettings()
    features: FeatureSettings = FeatureSettings()
    train: TrainSettings = TrainSettings()
    neural_lm: NeuralLmSettings = NeuralLmSettings()
    decode: DecodeSettings = DecodeSettings()
    rescore: RescoreSettings = RescoreSettings()
    score: ScoreSettings = ScoreSettings()
    export: ExportSettings = ExportSettings()
    harvest: HarvestSettings = HarvestSettings()
    slurm: SlurmSettings | None = None
    extra: dict[str, JsonValue] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.train.speaker_input != "none" and self.features.tuned_layers:
            raise ValueError("train.speaker_input needs a frozen front end; set features.tuned_layers to 0")
        if self.train.speaker_input in ("embedding", "both") and not self.speakers.embed:
            raise ValueError("train.speaker_input needs embeddings; set speakers.embed to true")
        if self.export.onnx and (self.features.encoder or self.train.speaker_input != "none"):
            raise ValueError("export.onnx is for filterbanks without speaker input; switch it off")
        return self


def parse_config(files: Mapping[str, str]) -> Config:
    """Merge YAML texts, given by file name. Sections merge, `null` restores a default, and any other value replaces."""
    merged: dict[str, Any] = {}
    for name, text in files.items():
        merged = _merge(merged, parse_yaml(text, name))
    return check(Config, merged, " + ".join(files))


def _merge(base: Any, update: Any) -> Any:
    if not isinstance(update, dict):
        return update
    base = base if isinstance(base, dict) else {}
    merged = base | {key: _merge(base.get(key), value) for key, value in update.items()}
    return {key: value for key, value in merged.items() if value is not None}
