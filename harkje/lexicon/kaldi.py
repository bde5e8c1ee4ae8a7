"""Kaldi `dict` folders and icefall `lang` folders."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.files import read_lines, write_text
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.settings import UnitKind
from harkje.lexicon.units import BOUNDARY, WORD_START, Units, is_special

SILENCE, NOISE, UNKNOWN = "SIL", "SPN", "<UNK>"
_ID, _MARK = re.compile(r"[0-9]{1,9}"), re.compile(r"#[0-9]+")


class Lang(NamedTuple):
    """What a lexicon transducer is made of. A symbol's id is its place in its list."""

    entries: list[tuple[str, tuple[str, ...]]]  # each word with its units, the boundary, and `#n` if it needs one
    tokens: list[str]  # the units, then `#0`, `#1`...
    words: list[str]  # `<eps>`, `<UNK>`, the words, `#0`, `<s>`, `</s>`


def make_lang(lexicon: Lexicon, units: Units) -> Lang:
    """A pronunciation that occurs twice or begins another ends in `#n`, so that the graph can be determinised."""
    boundary = () if units.boundary is None else (units.symbols[units.boundary],)
    pairs = sorted({(word, said + boundary) for word, said, _ in lexicon.entries})
    counts = Counter(said for _, said in pairs)
    prefixes = {said[:end] for said in counts for end in range(1, len(said))}
    used: Counter[tuple[str, ...]] = Counter()
    entries = []
    for word, said in pairs:
        used[said] += counts[said] > 1 or said in prefixes
        entries.append((word, (*said, f"#{used[said]}") if used[said] else said))
    marks = [f"#{number}" for number in range(max(used.values(), default=0) + 1)]
    return Lang(entries, [*units.symbols, *marks], ["<eps>", UNKNOWN, *sorted(lexicon.words), "#0", "<s>", "</s>"])


def write_lang(lexicon: Lexicon, units: Units, folder: Path) -> Lang:
    """The token ids are those of the acoustic model's outputs."""
    lang = make_lang(lexicon, units)
    plain = ((word, said if said[-1] in units.ids else said[:-1]) for word, said in lang.entries)
    _write(folder / "lexicon.txt", ((word, *said) for word, said in plain))
    _write(folder / "lexicon_disambig.txt", ((word, *said) for word, said in lang.entries))
    for name, symbols in (("tokens.txt", lang.tokens), ("words.txt", lang.words)):
        _write(folder / name, ((symbol, str(number)) for number, symbol in enumerate(symbols)))
    return lang


def write_dict(lexicon: Lexicon, folder: Path) -> None:
    """Kaldi's optional silence takes the place of the boundary unit."""
    entries = sorted({(word, *said) for word, said, _ in lexicon.entries})
    phones = sorted({phone for _, *said in entries for phone in said} - {SILENCE, NOISE})
    _write(folder / "lexicon.txt", [("!SIL", SILENCE), (UNKNOWN, NOISE), *entries])
    _write(folder / "nonsilence_phones.txt", zip(phones))
    _write(folder / "silence_phones.txt", [(SILENCE,), (NOISE,)])
    _write(folder / "optional_silence.txt", [(SILENCE,)])
    _write(folder / "extra_questions.txt", [(SILENCE, NOISE), phones])


def read_dict(folder: Path) -> tuple[Lexicon, Units]:
    """Words made of silence phones alone are left out, and so are pronunciation probabilities."""
    phones, silences = (
        {phone for _, line in read_lines(folder / name) for phone in line.split()}
        for name in ("nonsilence_phones.txt", "silence_phones.txt")
    )
    weighted = not (folder / "lexicon.txt").exists() and (folder / "lexiconp.txt").exists()
    lexicon = _read_entries(folder / ("lexiconp.txt" if weighted else "lexicon.txt"), phones, silences, 1 + weighted)
    return lexicon, Units.of(phones, _kind(lexicon))


def read_lang(folder: Path) -> tuple[Lexicon, Units]:
    path = folder / "tokens.txt"
    ids: dict[str, int] = {}
    for number, line in read_lines(path):
        if fields := line.split():
            if len(fields) != 2 or not _ID.fullmatch(fields[1]) or fields[0] in ids:
                raise HarkjeError("expected a new token and its id; mend or remove this line", path, number)
            ids[fields[0]] = int(fields[1])
    symbols = tuple(symbol for symbol in sorted(ids, key=ids.__getitem__) if not _MARK.fullmatch(symbol))
    if not symbols or [ids[symbol] for symbol in symbols] != list(range(len(symbols))):
        raise HarkjeError("the ids must count up from 0 with no gap, with the `#n` symbols last", path)
    lexicon = _read_entries(folder / "lexicon.txt", set(symbols), {BOUNDARY, SILENCE, NOISE}, 1)
    return lexicon, Units(symbols, 0, symbols.index(BOUNDARY) if BOUNDARY in symbols else None, _kind(lexicon))


def _read_entries(path: Path, phones: set[str], silences: set[str], first_phone: int) -> Lexicon:
    entries = []
    for number, line in read_lines(path):
        if not (fields := line.split()):
            continue
        if len(fields) <= first_phone:
            raise HarkjeError(f"'{fields[0]}' has no pronunciation; add one or remove the line", path, number)
        said = tuple(phone for phone in fields[first_phone:] if phone not in silences)
        if unlisted := [phone for phone in said if phone not in phones]:
            raise HarkjeError(f"'{unlisted[0]}' is not among this folder's units; add it there", path, number)
        if said and not is_special(fields[0]):
            entries.append(Entry(fields[0], said, path.name))
    if not entries:
        raise HarkjeError("this lexicon has no words; copy or make it again", path)
    return Lexicon(entries)


def _kind(lexicon: Lexicon) -> UnitKind:
    """These formats do not say what their units are. They are letters if they spell most of the words."""
    if any(said[0].startswith(WORD_START) for _, said, _ in lexicon.entries):
        return "pieces"
    spelled = sum(word.startswith("".join(said)) for word, said, _ in lexicon.entries)
    return "letters" if 2 * spelled > len(lexicon.entries) else "phones"


def _write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    write_text(path, "".join(" ".join(row) + "\n" for row in rows))
