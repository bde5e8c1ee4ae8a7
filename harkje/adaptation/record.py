"""`adaptation.json`: the terms that an adapted model listens for."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from harkje.adaptation.findings import key_of
from harkje.decoder.terms import MAX_TERMS, MAX_WEIGHT, Term
from harkje.files import read_json, write_json
from harkje.settings import Settings, check

RECORD = "adaptation.json"


def _in_range(term: Term) -> Term:
    if not 0 <= term.weight <= MAX_WEIGHT:
        raise ValueError(f"the weight of '{term.text}' is not from 0 to {MAX_WEIGHT}")
    return term


class Record(Settings):
    terms: tuple[Annotated[Term, AfterValidator(_in_range)], ...] = Field((), max_length=2 * MAX_TERMS)
    list_digest: str = ""  # of the clerk's list as it was written, to tell whether it has been edited

    @classmethod
    def load(cls, model: Path) -> "Record":
        """Empty for a model that has not been adapted."""
        path = model / RECORD
        return check(cls, read_json(path), path) if path.exists() else cls()

    def with_terms(self, terms: Sequence[Term]) -> "Record":
        """Each of these takes the place of an earlier one with the same words."""
        keys = set(map(key_of, terms))
        return self.model_copy(update={"terms": (*(term for term in self.terms if key_of(term) not in keys), *terms)})

    def save(self, model: Path) -> None:
        write_json(model / RECORD, self.model_dump())
