"""Errors by class, and how much of the WER each class accounts for.

The fewest edits may pair `wijkplatform` with `platform` and call `wijk` an insertion. So each run of errors is aligned
again, now with steps that may hold several words.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, product
from typing import NamedTuple

from rapidfuzz.distance import Indel

from harkje.lexicon.writing import MAX_PHRASE
from harkje.scoring.alignment import Alignments, Pair, Token, errors_in, sides
from harkje.scoring.errors import Errors
from harkje.scoring.likeness import SUFFIX, SUPERFICIAL, Likeness, Phrase
from harkje.scoring.packs import packs_for

RIGHT, OTHER = "right", "other"
CLASSES = (*SUPERFICIAL, SUFFIX, OTHER)
MAX_RUN = 10  # errors that are aligned again together; the time goes with its square
_SHAPES = sorted({(1, 0), (0, 1), (2, 2), *product([1], range(1, MAX_PHRASE + 1))})
_SHAPES += [(heard, said) for said, heard in _SHAPES if (heard, said) not in _SHAPES]


class Step(NamedTuple):
    said: Sequence[Token]
    heard: Sequence[Token]
    kind: str  # RIGHT, or one of CLASSES

    @property
    def phrases(self) -> tuple[str, str]:
        return " ".join(token.word for token in self.said), " ".join(token.word for token in self.heard)


@dataclass(frozen=True)
class Explanation:
    steps: dict[str, list[Step]]  # by id
    shares: dict[str, Errors]  # by class, each over all reference words; their errors add up to those of the WER
    languages: list[str]  # whose packs were used

    def confusions(self) -> list[tuple[tuple[str, str, str], int]]:
        """What was said, what was heard and the class, with its count; the commonest first."""
        errors = (step for steps in self.steps.values() for step in steps if step.kind != RIGHT)
        return Counter((*step.phrases, step.kind) for step in errors).most_common()


def explain(alignments: Alignments) -> Explanation:
    languages = packs_for(alignments)
    aligner = _Aligner(Likeness(languages))
    words = sum(bool(pair.said) for pairs in alignments.values() for pair in pairs)
    shares = dict.fromkeys(CLASSES, Errors(words))
    steps: dict[str, list[Step]] = {key: [] for key in alignments}
    for key, pairs in alignments.items():
        for is_right, run in _runs(pairs):
            said, heard = sides(run)
            if is_right:
                steps[key] += [Step((one,), (other,), RIGHT) for one, other in zip(said, heard, strict=True)]
            else:
                steps[key] += (found := aligner.steps(said, heard))
                for kind, share in _shares(found, errors_in(run)):
                    shares[kind] += share
    return Explanation(steps, shares, languages)


def _runs(pairs: Sequence[Pair]) -> Iterator[tuple[bool, list[Pair]]]:
    for is_right, group in groupby(pairs, lambda pair: pair.is_right):
        run = list(group)
        yield from ((is_right, run[start : start + MAX_RUN]) for start in range(0, len(run), MAX_RUN))


class _Aligner:
    def __init__(self, likeness: Likeness) -> None:
        self._likeness = likeness

    def steps(self, said: list[Token], heard: list[Token]) -> list[Step]:
        """The path with the fewest true errors; of those, the one that pairs the words that look most alike."""
        ours, theirs = tuple(token.word for token in said), tuple(token.word for token in heard)
        best: dict[tuple[int, int], tuple[float, int, int, str]] = {(0, 0): (0.0, 0, 0, "")}
        for end, their_end in product(range(len(said) + 1), range(len(heard) + 1)):
            for start, their_start in _starts(end, their_end):
                if step := self._step(ours[start:end], theirs[their_start:their_end]):
                    way = best[start, their_start][0] + step[0], start, their_start, step[1]
                    best[end, their_end] = min(way, best.get((end, their_end), way))
        steps, (end, their_end) = [], (len(said), len(heard))
        while end or their_end:
            _, start, their_start, kind = best[end, their_end]
            steps.append(Step(said[start:end], heard[their_start:their_end], kind))
            end, their_end = start, their_start
        return steps[::-1]

    def _step(self, said: Phrase, heard: Phrase) -> tuple[float, str] | None:
        if not (said and heard):
            return 1.0, OTHER
        is_single = len(said) == len(heard) == 1
        if said == heard:
            return (0.0, RIGHT) if is_single else None
        if (kind := self._likeness.kind(said, heard)) in SUPERFICIAL:
            return 0.001, kind
        return (0.99 - 0.01 * Indel.normalized_similarity(said[0], heard[0]), kind or OTHER) if is_single else None


@cache
def _starts(end: int, their_end: int) -> list[tuple[int, int]]:
    return [(end - said, their_end - heard) for said, heard in _SHAPES if said <= end and heard <= their_end]


def _shares(steps: list[Step], errors: Errors) -> Iterator[tuple[str, Errors]]:
    """Divide a run's errors. Superficial steps get no more than would go if they were forgiven."""
    left = list(errors[1:])
    forgiven = errors.errors - sum(step.kind in (SUFFIX, OTHER) for step in steps)
    for step in sorted(steps, key=lambda step: step.kind == SUFFIX):
        if step.kind not in (RIGHT, OTHER):
            said, heard = len(step.said), len(step.heard)
            due = 1 if step.kind == SUFFIX else min(max(said, heard), forgiven)
            forgiven -= due
            share = [0, 0, 0]
            # First the kinds of edit that the step is made of; then, if the run has too few of them, any.
            for column, wanted in (1, said - heard), (2, heard - said), (0, due), (1, due), (2, due):
                taken = max(0, min(wanted, left[column], due - sum(share)))
                share[column] += taken
                left[column] -= taken
            yield step.kind, Errors(0, *share)
    yield OTHER, Errors(0, *left)
