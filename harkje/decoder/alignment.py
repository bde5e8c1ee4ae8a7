"""The best path for words that are given. It is the usual search, over a graph that holds those words in a row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from harkje.decoder.graph import ENTRY, HOME, NONE, SPELLING, Graph, label, prefix_trees
from harkje.decoder.nbest import Hypothesis, nbest
from harkje.decoder.stream import Setup, Stream
from harkje.decoder.vocabulary import ModelWords
from harkje.lexicon.pronounce import Pronouncer
from harkje.text.folding import fold

BEAM = 1000.0  # the words may fit badly, so it is the number of tokens that limits the search
TOKENS_A_WORD = 8
MIN_TOKENS, MAX_TOKENS = 64, 2000
TIE = 1e-3

# A way to say a word: the root of its tree (HOME unless it goes on with a phrase), its units, and its entry.
Reading = tuple[int, tuple[int, ...], np.void]


@dataclass(frozen=True, eq=False)
class Aligner:
    setup: Setup
    spellers: list[int]  # the entrances of the spelling models
    model: ModelWords
    pronouncer: Pronouncer

    def align(
        self, log_probs: np.ndarray, words: Sequence[str], frame_shift: float, offset: float
    ) -> Hypothesis | None:
        readings = {word: self._remembered(fold(word)) for word in set(words)}
        if len(words) > len(log_probs) or not all(readings.values()):
            return None
        graph, start = _row([readings[word] for word in words])
        usual = min(max(TOKENS_A_WORD * len(words), MIN_TOKENS), MAX_TOKENS)
        for max_tokens in sorted({usual, MAX_TOKENS}):  # again if no token has reached the last word
            lattice = Stream(self._setup_for(graph, start, max_tokens), frame_shift, offset).lattice(log_probs, TIE)
            if len(lattice.best) == len(words):
                (best,), arcs = nbest(lattice, 1), lattice.arcs[lattice.best]
                fits = np.exp(arcs["acoustic"] / arcs["sounds"], dtype=float).clip(max=1).round(4).tolist()
                said = (
                    replace(found, text=given if spelled else found.text, confidence=fit)
                    for given, found, spelled, fit in zip(words, best.words, arcs["word"] == NONE, fits, strict=True)
                )
                return replace(best, words=tuple(said))
        return None

    def _setup_for(self, graph: Graph, start: int, max_tokens: int) -> Setup:
        space = self.setup.space
        rules = space.rules._replace(beam=BEAM, unit_beam=np.inf, max_tokens=max_tokens, max_units=len(space.separates))
        space = space._replace(graph=graph.read_only(), rules=rules._replace(start=start))
        return replace(self.setup, space=space, greedy=False)

    def _readings(self, word: str) -> list[Reading]:
        known = list(self._known(word))
        if not self.pronouncer.units.phonetic:
            return known + list(self._spelled(word))
        return known if any(root == HOME == entry["next"] for root, _, entry in known) else known + self._guessed(word)

    def _known(self, word: str) -> Iterator[Reading]:
        """As the lexicon and the terms have it, read back from their trees."""
        graph, (labels, entries, nodes), (arcs_in, sources) = self.setup.space.graph, self._by_label, self._parents
        key = np.int32(label(word))
        for index in range(labels.searchsorted(key), labels.searchsorted(key, "right")):
            entry, node, units = graph.entries[entries[index]], nodes.item(index), []
            if entry["word"] != NONE and self.setup.names.words[entry["word"]].lower() == word:
                while (arc := arcs_in.item(node)) != NONE:
                    units.append(graph.arcs.item(arc)[0])
                    node = sources.item(arc)
                yield HOME if node in self._entrances else node, tuple(units[::-1]), entry

    def _spelled(self, word: str) -> Iterator[Reading]:
        """At the price of each language's spelling model."""
        graph, units = self.setup.space.graph, self.pronouncer.units.spell(word)
        for node in self.spellers if units else ():
            price = 0.0
            for unit in units or ():
                arcs = graph.arcs[graph.nodes.item(node)[0] : graph.nodes.item(node + 1)[0]]
                _, node, score = arcs.item(arcs["unit"].searchsorted(unit))
                price += score
            entry = graph.entries[graph.nodes[node]["first_entry"]].copy()
            entry["spelling"] += price
            yield HOME, units or (), entry

    def _guessed(self, word: str) -> list[Reading]:
        """Phones cannot spell, so the word is pronounced, and priced as an unknown one."""
        readings, ids = [], self.pronouncer.units.ids
        for number, language in enumerate(self.setup.names.languages[:-1]):
            (entry,), _ = self.model.entries([self.model.find(word, language)])
            entry["word"], entry["language"] = NONE, number
            said = self.pronouncer.pronounce(word, language)
            readings += [(HOME, tuple(map(ids.__getitem__, symbols)), entry) for symbols in said]
        return readings

    @cached_property
    def _remembered(self) -> Callable[[str], list[Reading]]:
        """The second pass aligns many texts that share their words."""
        return lru_cache(2048)(self._readings)

    @cached_property
    def _entrances(self) -> set[int]:
        return set(self.setup.space.graph.entrances["node"].tolist())

    @cached_property
    def _by_label(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The labels in order, with their entries and the nodes of those."""
        graph = self.setup.space.graph
        order = np.argsort(graph.entries["label"])
        return graph.entries["label"][order], order, _owners(graph.nodes["first_entry"])[order]

    @cached_property
    def _parents(self) -> tuple[np.ndarray, np.ndarray]:
        """The arc into each node of a tree, and the source of each arc."""
        graph = self.setup.space.graph
        arcs_in = np.full(len(graph.nodes), NONE, np.int32)
        arcs_in[graph.arcs["target"]] = np.arange(len(graph.arcs))
        return arcs_in, _owners(graph.nodes["first_arc"])


def _owners(firsts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(firsts) - 1, dtype=np.int32), np.diff(firsts))


def _row(words: Sequence[Sequence[Reading]]) -> tuple[Graph, int]:
    """A tree for each word and for each phrase that it goes on with, and the first root. The last tree leads HOME."""
    roots = {(len(words), HOME): HOME}
    rows = []
    for place in reversed(range(len(words))):
        for root, units, entry in words[place]:
            if (following := roots.get((place + 1, entry["next"]))) is not None:
                rows.append((roots.setdefault((place, root), len(roots)), units, entry.item(), following))
    starts, spellings, fields, followers = zip(*rows, strict=True) if rows else [()] * 4
    entries = np.array(list(fields), ENTRY)
    entries["next"] = followers
    graph = prefix_trees(SPELLING, spellings, entries, np.zeros(len(rows)), np.array(starts, int))
    return graph, roots.get((0, HOME), HOME)
