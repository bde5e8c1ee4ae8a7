"""A decoder's closed vocabulary as OpenFst transducers (Mohri, Pereira and Riley, 2002), for Kaldi-style decoders."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from harkje.decoder.decoder import Decoder
from harkje.decoder.vocabulary import ModelWords
from harkje.errors import HarkjeError
from harkje.extras import require_extra
from harkje.files import atomic_folder, write_text
from harkje.lexicon.kaldi import Lang, write_lang
from harkje.lexicon.units import Units
from harkje.lm.arpa import write_arpa
from harkje.lm.ngram import SPECIAL_WORDS, NgramModel
from harkje.tags import split_tag

EPSILON = 0
BACK_OFF = "#0"
# A line of OpenFst's text form: an arc (source, target, input, output, cost), or a final state and its cost.
Line = tuple[float, ...]


def export_graph(decoder: Decoder, folder: Path) -> None:
    """Write a lang folder with L.fst, L_disambig.fst, G.fst and HLG.fst. Only HLG has the decoder's weights in it."""
    require_extra("graph", "exporting a graph")
    import kaldifst

    lexicon, weights = decoder.lexicon, decoder.settings.search_weights
    if decoder.units.blank != EPSILON or not lexicon.entries:
        raise HarkjeError("a graph needs a lexicon, and a blank that is unit 0; export a model that a recipe trained")
    with atomic_folder(folder, "HLG.fst") as draft:
        lang = write_lang(lexicon, decoder.units, draft)
        known = set(lexicon.words)
        words = {label: split_tag(word, decoder.languages) for label, word in enumerate(lang.words) if word in known}
        grammar = list(_grammar(decoder.lm, words, lang.words.index(BACK_OFF)))
        parts = {
            "L": _compile(_without_marks(_lexicon(lang), len(decoder.units.symbols)), "olabel"),
            "L_disambig": _compile(_lexicon(lang), "olabel"),
            "G": _compile(grammar, "ilabel"),
        }
        scaled = _compile(((*line[:-1], weights.lm * line[-1]) for line in grammar), "olabel")
        graph = kaldifst.compose(scaled, _compile(_word_costs(words, weights.word, weights.switch), "ilabel"))
        kaldifst.arcsort(graph, "ilabel")
        graph = kaldifst.compose(parts["L_disambig"], graph)
        kaldifst.determinize_star(graph)
        kaldifst.minimize_encoded(graph)
        kaldifst.arcsort(graph, "ilabel")
        topology = _compile(_topology(decoder.units, len(lang.tokens), weights.sound), "olabel")
        parts["HLG"] = kaldifst.compose(topology, graph)
        for name, part in parts.items():
            if not part.write(str(draft / f"{name}.fst")):
                raise HarkjeError("could not write this file; check that the disk has room", folder / f"{name}.fst")


def _compile(lines: Iterable[Line], sorted_by: str) -> Any:
    """The first line's state is the start."""
    import kaldifst

    fst = kaldifst.compile("".join(" ".join(map(str, line)) + "\n" for line in lines))
    kaldifst.arcsort(fst, sorted_by)
    return fst


def _topology(units: Units, tokens: int, sound: float) -> Iterator[Line]:
    """H: from frames to tokens under the rules of CTC. An input label is a unit plus one, since 0 is epsilon.

    A state is the last unit read. The lexicon wants one boundary after each word, so the others are dropped here, and
    the last is supplied if the audio ends without it.
    """
    count = len(units.symbols)
    start, end = units.boundary or units.blank, count
    for state in sorted(range(count), key=lambda state: state != start):
        for unit in range(count):
            target = state if unit == units.blank and state == units.boundary else unit
            yield state, target, unit + 1, EPSILON if target == state else unit, -sound * (unit != units.blank)
        yield state, end, EPSILON, EPSILON if units.boundary in (None, state) else units.boundary, 0
    for state in range(count + 1):
        for mark in range(count, tokens):  # `#0`, `#1`... have done their work, and take no frame
            yield state, state, EPSILON, mark, 0
    yield end, 0


def _lexicon(lang: Lang) -> Iterator[Line]:
    """L: from tokens to words, as a loop through state 0."""
    tokens, words = ({symbol: label for label, symbol in enumerate(table)} for table in (lang.tokens, lang.words))
    yield 0, 0, tokens[BACK_OFF], words[BACK_OFF], 0
    free = 1
    for word, said in lang.entries:
        states = [0, *range(free, free := free + len(said) - 1), 0]
        for place, token in enumerate(said):
            yield states[place], states[place + 1], tokens[token], EPSILON if place else words[word], 0
    yield 0, 0


def _without_marks(lexicon: Iterator[Line], first_mark: int) -> Iterator[Line]:
    next(lexicon)  # the loop for backing off
    for line in lexicon:
        yield (*line[:2], EPSILON, *line[3:]) if len(line) > 2 and line[2] >= first_mark else line


def _grammar(lm: NgramModel, words: dict[int, tuple[str, str]], back_off: int) -> Iterator[Line]:
    """G: the n-gram model over the labels of `words`, each of which costs what it costs in our own decoder."""
    model = ModelWords(lm)
    entries, _ = model.entries([model.find(*word) for word in words.values()])
    labels = defaultdict(list)
    for label, (lm_word, offset) in zip(words, entries[["lm_word", "lm_offset"]].tolist(), strict=True):
        labels[lm_word + 1].append((label, label, -offset))
    labels[len(lm.words) + 1].append((back_off, EPSILON, 0.0))
    for text in _arpa_as_fst(lm).strip().splitlines():
        fields = text.split()
        cost = float(fields.pop()) if len(fields) in (2, 5) else 0.0
        if len(fields) == 1:
            yield int(fields[0]), cost
        else:
            for read, written, extra in labels[int(fields[2])]:
                yield int(fields[0]), int(fields[1]), read, written, cost + extra


def _arpa_as_fst(lm: NgramModel) -> str:
    """Kaldi's arpa2fst. Word w gets the label w + 1, and backing off the label after the last."""
    import kaldilm

    # kaldilm ends the process on any fault, so it sees only numbers for words, in a file of our own writing.
    names = [*SPECIAL_WORDS, *map(str, range(len(SPECIAL_WORDS), len(lm.words)))]
    with tempfile.TemporaryDirectory() as scratch:
        arpa, table = Path(scratch, "lm.arpa"), Path(scratch, "words.txt")
        write_arpa(replace(lm, words=names), arpa)
        write_text(table, "".join(f"{name} {label}\n" for label, name in enumerate(["<eps>", *names, BACK_OFF])))
        return kaldilm.arpa2fst(str(arpa), disambig_symbol=BACK_OFF, read_symbol_table=str(table))


def _word_costs(words: dict[int, tuple[str, str]], bonus: float, switch: float) -> Iterator[Line]:
    """The score for each word and each change of language. A state is the last language, and 0 is none yet."""
    states = {"": 0}
    for _, language in words.values():
        states.setdefault(language, len(states))
    for state in states.values():
        for label, (_, language) in words.items():
            target = states[language] or state
            yield state, target, label, label, -bonus - switch * (state not in (0, target))
        yield state, 0
