"""The `data` section of a recipe."""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from harkje.settings import Patterns, Settings

FormatName = Literal["commonvoice", "tsv", "lhotse", "fame", "kaldi", "fcmc", "cgn", "annotated", "synthetic"]
Split = Literal["train", "dev", "test"]


def _hours_by_split(value: Any) -> Any:
    return value if isinstance(value, dict) else {"train": value}


def _fit_for_ids(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"'{name}' begins each utterance's id; use only letters, digits, `_`, `-` and `.`")
    return name


class CorpusSettings(Settings):
    name: Annotated[str, Field(max_length=100), AfterValidator(_fit_for_ids)]
    format: FormatName
    path: Patterns = Field(min_length=1)
    optional: bool = False
    language: str = ""  # of whatever the corpus itself does not label
    only_languages: tuple[str, ...] = ()  # keep the utterances that are mainly in one of these
    splits: tuple[Split, ...] = Field(("train", "dev", "test"), min_length=1)
    max_hours: Annotated[dict[Split, PositiveFloat], BeforeValidator(_hours_by_split)] = Field(default_factory=dict)
    exclude: Patterns = ()  # transcripts to pass over, such as `comp-c/*`
    tiers: Patterns = ()  # of TextGrid and ELAN files: those that hold the speech
    skip_unusable: bool = False  # go on without utterances whose audio or times are wrong
    run_pipes: bool = False  # run the shell commands in a Kaldi wav.scp

    def hours_of(self, split: str) -> float:
        return next((hours for name, hours in self.max_hours.items() if name == split), math.inf)


class DataSettings(Settings):
    corpora: tuple[CorpusSettings, ...] = ()

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [corpus.name.lower() for corpus in self.corpora]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two corpora are named '{repeated[0]}'; rename one")
        return self
