"""The words that the decoder knows, tied to their units and to a language model."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from harkje.decoder.graph import LEXICON, NONE, Graph, blank_entries, concatenate, join, label, prefix_trees
from harkje.decoder.passing import LN10
from harkje.decoder.spelling import spelling_graph
from harkje.errors import HarkjeError
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.units import Units
from harkje.lm.ngram import NEVER, SPECIAL_WORDS, UNKNOWN, NgramModel, Tables
from harkje.scoring.score import evident_tags
from harkje.tags import split_tag, tag
from harkje.text.normalise import fold

SPELLING_SAMPLE = 40_000  # words of each language; more do not improve a letter trigram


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
        own = {folded[word]: first + word for word in np.argsort(self.unigrams[first:], kind="stable").tolist()}
        return own | self.start.ids if self.start else own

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
    words: dict[str, int] = {}
    entries = _entries(lexicon, model, languages, words)
    return _graph(units, _spellings(lexicon, units), entries, model, languages), list(words)


def grown_graph(
    graph: Graph, words: Sequence[str], model: ModelWords, pronouncer: Pronouncer, languages: Sequence[str]
) -> tuple[Graph, list[str]]:
    """What `lexicon_graph` gives for a graph's lexicon and the words that `model` has after those of its `start`.

    Only the new words, and those that the old model lacked, are looked at one by one.
    """
    assert model.start
    spellings, units, tags = _spellings_in(graph), pronouncer.units, (*languages, "")
    entries = graph.entries[: len(spellings)].copy()
    unknown = np.flatnonzero(entries["lm_word"] == UNKNOWN)
    lacked = [(words[word], tags[language]) for word, language in entries[["word", "language"]][unknown].tolist()]
    entries["lm_word"][unknown] = [model.find(*token) for token in lacked]
    tokens = dict.fromkeys(fold(word) for word in model.lm.words[len(model.start.lm.words) :])
    tokens = {token: None for token in tokens if token not in model.start.ids}
    added = new_words(tokens, [tag(*token) for token in lacked], pronouncer, languages)
    numbers = dict(zip(words, range(len(words)), strict=True))
    entries = concatenate([entries, _entries(added, model, languages, numbers)])
    return _graph(units, spellings + _spellings(added, units), entries, model, languages), list(numbers)


def _entries(lexicon: Lexicon, model: ModelWords, languages: Sequence[str], words: dict[str, int]) -> np.ndarray:
    """`words` numbers the untagged words, and gains those that it lacks."""
    numbers = {"": NONE} | {language: number for number, language in enumerate(languages)}
    tokens = [split_tag(entry.word, numbers) for entry in lexicon.entries]
    entries = blank_entries(len(tokens))
    entries["lm_word"] = [model.find(*token) for token in tokens]
    entries["word"] = [words.setdefault(word, len(words)) for word, _ in tokens]
    entries["label"] = [label(word) for word, _ in tokens]
    entries["language"] = [numbers[language] for _, language in tokens]
    return entries


def _graph(
    units: Units, spellings: Sequence[Sequence[int]], entries: np.ndarray, model: ModelWords, languages: Sequence[str]
) -> Graph:
    priced, scores = model.entries(entries["lm_word"])
    entries["lm_offset"] = priced["lm_offset"]
    parts = [prefix_trees(LEXICON, spellings, entries, scores, np.zeros(len(entries), int))]
    if not units.phonetic:
        for language in sorted(set(entries["language"].tolist()) - {NONE}) or [0 if len(languages) == 1 else NONE]:
            known = np.flatnonzero(np.isin(entries["language"], (language, NONE)))
            sample = [spellings[entry] for entry in known[:: len(known) // SPELLING_SAMPLE + 1].tolist()]
            parts.append(spelling_graph(units, sample, language, -model.unigrams[UNKNOWN]))
    return reduce(join, parts)


def _spellings(lexicon: Lexicon, units: Units) -> list[tuple[int, ...]]:
    ids = {symbol: unit for symbol, unit in units.ids.items() if unit != units.blank}
    try:
        spellings = [tuple(map(ids.__getitem__, entry.units)) for entry in lexicon.entries]
    except KeyError as error:
        raise HarkjeError(f"the lexicon uses the unit {error}, which the model lacks; make both again") from None
    if not all(spellings):
        raise HarkjeError(f"'{lexicon.entries[spellings.index(())].word}' has no units in the lexicon; give it some")
    return spellings


def _spellings_in(graph: Graph) -> list[tuple[int, ...]]:
    """Those of the lexicon's entries, read back from its tree, in which arc n leads to node n + 1."""
    size = int(np.count_nonzero(graph.nodes["kind"][:-1] == LEXICON))
    nodes, arc_units = graph.nodes[: size + 1], np.ascontiguousarray(graph.arcs["unit"][: size - 1])
    parents, ends = (np.repeat(np.arange(size), np.diff(nodes[name])) for name in ("first_arc", "first_entry"))
    spellings: list[tuple[int, ...]] = []
    paths, first = np.zeros((1, 0), np.int32), 0  # of the nodes at one depth, which are numbered from `first`
    while len(paths):
        last = first + len(paths)
        own = paths[ends[nodes["first_entry"][first] : nodes["first_entry"][last]] - first]
        spellings += zip(*own.T.tolist(), strict=True)
        arcs = slice(nodes["first_arc"][first], nodes["first_arc"][last])
        paths, first = np.column_stack([paths[parents[arcs] - first], arc_units[arcs]]), last
    return spellings


def lexicon_of(graph: Graph, words: Sequence[str], units: Units, languages: Sequence[str]) -> Lexicon:
    """Read the lexicon back from its tree."""
    spellings, tags = _spellings_in(graph), (*languages, "")
    rows = zip(spellings, graph.entries[["word", "language"]][: len(spellings)].tolist(), strict=True)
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
