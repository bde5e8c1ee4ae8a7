"""The words that the decoder knows, tied to their units and to a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from harkje.decoder.graph import LEXICON, NONE, Graph, blank_entries, join, label, prefix_trees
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
    tables = Tables(np.int32([0, 0, 1, 2]), zeros, zeros, np.int32([1, 4, 4, 4, 4]), np.zeros(4, np.int32))
    return NgramModel(list(SPECIAL_WORDS), (3,), tables)


@dataclass(frozen=True, eq=False)
class ModelWords:
    """A language model's words, whatever their letter case, and whether they are tagged or not."""

    lm: NgramModel

    @cached_property
    def unigrams(self) -> np.ndarray:
        return LN10 * self.lm.tables.log_prob[self.lm.nodes(1)].astype(np.float64)

    @cached_property
    def ids(self) -> dict[str, int]:
        """Of words that differ in case alone, the likeliest stands for all."""
        folded = fold("\n".join(self.lm.words)).split("\n")
        order = np.argsort(self.unigrams, kind="stable").tolist()
        return {folded[word]: word for word in order if word >= len(SPECIAL_WORDS)}

    @cached_property
    def languages(self) -> tuple[str, ...]:
        return tuple(sorted(evident_tags(self.ids)))

    def find(self, word: str, language: str) -> int:
        return self.ids.get(tag(word, language)) or self.ids.get(word, UNKNOWN)

    def entries(self, lm_words: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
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
    spellings = _spellings(lexicon, units)
    numbers = {"": NONE} | {language: number for number, language in enumerate(languages)}
    tokens = [split_tag(entry.word, numbers) for entry in lexicon.entries]
    words: dict[str, int] = {}
    entries, scores = model.entries([model.find(*token) for token in tokens])
    entries["word"] = [words.setdefault(word, len(words)) for word, _ in tokens]
    entries["label"] = np.fromiter(map(label, words), np.int32)[entries["word"]]
    entries["language"] = [numbers[language] for _, language in tokens]
    parts = [prefix_trees(LEXICON, spellings, entries, scores, np.zeros(len(entries), int))]
    if not units.phonetic:
        for language in sorted(set(entries["language"].tolist()) - {NONE}) or [0 if len(languages) == 1 else NONE]:
            known = np.flatnonzero(np.isin(entries["language"], (language, NONE)))
            sample = [spellings[entry] for entry in known[:: len(known) // SPELLING_SAMPLE + 1].tolist()]
            parts.append(spelling_graph(units, sample, language, -model.unigrams[UNKNOWN]))
    return reduce(join, parts), list(words)


def _spellings(lexicon: Lexicon, units: Units) -> list[tuple[int, ...]]:
    ids = {symbol: unit for symbol, unit in units.ids.items() if unit != units.blank}
    try:
        spellings = [tuple(map(ids.__getitem__, entry.units)) for entry in lexicon.entries]
    except KeyError as error:
        raise HarkjeError(f"the lexicon uses the unit {error}, which the model lacks; make both again") from None
    if not all(spellings):
        raise HarkjeError(f"'{lexicon.entries[spellings.index(())].word}' has no units in the lexicon; give it some")
    return spellings


def lexicon_of(graph: Graph, words: Sequence[str], units: Units, languages: Sequence[str]) -> Lexicon:
    """Read the lexicon back from its tree."""
    size = int(np.count_nonzero(graph.nodes["kind"][:-1] == LEXICON))
    nodes, tags = graph.nodes[: size + 1], (*languages, "")
    parents = np.repeat(np.arange(size), np.diff(nodes["first_arc"])).tolist()
    spellings: list[tuple[str, ...]] = [()]
    for parent, unit in zip(parents, graph.arcs["unit"][: size - 1].tolist(), strict=True):
        spellings.append((*spellings[parent], units.symbols[unit]))
    ends = np.repeat(np.arange(size), np.diff(nodes["first_entry"])).tolist()
    rows = zip(ends, graph.entries[["word", "language"]][: len(ends)].tolist(), strict=True)
    return Lexicon([Entry(tag(words[word], tags[language]), spellings[end], "") for end, (word, language) in rows])


def with_model_words(lexicon: Lexicon, model: ModelWords, pronouncer: Pronouncer, languages: Sequence[str]) -> Lexicon:
    """The lexicon, and the words that only the model has. An untagged one may be of any language."""
    known = {entry.word for entry in lexicon.entries}
    known |= {split_tag(word, languages)[0] for word in known}
    tokens = [
        tag(word, each)
        for word, language in (split_tag(token, languages) for token in model.ids if token not in known)
        for each in ([language] if language else languages or [""])
    ]
    if not pronouncer.units.phonetic:
        return Lexicon(lexicon.entries + Lexicon.spelled(tokens, pronouncer.units, languages).entries)
    said = [Entry(token, units, "") for token in tokens for units in pronouncer.pronounce(*split_tag(token, languages))]
    return Lexicon(lexicon.entries + said)
