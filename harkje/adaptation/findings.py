"""What adapting adds to a model, as a list that a clerk can edit and feed back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal, get_args

from harkje.decoder.terms import COLUMNS, Term, read_terms
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.tables import HEAD_ROWS, column_name, read_rows, write_table
from harkje.tags import tag
from harkje.text.folding import fold
from harkje.text.normalise import normalise

Kind = Literal["rejected", "given", "name", "abbreviation", "term"]  # in the order of the list
Terms = str | Path | Iterable[Term | str] | None
OWN_COLUMNS = ("kind", "count", "sounds")


@dataclass(frozen=True)
class Finding:
    term: Term
    kind: Kind
    count: int = 0  # in the papers
    sounds: str = ""  # the units that the model listens for

    @property
    def key(self) -> str:
        return key_of(self.term)

    def cells(self) -> tuple[str, ...]:
        term = self.term
        return term.text, f"{term.weight:g}", term.language, term.pronunciation, self.kind, str(self.count), self.sounds


@dataclass(frozen=True)
class Edits:
    """The user's terms. If they are a list that `write_list` wrote, a row that is gone has been struck out."""

    terms: Sequence[Term] = ()
    is_complete: bool = False

    @classmethod
    def of(cls, terms: Terms) -> "Edits":
        if not isinstance(terms, str | Path):
            return cls([Term(term) if isinstance(term, str) else term for term in terms or ()])
        head = islice(read_rows(Path(terms)), HEAD_ROWS)
        is_own = any({*map(column_name, cells)} >= {"term", *OWN_COLUMNS[:2]} for _, cells in head)
        return cls(read_terms(Path(terms)), is_own)

    def apply(self, findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings as edited, and those that are struck out."""
        found, keys = {finding.key: finding for finding in findings}, set(map(key_of, self.terms))
        edited = [replace(found.get(key_of(term), Finding(term, "given")), term=term) for term in self.terms]
        others = [finding for finding in findings if finding.key not in keys]
        return (edited, others) if self.is_complete else (edited + others, [])


def key_of(term: Term) -> str:
    return " ".join(fold(term.text).split())


def pronounced(findings: Sequence[Finding], pronouncer: Pronouncer, languages: Sequence[str]) -> list[Finding]:
    """The findings with their sounds. One that has none is rejected, unless the user has said how it sounds."""
    readings = []
    for finding in findings:
        term = finding.term
        language = term.language if term.language in languages else next(iter(languages), "")
        readings.append([(word, language) for word in normalise(term.text, language)])
    short = {finding.key for finding in findings if finding.kind == "abbreviation"}
    entries = Lexicon(pronouncer.entries({part for parts in readings for part in parts}, short)).by_word()
    units = pronouncer.units

    def with_sounds(finding: Finding, parts: list[tuple[str, str]]) -> Finding:
        if finding.term.pronunciation:
            return replace(finding, sounds=finding.term.pronunciation)
        said = [entries.get(tag(*part), ()) for part in parts]
        if not said or not all(said):
            return replace(finding, kind="rejected")
        ways = (" or ".join(units.text(map(units.ids.__getitem__, each.units)) for each in word) for word in said)
        return replace(finding, sounds=" + ".join(ways))

    return list(map(with_sounds, findings, readings))


def write_list(path: Path, findings: Sequence[Finding]) -> None:
    ranked = sorted(findings, key=lambda each: (get_args(Kind).index(each.kind), -each.count, each.key))
    header = (*COLUMNS, *OWN_COLUMNS)
    rows = [dict(zip(header, each.cells(), strict=True)) for each in ranked]
    write_table(path, rows or [dict.fromkeys(header, "")])


def summary(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.kind for finding in findings)
    labels: dict[Kind, str] = {
        "name": "names",
        "abbreviation": "abbreviations",
        "term": "other new words",
        "given": "terms of your own",
        "rejected": "rejected for want of a pronunciation",
    }
    return ", ".join(f"{label}: {counts[kind]:,}" for kind, label in labels.items() if counts[kind]) or "no new words"
