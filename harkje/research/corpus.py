"""From a folder of meetings to the rows of a corpus. Each transcript is kept, so a second run does only what is new."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from harkje.adaptation.papers import read_papers, warn_skipped
from harkje.recognizer import Recognizer
from harkje.research.linking import recording_date
from harkje.research.table import Row, rows_of
from harkje.resume import Outputs, signature
from harkje.speakers.labels import with_speakers
from harkje.speakers.timeline import read_timeline
from harkje.subtitles.formats import read_transcript, write_transcript
from harkje.tables import write_table

TIMELINES = (".rttm", ".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class Transcriber:
    recognizer: Recognizer
    folder: Path  # of the meetings
    kept: Path  # gets each meeting's transcript and hotwords
    origin: str = ""  # the model and the options, to tell whether a kept transcript still holds
    speakers: bool = True

    def rows(self, recording: Path, documents: Sequence[Path]) -> Iterator[Row]:
        """Paths are relative to the folder. A timeline of the recording's name gives its speakers."""
        media, papers = self.folder / recording, [self.folder / document for document in documents]
        timeline = next((path for kind in TIMELINES if (path := media.with_suffix(kind)).is_file()), None)
        target = self.kept / f"{recording}.json"
        outputs = Outputs(
            [target], self.origin + ascii([signature(path) for path in (media, timeline, *papers) if path])
        )
        if not outputs.are_done():
            turns = read_timeline(timeline, media) if timeline else None
            context = read_papers(papers, on_skip=warn_skipped)
            recognizer = self.recognizer.with_options(context=context, speakers=self.speakers and not turns)
            transcript = recognizer.transcribe(media)
            hotwords = [{"term": term.text} for term in recognizer.system.decoder.terms] if recognizer.system else []
            with outputs.writing():
                write_transcript(with_speakers(transcript, turns) if turns else transcript, target)
                write_table(self.kept / f"{recording}.hotwords.tsv", hotwords)
        dated = recording_date(recording)
        return rows_of(read_transcript(target), recording.with_suffix("").as_posix(), str(dated.day) if dated else "")
