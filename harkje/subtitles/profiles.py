"""The norms that subtitles are made by and checked against."""

import math
from dataclasses import dataclass

LINES = 2


@dataclass(frozen=True, slots=True)
class Profile:
    line: int  # characters
    characters_per_second: float = math.inf  # spaces count, and so does punctuation
    words_per_minute: float = math.inf
    shortest: float = 0.0  # seconds on screen
    longest: float = math.inf
    gap: float = 0.0  # seconds between cues, at least
    clear_gap: float = 0.0  # a gap that is not nothing is at least this

    def reading_times(self, characters: float, words: float) -> tuple[float, float]:
        """The seconds that a text needs by its characters, and by its words."""
        return characters / self.characters_per_second, 60 * words / self.words_per_minute


PROFILES = {
    "netflix": Profile(42, characters_per_second=17, shortest=5 / 6, longest=7, gap=2 / 24),
    "professional": Profile(42, characters_per_second=15, shortest=1.4, longest=7, gap=0.12),
    "bbc": Profile(37, words_per_minute=180, shortest=0.3, clear_gap=1),
}
DEFAULT_PROFILE = "netflix"
