"""Several systems' words for one recording, merged by a vote.

Timed words are combined as in ROVER (Fiscus, 1997), and confusion networks as by Evermann and Woodland (2000): the
systems are aligned one after the other, and in each slot the word with the most votes wins, which may be no word.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.text.folding import fold
from harkje.transcript import Transcript, Word

REACH = 1.0  # seconds; words that start further apart are never the same word, which keeps the alignment linear
MAX_IN_REACH = 200
TIE = 0.1  # the worth of starting together, against that of an edit
NO_WORD = ""


@dataclass(frozen=True)
class _Ballot:
    """The votes for one slot, and the words as the systems gave them."""

    start: float
    votes: dict[str, float]  # by folded word; an earlier system's come first, and win a tie
    words: tuple[Word, ...]

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each word's part of the votes."""
        total = max(sum(self.votes.values()), 1)
        return {text: vote / total for text, vote in self.votes.items() if text != NO_WORD}

    @cached_property
    def filled(self) -> float:
        return sum(self.shares.values())


class _Chain(NamedTuple):
    gain: float
    pair: tuple[int, int]
    before: "_Chain | None"


@dataclass(frozen=True)
class _Row:
    ballots: list[_Ballot]
    absent: float  # the vote for no word, wherever this row has no slot


def combine_transcripts(transcripts: Sequence[Transcript]) -> Transcript:
    """A word's vote is half for being there and half its confidence. Leaving a word out gets the system's mean vote."""
    rows = []
    for transcript in transcripts:
        words = [word for word in transcript.words if word.text]
        votes = [(1 + word.confidence) / 2 for word in words]
        ballots = [
            _Ballot(word.start, {fold(word.text): vote}, (word,)) for word, vote in zip(words, votes, strict=True)
        ]
        rows.append(_Row(ballots, fmean(votes or [1])))
    return Transcript(tuple(_elect(rows)), max(transcript.duration for transcript in transcripts))


def combine_networks(networks: Sequence[Sequence[Sequence[Word]]]) -> list[Word]:
    """Each network is a row of slots, as from `Lattice.confusion_network`. The votes are the posteriors."""
    return _elect([_Row([_slot_ballot(slot) for slot in network if slot], 1.0) for network in networks])


def _slot_ballot(slot: Sequence[Word]) -> _Ballot:
    votes = Counter[str]()
    for word in slot:
        votes.update({fold(word.text): word.confidence})
    return _Ballot(slot[0].start, {**votes, NO_WORD: max(1 - votes.total(), 0)}, tuple(slot))


def _elect(rows: Sequence[_Row]) -> list[Word]:
    """The winners. Each has its share of the votes as its confidence."""
    merged, *others = rows
    for row in others:
        merged = _merge(merged, row)
    winners: list[Word] = []
    for ballot in merged.ballots:
        text = max(ballot.votes, key=ballot.votes.__getitem__)
        if text == NO_WORD:
            continue
        backers = [word for word in ballot.words if fold(word.text) == text]
        word = backers[0]
        start = max(word.start, winners[-1].start if winners else 0)
        if winners and winners[-1].end > start:  # neighbours may have their times from different systems
            winners[-1] = replace(winners[-1], end=start)
        language = _commonest([one.language for one in backers])
        speaker = _commonest([one.speaker for one in ballot.words])
        share = min(ballot.votes[text] / len(rows), 1.0)
        winners.append(Word(word.text, start, max(word.end, start), language, share, speaker))
    return winners


def _commonest(labels: list[str]) -> str:
    return max(filter(None, labels), key=labels.count, default="")


def _merge(first: _Row, second: _Row) -> _Row:
    ballots = []
    for one, other in _align(first.ballots, second.ballots):
        votes = dict(one.votes) if one else {NO_WORD: first.absent}
        for text, vote in other.votes.items() if other else [(NO_WORD, second.absent)]:
            votes[text] = votes.get(text, 0) + vote
        present = [ballot for ballot in (one, other) if ballot]
        ballots.append(_Ballot(present[0].start, votes, sum((ballot.words for ballot in present), ())))
    return _Row(ballots, first.absent + second.absent)


def _align(first: list[_Ballot], second: list[_Ballot]) -> Iterator[tuple[_Ballot | None, _Ballot | None]]:
    """Every slot of both rows, in order, with its partner or None."""
    index = other = 0
    for next_index, next_other in [*_partners(first, second), (len(first), len(second))]:
        while index < next_index or other < next_other:
            if other == next_other or (index < next_index and first[index].start <= second[other].start):
                yield first[index], None
                index += 1
            else:
                yield None, second[other]
                other += 1
        if index < len(first):
            yield first[index], second[other]
            index, other = index + 1, other + 1


def _partners(first: list[_Ballot], second: list[_Ballot]) -> list[tuple[int, int]]:
    """The places of the slots to pair, in order, for the highest total affinity."""
    starts = list(accumulate((ballot.start for ballot in second), max))
    best = [_Chain(0, (0, 0), None)]  # best[n] is the best chain so far within the first n slots of `second`
    for index, ballot in enumerate(first):
        low, high = bisect_left(starts, ballot.start - REACH), bisect_right(starts, ballot.start + REACH)
        if high - low > MAX_IN_REACH:
            raise HarkjeError(f"over {MAX_IN_REACH} words start near {ballot.start:.1f} s; give each word its own time")
        best += best[-1:] * (high + 1 - len(best))
        for n in reversed(range(low, high)):  # backwards, so that no chain uses this slot twice
            gain = best[n].gain + _affinity(ballot, second[n])
            if gain > best[n + 1].gain:
                best[n + 1] = _Chain(gain, (index, n), best[n])
        for n in range(low, len(best) - 1):
            if best[n].gain > best[n + 1].gain:
                best[n + 1] = best[n]
    pairs, chain = [], best[-1]
    while chain.before:
        pairs.append(chain.pair)
        chain = chain.before
    return pairs[::-1]


def _affinity(one: _Ballot, other: _Ballot) -> float:
    """The edits that a pairing saves: one if both slots have a word, and another if that is the same word."""
    saved = min(one.filled, other.filled)
    for text in one.shares:
        if text in other.shares:
            saved += min(one.shares[text], other.shares[text])
    return saved + TIE * (REACH - abs(one.start - other.start))
