"""The `score` section of a recipe."""

from typing import Literal

from pydantic import NonNegativeFloat

from harkje.settings import Patterns, Settings


class ScoreSettings(Settings):
    by: Patterns = ("speaker", "meeting", "rate")  # the reports' groups, besides language and corpus
    manifests: Patterns = ()  # tables with more columns, for each id, speaker or meeting
    terms: Patterns = ()
    preset: Literal["eu"] | None = None
    audio_minutes: NonNegativeFloat = 10  # in each report
