"""From a meeting to training utterances."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from harkje.adaptation.papers import Paper, read_papers
from harkje.corpora.measuring import measure
from harkje.corpora.utterance import Utterance, join_spans
from harkje.errors import HarkjeError
from harkje.harvest.interpreting import Interpreting, one_channel
from harkje.harvest.meetings import Meeting
from harkje.harvest.selection import Stretch, select
from harkje.harvest.settings import Options
from harkje.harvest.teacher import CtcTeacher, Teacher, WhisperTeacher
from harkje.readable.packs import languages_of

TRANSLATION_WEIGHT = 0.34  # as in Paulik and Waibel


class Crop(NamedTuple):
    utterances: list[Utterance]
    seconds: dict[str, float]  # kept, and dropped for each reason


@dataclass(frozen=True)
class Harvester:
    teacher: Teacher
    options: Options
    interpreting: Interpreting | None = None

    def with_general_text(self, documents: Sequence[Path]) -> "Harvester":
        """For the texts of many meetings, which steer the search in each of them a little."""
        return replace(self, teacher=self._expecting(read_papers(documents, self.options.language)))

    def harvest(self, meeting: Meeting, name: str) -> Crop:
        """The ids of the utterances start with `name`."""
        teacher, options, duration = self.teacher, self.options, measure(meeting.media).duration
        papers = read_papers(meeting.texts, options.language) if meeting.texts else []
        with tempfile.TemporaryDirectory() as scratch:
            if self.interpreting:
                teacher = self._expecting(self.interpreting.papers(meeting, Path(scratch)), TRANSLATION_WEIGHT)
            floor = one_channel(meeting.media, meeting.channel, Path(scratch))
            words = teacher.label(floor, papers, options.text_weight)
        words = [replace(word, language=word.language or options.language) for word in words]
        words = [replace(word, language=code) for word, code in zip(words, languages_of(words), strict=True)]
        stretches, seconds = select(words, duration, options.min_confidence)
        return Crop([_utterance(stretch, meeting, name) for stretch in stretches], seconds)

    def _expecting(self, papers: Sequence[Paper], weight: float = 0.0) -> CtcTeacher:
        if isinstance(self.teacher, WhisperTeacher):
            raise HarkjeError("general text and translations go into a language model; name a CTC model, not Whisper")
        return self.teacher.expecting(self.teacher.read(papers), weight)


def _utterance(stretch: Stretch, meeting: Meeting, name: str) -> Utterance:
    ((language, _),) = Counter(word.language for word in stretch.words).most_common(1)
    return Utterance(
        id=f"{name}-{round(100 * stretch.start):08}",
        audio=meeting.media,
        start=stretch.start,
        duration=round(stretch.end - stretch.start, 3),
        channel=meeting.channel,
        language=language,
        spans=join_spans((word.text, word.language) for word in stretch.words),
        meeting=name,
    )
