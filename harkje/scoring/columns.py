"""What is known about each utterance besides its words, and the groups that this makes."""

import math
import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from harkje.errors import HarkjeError
from harkje.scoring.errors import scoring_words
from harkje.scoring.transcripts import Transcripts
from harkje.tables import column_name, number_in

RATE = "rate"
RATE_BOUNDS = "110,150"  # words a minute: Gregori's slow, average and fast speech


def group_by(names: Iterable[str], references: Transcripts, languages: Collection[str]) -> dict[str, dict[str, str]]:
    """Each id's group under each name. `age:30,60` cuts a column of numbers into ranges."""
    groups = {}
    for wanted in names:
        written, _, bounds = wanted.partition(":")
        name = column_name(written)
        values = references.columns.get(name)
        if not values and name == RATE:
            values, bounds = _rates(references, languages) or None, bounds or RATE_BOUNDS
        if values is not None:
            values = {key: unicodedata.normalize("NFC", value) for key, value in values.items()}
            groups[name] = _ranges(values, bounds, wanted) if bounds else values
        elif name == RATE:
            raise HarkjeError("a speech rate needs durations; add a manifest that has them")
        elif name != "language":  # the tags give that one
            known = ", ".join(sorted(references.columns)) or "none"
            raise HarkjeError(f"there is no column '{name}' (columns: {known}); add a manifest that has it")
    return groups


def number(text: str) -> float:
    """NaN if it is none."""
    value = number_in(text)
    return math.nan if value is None else value


def _rates(references: Transcripts, languages: Collection[str]) -> dict[str, str]:
    durations = {key: place.end - place.start for key, place in references.places.items()}
    durations |= {key: number(text) for key, text in references.columns.get("duration", {}).items()}
    return {
        key: str(60 * len(scoring_words(text, languages)) / durations[key])
        for key, text in references.texts.items()
        if 0 < durations.get(key, 0) < math.inf
    }


def _ranges(values: Mapping[str, str], bounds: str, wanted: str) -> dict[str, str]:
    limits = [number(bound) for bound in bounds.split(",")]
    if not all(low < high for low, high in pairwise([-math.inf, *limits, math.inf])):
        raise HarkjeError(f"cannot read the bounds in '{wanted}'; write rising numbers, as in {RATE}:{RATE_BOUNDS}")
    names = [f"under {limits[0]:g}", *(f"{low:g} to {high:g}" for low, high in pairwise(limits))]
    names.append(f"{limits[-1]:g} or more")
    if odd := [key for key, text in values.items() if text and math.isnan(number(text))]:
        raise HarkjeError(f"'{wanted}' needs numbers, and '{odd[0]}' has '{values[odd[0]]}'; leave out the bounds")
    return {key: names[bisect_right(limits, number(text))] for key, text in values.items() if text}
