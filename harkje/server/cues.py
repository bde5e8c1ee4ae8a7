"""Cues as the review page edits them, and the transcript that they stand for."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from operator import attrgetter
from typing import Annotated, Self

from pydantic import Field, model_validator

from harkje.readable.spoken import with_spoken_forms
from harkje.settings import Settings
from harkje.subtitles.cues import Cue, make_cues
from harkje.subtitles.profiles import Profile
from harkje.subtitles.words import shown_words
from harkje.transcript import Transcript, Word

Seconds = Annotated[float, Field(ge=0, le=1e6)]


class CueWord(Settings):
    text: str = Field(min_length=1, max_length=500)
    start: Seconds
    end: Seconds
    language: str = Field("", pattern=r"^[\w-]{0,16}$")
    confidence: float = Field(1, ge=0, le=1)


class EditedCue(Settings):
    start: Seconds
    end: Seconds
    speaker: str = Field("", max_length=200)
    checked: bool = False  # by a person, and so fit to train on
    lines: list[Annotated[list[CueWord], Field(max_length=500)]] = Field(max_length=20)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end <= self.start or any(word.end < word.start for line in self.lines for word in line):
            raise ValueError("a cue or a word ends before it starts; correct its times")
        return self

    def shown(self) -> Cue:
        """As subtitles have it: without empty lines, and so perhaps without any."""
        lines = (tuple(Word(**vars(word), speaker=self.speaker) for word in line) for line in self.lines)
        printable = (shown_words(Transcript(line, 0)) for line in lines)
        return Cue(round(1000 * self.start), round(1000 * self.end), tuple(filter(None, printable)))


def cues_to_edit(transcript: Transcript, profile: Profile) -> list[EditedCue]:
    return [
        EditedCue(
            start=cue.start_ms / 1000,
            end=cue.end_ms / 1000,
            speaker=cue.speaker,
            lines=[[_to_edit(part) for word in line for part in word.parts(word.text.split())] for line in cue.lines],
        )
        for cue in make_cues(transcript, profile)
    ]


def _to_edit(word: Word) -> CueWord:
    times = {"start": round(word.start, 3), "end": round(word.end, 3)}
    return CueWord(text=word.text, language=word.language, confidence=word.confidence, **times)


class Corrections:
    """Finds the spoken words of edited cues. What nobody changed stays as it was heard, fillers and figures too."""

    def __init__(self, heard: Transcript) -> None:
        self._duration = heard.duration
        self._forms: dict[int, list[Word]] = {}  # the words of each written form, by its start
        self._fillers: list[Word] = []
        form: list[Word] = []
        for word in heard.words:
            if word.joined:
                form.append(word)
            elif word.written:
                self._forms[round(1000 * word.start)] = form = [word]
            else:
                self._fillers.append(word)
        self._filler_starts = [word.start for word in self._fillers]

    def transcript(self, cues: Sequence[EditedCue]) -> Transcript:
        """The order of the cues wins where it differs from that of the words' times."""
        words, start = [], 0.0
        for word in chain.from_iterable(self.passages(cues)):
            start = max(start, word.start)
            words.append(word if word.start == start else replace(word, start=start, end=max(start, word.end)))
        return Transcript(tuple(words), self._duration)

    def passages(self, cues: Sequence[EditedCue]) -> Iterator[list[Word]]:
        """The spoken words of each turn among cues that follow each other."""
        shown = (word for cue in cues for line in cue.shown().lines for word in line)
        for speaker, turn in groupby(shown, attrgetter("speaker")):
            words = list(turn)
            first, last = (bisect_left(self._filler_starts, time) for time in (words[0].start, words[-1].end))
            fillers = [replace(word, speaker=speaker) for word in self._fillers[first:last]]
            yield list(heapq.merge(self._spoken(words), fillers, key=attrgetter("start")))

    def _spoken(self, words: list[Word]) -> Iterator[Word]:
        done = at = 0
        while at < len(words):
            word = words[at]
            form = self._forms.get(round(1000 * word.start), [])
            texts = (form[0].written or "").split() if form else []
            if texts and texts == [each.text for each in words[at : at + len(texts)]]:
                yield from with_spoken_forms(words[done:at])
                changes = {name: getattr(word, name) for name in ("language", "speaker", "confidence")}
                yield from (replace(each, **changes) for each in form)
                done = at + len(texts)
            at = max(done, at + 1)
        yield from with_spoken_forms(words[done:])
