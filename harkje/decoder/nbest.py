"""N-best lists with separate scores, their files, and the oracle of a lattice."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from harkje.decoder.graph import NONE
from harkje.decoder.lattice import Lattice
from harkje.errors import HarkjeError
from harkje.files import read_lines, write_text
from harkje.scoring.errors import scoring_words
from harkje.transcript import Word


@dataclass(frozen=True)
class Hypothesis:
    """`score` is `acoustic` + `terms` + the other numbers, and the count of words, each times its `Weights`."""

    words: tuple[Word, ...]
    score: float
    acoustic: float
    lm: float  # the end of the sentence included
    spelling: float
    terms: float
    switches: int
    unknown: int

    @property
    def text(self) -> str:
        """The tagged words."""
        return " ".join(word.tagged for word in self.words)


def nbest(lattice: Lattice, count: int) -> list[Hypothesis]:
    """The best paths that differ in more than times, languages or letter case, best first. Never empty."""
    paths = _distinct_paths(lattice, count)
    spoken = sorted({arc for arc in chain.from_iterable(paths) if lattice.texts[arc]})
    words = dict(zip(spoken, lattice.words(spoken), strict=True))
    names = ("score", "acoustic", "lm", "spelling", "terms", "switch")
    parts = np.array([*(lattice.arcs[name] for name in names), lattice.arcs["trail"] != NONE]).T
    hypotheses = []
    for path in paths:
        score, acoustic, lm, spelling, terms, switches, unknown = parts[path].sum(axis=0).round(4).tolist()
        said = tuple(words[arc] for arc in path if arc in words)
        hypotheses.append(Hypothesis(said, score, acoustic, lm, spelling, terms, int(switches), int(unknown)))
    return hypotheses


def _arcs_by_target(arcs: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(arcs["target"], kind="stable")
    targets, firsts = np.unique(arcs["target"][order], return_index=True)
    spans = pairwise([*firsts.tolist(), len(arcs)])
    return ((target, order[first:end]) for target, (first, end) in zip(targets.tolist(), spans, strict=True))


def _distinct_paths(lattice: Lattice, count: int) -> list[list[int]]:
    """Each node keeps its best `count` ways in, which are told apart by a hash of their words."""
    sources, scores = lattice.arcs["source"].tolist(), lattice.arcs["score"].tolist()
    labels = [crc32(text.lower().encode()) for text in lattice.texts]
    ways: dict[int, list[tuple[float, int, int, int]]] = {0: [(0.0, 0, NONE, NONE)]}  # cost, hash, arc, way before
    for node, arcs in _arcs_by_target(lattice.arcs):
        offers = sorted(
            (cost - scores[arc], hash((words, labels[arc])) if labels[arc] else words, arc, rank)
            for arc in arcs.tolist()
            for rank, (cost, words, _, _) in enumerate(ways.get(sources[arc], ()))
        )
        distinct: dict[int, tuple[float, int, int, int]] = {}
        for offer in offers:
            distinct.setdefault(offer[1], offer)
        ways[node] = list(distinct.values())[:count]
    paths = []
    for _, _, arc, rank in ways[max(ways)]:
        path = []
        while arc != NONE:
            path.append(arc)
            _, _, arc, rank = ways[sources[arc]][rank]
        paths.append(path[::-1])
    return paths


def oracle_errors(lattice: Lattice, reference: Sequence[str]) -> int:
    """The word errors of the path that is closest to these scoring words."""
    expected, steps = np.array(reference, str), np.arange(len(reference) + 1.0)
    costs = {0: steps}  # for each node, the edit distance to each prefix of the reference
    for arc, text in zip(lattice.arcs[["source", "target"]].tolist(), lattice.texts, strict=True):
        cost = costs.get(arc[0], steps + np.inf)
        for word in scoring_words(text, ()):
            matched, cost = cost[:-1] + (expected != word), cost + 1
            cost[1:] = np.minimum(cost[1:], matched)
            cost = np.minimum.accumulate(cost - steps) + steps
        costs[arc[1]] = np.minimum(cost, costs.get(arc[1], np.inf))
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
