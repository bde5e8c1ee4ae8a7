"""The settings of the parliament recipe, and where it gets each meeting's hotwords."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from harkje.adaptation.findings import Edits
from harkje.adaptation.hotwords import hotwords
from harkje.adaptation.papers import read_papers
from harkje.corpora.utterance import Utterance
from harkje.decoder.terms import MAX_TERMS, MAX_WEIGHT
from harkje.errors import HarkjeError
from harkje.lm.ngram import MAX_ORDER
from harkje.settings import Settings
from harkje.tables import read_table

SPLITS = ("dev", "test")
_WORD_LIST = TypeAdapter(list[str])


class Experiments(Settings):
    models: tuple[str, ...] = Field(min_length=1)
    orders: tuple[Annotated[int, Field(ge=1, le=MAX_ORDER)], ...] = Field(min_length=1)
    hotword_weights: tuple[Annotated[float, Field(ge=0, le=MAX_WEIGHT)], ...]
    papers: str  # a folder with a document, or a folder of them, under each meeting's name
    lists: str  # or else a table with a list of words for each clip, as Le et al. (2021) made for LibriSpeech


def meeting_of(utterance: Utterance) -> str:
    return utterance.meeting or utterance.speaker


def paper_hotwords(folder: Path, meetings: Collection[str]) -> dict[str, list[str]]:
    papers = {
        meeting: [path for path in sorted(folder.iterdir()) if meeting in (path.name, path.stem)]
        for meeting in meetings
    }
    return {meeting: hotwords(read_papers(papers[meeting]), Edits(), MAX_TERMS) for meeting in sorted(meetings)}


def listed_hotwords(table: Path, utterances: Iterable[Utterance]) -> dict[str, list[str]]:
    """A meeting has the lists of all its clips together."""
    meetings = {each.audio.stem: meeting_of(each) for each in utterances}
    words: dict[str, set[str]] = {}
    for line, row in read_table(table, ("id", "biasing_list")):
        if row["id"] in meetings:
            try:
                words.setdefault(meetings[row["id"]], set()).update(_WORD_LIST.validate_json(row["biasing_list"]))
            except ValidationError:
                raise HarkjeError('expected a list of words such as ["ab", "cd"]; mend it', table, line) from None
    return {meeting: sorted(own) for meeting, own in words.items()}
