"""The words that the decoder knows, tied to their units and to a language model."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from harkje.decoder.graph import (
    LEXICON,
    NONE,
    Graph,
    blank_entries,
    concatenate,
    join,
    label,
    levels_of,
    merged_tree,
    prefix_trees,
)
from harkje.decoder.passing import LN10
from harkje.decoder.spelling import spelling_graph
from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units
from harkje.lm.blocks import extended
from harkje.lm.ngram import NEVER, SPECIAL_WORDS, UNKNOWN, NgramModel, Tables
from harkje.scoring.score import evident_tags
from harkje.tags import split_tag, tag
from harkje.text.normalise import fold

SPELLING_SAMPLE = 40_000  # words of each language; more do not improve a letter trigram
Spell = Callable[[np.ndarray], list[tuple[int, ...]]]


def no_model() -> NgramModel:
    """A model that knows no word and finds everything certain."""
    zeros = np.zeros(4, np.float32)
    word, first_child = np.array([0, 0, 1, 2], np.int32), np.array([1, 4, 4, 4, 4], np.int32)
    tables = Tables(word, zeros, zeros, first_child, np.zeros(4, np.int32))
    return NgramModel(list(SPECIAL_WORDS), (3,), tables)


@dataclass(frozen=True, eq=False)
class ModelWords:
    """A language model's words, whatever their letter case, and whether they are tagged or not."""

    lm: NgramModel
    start: "ModelWords | None" = None  # of a model whose words are the first of this one

    @cached_property
    def unigrams(self) -> np.ndarray:
        return LN10 * self.lm.tables.log_prob[self.lm.nodes(1)].astype(np.float64)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Of words that differ in case alone, the likeliest stands for all."""
        first = len(self.start.lm.words if self.start else SPECIAL_WORDS)
        folded = fold("\n".join(self.lm.words[first:])).split("\n")
        own = dict(zip(folded, range(first, len(self.lm.words)), strict=False))
        if len(own) < len(folded):
            own |= {folded[word]: first + word for word in np.argsort(self.unigrams[first:], kind="stable").tolist()}
        if not self.start:
            return own
        return self.start.ids | {word: index for word, index in own.items() if word not in self.start.ids}

    @cached_property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted(evident_tags(self.ids)))

    def find(self, word: str, language: str) -> int:
        return self.ids.get(tag(word, language)) or self.ids.get(word, UNKNOWN)

    def entries(self, lm_words: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Entries for these words, and their unigram scores. A word that the model lacks is priced as its rarest."""
        possible = self.unigrams[len(SPECIAL_WORDS) :]
        rarest = possible[possible > NEVER * LN10 / 2].min(initial=0)
        entries = blank_entries(len(lm_words))
        entries["lm_word"] = lm_words
        entries["lm_offset"][entries["lm_word"] == UNKNOWN] = rarest - self.unigrams[UNKNOWN]
        return entries, self.unigrams[entries["lm_word"]] + entries["lm_offset"]


def lexicon_graph(
    units: Units, lexicon: Lexicon, model: ModelWords, languages: Sequence[str]
) -> tuple[Graph, list[str]]:
    """The lexicon's tree, with a spelling model for each language if the units can spell; and the untagged words."""
    spellings, (entries, words) = _spellings(lexicon, units), _entries(lexicon, model, languages, [])
    tree = _tree(spellings, entries, _priced(entries, model))

    def spell(chosen: np.ndarray) -> list[tuple[int, ...]]:
        return [spellings[entry] for entry in chosen.tolist()]

    return _with_spellers(tree, entries["language"], spell, units, model, languages), words


def grown_graph(
    graph: Graph, words: list[str], model: ModelWords, pronouncer: Pronouncer, languages: Sequence[str]
) -> tuple[Graph, list[str]]:
    """What `lexicon_graph` gives for a graph's lexicon and the words that `model` has after those of its `start`.

    Only the new words, and those that the old model lacked, are looked at one by one.
    """
    assert model.start
    old, units, tags = _tree_in(graph), pronouncer.units, (*languages, "")
    unknown = np.flatnonzero(old.entries["lm_word"] == UNKNOWN)
    lacked = [(words[word], tags[language]) for word, language in old.entries[["word", "language"]][unknown].tolist()]
    tokens = dict.fromkeys(fold(word) for word in model.lm.words[len(model.start.lm.words) :])
    tokens = {token: None for token in tokens if token not in model.start.ids}
    added = new_words(tokens, [tag(*token) for token in lacked], pronouncer, languages)
    entries, words = _entries(added, model, languages, words)
    new = _tree(_spellings(added, units), entries, np.zeros(len(entries)))
    entries = concatenate([old.entries, new.entries])
    entries["lm_word"][unknown] = [model.find(*token) for token in lacked]
    tree = merged_tree([old, new], entries, _priced(entries, model))
    return _with_spellers(tree, tree.entries["language"], partial(_spellings_in, tree), units, model, languages), words


def _entries(
    lexicon: Lexicon, model: ModelWords, languages: Sequence[str], words: list[str]
) -> tuple[np.ndarray, list[str]]:
    """The entries, and the untagged `words` with those that they lacked."""
    numbers = {"": NONE} | {language: number for number, language in enumerate(languages)}
    tokens = [split_tag(entry.word, numbers) for entry in lexicon.entries]
    words, places = extended(words, (word for word, _ in tokens))
    entries = blank_entries(len(tokens))
    entries["lm_word"] = [model.find(*token) for token in tokens]
    entries["word"] = [places[word] for word, _ in tokens]
    entries["label"] = [label(word) for word, _ in tokens]
    entries["language"] = [numbers[language] for _, language in tokens]
    return entries, words


def _priced(entries: np.ndarray, model: ModelWords) -> np.ndarray:
    """Set the entries' offsets, and return their unigram scores."""
    priced, scores = model.entries(entries["lm_word"])
    entries["lm_offset"] = priced["lm_offset"]
    return scores


def _tree(spellings: Sequence[Sequence[int]], entries: np.ndarray, scores: np.ndarray) -> Graph:
    return prefix_trees(LEXICON, spellings, entries, scores, np.zeros(len(entries), int))


def _with_spellers(
    tree: Graph, spoken: np.ndarray, spell: Spell, units: Units, model: ModelWords, languages: Sequence[str]
) -> Graph:
    """`spoken` has the language of each entry of the lexicon, and `spell` gives the spellings of some of them."""
    if units.phonetic:
        return tree
    spellers = []
    for language in np.unique(spoken[spoken != NONE]).tolist() or [0 if len(languages) == 1 else NONE]:
        known = np.flatnonzero(np.isin(spoken, (language, NONE)))
        sample = spell(known[:: len(known) // SPELLING_SAMPLE + 1])
        spellers.append(spelling_graph(units, sample, language, -model.unigrams[UNKNOWN]))
    return join(tree, reduce(join, spellers))


def _spellings(lexicon: Lexicon, units: Units) -> list[tuple[int, ...]]:
    ids = {symbol: unit for symbol, unit in units.ids.items() if unit != units.blank}
    try:
        spellings = [tuple(map(ids.__getitem__, entry.units)) for entry in lexicon.entries]
    except KeyError as error:
        raise HarkjeError(f"the lexicon uses the unit {error}, which the model lacks; make both again") from None
    if not all(spellings):
        raise HarkjeError(f"'{lexicon.entries[spellings.index(())].word}' has no units in the lexicon; give it some")
    return spellings


def _tree_in(graph: Graph) -> Graph:
    """The lexicon's tree, which comes first."""
    nodes = graph.nodes[: np.count_nonzero(graph.nodes["kind"][:-1] == LEXICON) + 1]
    arcs, entries = nodes[["first_arc", "first_entry"]][-1].item()
    return Graph(nodes, graph.arcs[:arcs], graph.entries[:entries], graph.entrances[:1])


def _spellings_in(tree: Graph, entries: np.ndarray) -> list[tuple[int, ...]]:
    """Those of some entries, given in rising order, read back from their nodes to the root."""
    levels = list(levels_of(tree))
    ends = np.searchsorted(tree.nodes["first_entry"], entries, "right") - 1
    spellings: list[tuple[int, ...]] = []
    for depth, nodes in enumerate(np.split(ends, np.searchsorted(ends, [arcs.stop + 1 for arcs, _ in levels[:-1]]))):
        backwards = []
        for arcs, sources in levels[depth::-1]:
            backwards.append(tree.arcs["unit"][nodes - 1].tolist())
            nodes = sources[nodes - 1 - arcs.start]
        spellings += zip(*reversed(backwards), strict=True)
    return spellings


def lexicon_of(graph: Graph, words: Sequence[str], units: Units, languages: Sequence[str]) -> Lexicon:
    """Read the lexicon back from its tree."""
    tree, tags = _tree_in(graph), (*languages, "")
    spellings = _spellings_in(tree, np.arange(len(tree.entries)))
    rows = zip(spellings, tree.entries[["word", "language"]].tolist(), strict=True)
    name = units.symbols.__getitem__
    return Lexicon([Entry(tag(words[word], tags[code]), tuple(map(name, ids)), "") for ids, (word, code) in rows])


def new_words(
    tokens: Iterable[str], known: Collection[str], pronouncer: Pronouncer, languages: Sequence[str]
) -> Lexicon:
    """Entries for those of a model's words that are not `known`. An untagged one may be of any language."""
    known = {*known, *(split_tag(word, languages)[0] for word in known)}
    parts = dict.fromkeys(
        (word, each)
        for word, language in (split_tag(token, languages) for token in tokens if token not in known)
        for each in ([language] if language else languages or [""])
    )
    if not pronouncer.units.phonetic:
        return Lexicon.spelled((tag(*part) for part in parts), pronouncer.units, languages)
    return Lexicon(pronouncer.entries(parts))
