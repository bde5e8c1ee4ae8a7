"""What interpreters said and translators wrote, brought back into the language of the floor."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import soundfile

from harkje.adaptation.papers import Paper, read_papers
from harkje.audio.media import SAMPLE_RATE, stream_samples
from harkje.harvest.meetings import Meeting
from harkje.recognizer import Recognizer
from harkje.subtitles.translation import Translate, translated
from harkje.text.segment import sentences_of


@dataclass(frozen=True)
class Interpreting:
    language: str  # of the floor
    translate: Translate
    recognizer_for: Callable[[str], Recognizer]

    def papers(self, meeting: Meeting, scratch: Path) -> list[Paper]:
        papers = read_papers(meeting.translations) if meeting.translations else []
        for language, source in meeting.interpreters:
            media = source if isinstance(source, Path) else one_channel(meeting.media, source, scratch)
            said = translated(self.recognizer_for(language).transcribe(media), self.translate, self.language)
            papers.append(Paper(self.language, list(sentences_of(said.text))))
        return [Paper(self.language, self._translated(paper)) for paper in papers]

    def _translated(self, paper: Paper) -> list[str]:
        return paper.sentences if paper.language == self.language else self.translate(paper.sentences, paper.language)


def one_channel(media: Path, channel: int | None, scratch: Path) -> Path:
    """A copy of one channel, for the parts that take a whole file."""
    if channel is None:
        return media
    copy = scratch / f"channel-{channel}.flac"
    with soundfile.SoundFile(copy, "w", SAMPLE_RATE, 1) as sound:
        for samples in stream_samples(media, channel=channel):
            sound.write(samples)
    return copy
