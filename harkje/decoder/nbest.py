"""N-best lists with separate scores, their files, and the oracle of a lattice."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harkje.decoder.graph import NONE
from harkje.decoder.lattice import Lattice
from harkje.decoder.paths import distinct_paths
from harkje.errors import HarkjeError
from harkje.files import read_lines, write_text
from harkje.scoring.errors import scoring_words
from harkje.transcript import Word


@dataclass(frozen=True)
class Hypothesis:
    """`score` is `acoustic` + `terms` + the weighted `features`."""

    words: tuple[Word, ...]
    score: float
    acoustic: float
    lm: float  # the end of the sentence included
    spelling: float
    terms: float
    switches: int
    unknown: int
    sounds: int

    @property
    def features(self) -> tuple[float, ...]:
        """What each of `Weights` is multiplied by."""
        return self.lm, len(self.words), self.switches, self.unknown, self.spelling, self.sounds

    @property
    def text(self) -> str:
        """The tagged words."""
        return " ".join(word.tagged for word in self.words)


def nbest(lattice: Lattice, count: int) -> list[Hypothesis]:
    """The best paths that differ in more than times, languages or letter case, best first. Never empty."""
    arcs = lattice.arcs
    paths = distinct_paths(arcs, count)
    spoken = np.unique(paths[(paths != NONE) & (arcs["label"][paths] != 0)])
    words = dict(zip(spoken.tolist(), lattice.words(spoken), strict=True))
    names = ("score", "acoustic", "lm", "spelling", "terms", "switch")
    parts = np.array([*(arcs[name][paths] for name in names), arcs["trail"][paths] != NONE, arcs["sounds"][paths]])
    totals = parts.sum(axis=2, where=paths != NONE).round(4).T.tolist()
    hypotheses = []
    for path, (score, acoustic, lm, spelling, terms, *counts) in zip(paths.tolist(), totals, strict=True):
        said = tuple(words[arc] for arc in path if arc in words)
        hypotheses.append(Hypothesis(said, score, acoustic, lm, spelling, terms, *map(int, counts)))
    return hypotheses


def oracle_errors(lattice: Lattice, reference: Sequence[str]) -> int:
    """The word errors of the path that is closest to these scoring words."""
    expected, steps = np.array(reference, str), np.arange(len(reference) + 1.0)
    costs = {0: steps}  # for each node, the edit distance to each prefix of the reference
    texts = lattice.texts(np.arange(len(lattice.arcs)))
    for (source, target), text in zip(lattice.arcs[["source", "target"]].tolist(), texts, strict=True):
        cost = costs.get(source, steps + np.inf)
        for word in scoring_words(text, ()):
            matched, cost = cost[:-1] + (expected != word), cost + 1
            cost[1:] = np.minimum(cost[1:], matched)
            cost = np.minimum.accumulate(cost - steps) + steps
        costs[target] = np.minimum(cost, costs.get(target, np.inf))
    return int(costs[max(costs)][-1])


def write_nbest(path: Path, lists: Mapping[str, Sequence[Hypothesis]]) -> None:
    """A line of JSON for each hypothesis, with the id of its utterance."""
    rows = (
        {"id": key, **vars(each), "words": [(w.text, w.start, w.end, w.language, w.confidence) for w in each.words]}
        for key, hypotheses in lists.items()
        for each in hypotheses
    )
    write_text(path, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def read_nbest(path: Path) -> dict[str, list[Hypothesis]]:
    lists: dict[str, list[Hypothesis]] = {}
    for line, text in read_lines(path):
        try:
            row = json.loads(text)
            key, words = row.pop("id"), tuple(Word(*word) for word in row.pop("words"))
            lists.setdefault(key, []).append(Hypothesis(words, **row))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise HarkjeError("this is no hypothesis of an n-best list; decode again", path, line) from None
    return lists
