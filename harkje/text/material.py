"""What a tagger learns a language from."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Material:
    sentences: list[Sequence[str]] = field(default_factory=list)  # running text, normalised
    listed: set[str] = field(default_factory=set)  # the words of word lists

    def __bool__(self) -> bool:
        return bool(self.listed) or any(self.sentences)
