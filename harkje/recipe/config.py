"""A recipe's settings: `recipe.yaml`, with the files given to `--config` laid over it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, Field, StringConstraints, model_validator

from harkje.acoustic.settings import FeatureSettings, TrainSettings
from harkje.corpora.settings import DataSettings
from harkje.decoder.settings import DecodeSettings
from harkje.errors import HarkjeError
from harkje.harvest.settings import HarvestSettings
from harkje.lexicon.settings import LexiconSettings
from harkje.lm.settings import LmSettings
from harkje.recipe.stages import STAGES
from harkje.rescoring.settings import NeuralLmSettings, RescoreSettings
from harkje.scoring.settings import ScoreSettings
from harkje.settings import Settings, check
from harkje.speakers.settings import SpeakerSettings
from harkje.text.settings import TextSettings

MAX_CHARACTERS = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 20
LanguageCode = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,8}$")]


def _stage_name(name: str) -> str:
    if name not in STAGES:
        raise ValueError(f"'{name}' is no stage; choose from {', '.join(STAGES)}")
    return name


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
    languages: tuple[LanguageCode, ...] = Field(min_length=1)
    skip: tuple[Annotated[str, AfterValidator(_stage_name)], ...] = ()  # stages that this recipe does without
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
    extra: dict[str, Any] = Field(default_factory=dict)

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
        merged = _merge(merged, _parse(text, name))
    return check(Config, merged, " + ".join(files))


def _merge(base: Any, update: Any) -> Any:
    if not isinstance(update, dict):
        return update
    base = base if isinstance(base, dict) else {}
    merged = base | {key: _merge(base.get(key), value) for key, value in update.items()}
    return {key: value for key, value in merged.items() if value is not None}


class _Loader(yaml.SafeLoader):
    """Refuses a repeated setting, which YAML would drop silently, and reads `no` as Norwegian."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# Pydantic still takes `no` for false where a setting is a switch.
_Loader.add_constructor(
    "tag:yaml.org,2002:bool",
    lambda _, node: node.value.lower() == "true" if re.fullmatch("(?i)true|false", node.value) else node.value,
)


def _parse(text: str, name: str) -> dict[str, Any]:
    too_large = HarkjeError(
        f"settings are limited to {MAX_CHARACTERS:,} characters, {MAX_VALUES:,} values and {MAX_DEPTH} levels", name
    )
    if len(text) > MAX_CHARACTERS:
        raise too_large
    try:
        values = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise HarkjeError(f"not valid YAML: {error.problem}", name, line) from None
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:  # from tags such as !!int
        raise HarkjeError(f"not valid YAML: {error}", name) from None
    except RecursionError:
        raise too_large from None
    if not isinstance(values, dict | None):
        raise HarkjeError("expected settings, such as `lm: {order: 3}`", name)
    if not _is_small(values):
        raise too_large
    return values or {}


def _is_small(values: Any) -> bool:
    """Aliases can make a short text unfold without end."""
    waiting, count = [(values, 0)], 0
    while waiting:
        value, depth = waiting.pop()
        if (count := count + 1) > MAX_VALUES or depth > MAX_DEPTH:
            return False
        if isinstance(value, dict | list):
            waiting += [(child, depth + 1) for child in (value.values() if isinstance(value, dict) else value)]
    return True
