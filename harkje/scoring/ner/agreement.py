"""How far several people judge the same errors alike."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

from harkje.errors import HarkjeError
from harkje.scoring.figures import Figures, rounded
from harkje.scoring.markdown import Table
from harkje.scoring.ner.proposals import NO_ERROR
from harkje.scoring.ner.sheets import Sheet


def agreement(sheets: Sequence[Sheet]) -> Figures:
    """On the rows that everyone checked. Type, class and severity count where everyone saw an error."""
    numbered = [{one.number: one for one in sheet.judgements if one.number} for sheet in sheets]
    rows = [[each[number] for each in numbered] for number in numbered[0] if all(number in each for each in numbered)]
    for row in rows:
        for sheet, one in zip(sheets, row, strict=True):
            if (one.recording, one.words) != (row[0].recording, row[0].words):
                problem = f"number {one.number} is another error than in {sheets[0].path}; use copies of one sheet"
                raise HarkjeError(problem, sheet.path)
    checked = [row for row in rows if all(one.is_checked for one in row)]
    if not checked:
        raise HarkjeError("no row is checked in all the sheets; put an x under 'checked' in the rows that were judged")
    errors = [row for row in checked if all(one.severity != NO_ERROR for one in row)]
    return {
        "sheets": len(sheets),
        "kappa": "Cohen" if len(sheets) == 2 else "Fleiss",
        "left_out": len(set(chain(*numbered))) - len(checked),
        "error": _figures([[one.severity != NO_ERROR for one in row] for row in checked]),
        "type": _figures([[one.type for one in row] for row in errors]),
        "class": _figures([[one.kind for one in row] for row in errors]),
        "severity": _figures([[one.severity for one in row] for row in errors]),
    }


def agreement_table(figures: Figures) -> Table:
    questions = {"error": "Is it an error", "type": "Type", "class": "Class", "severity": "Severity"}
    rows = [[name, *figures[key].values()] for key, name in questions.items()]
    note = f"Left out, as not everyone checked them: {figures['left_out']} rows." if figures["left_out"] else ""
    return Table("", ("", "Rows", "Agreement %", f"Kappa ({figures['kappa']})"), rows, note)


def agree(labels: Sequence[Sequence[Hashable]]) -> tuple[float, float | None]:
    """The share of pairs of people who give an item the same label, and kappa: Cohen's for two, Fleiss's for more.

    There is no kappa if everyone gives one and the same label throughout.
    """
    items, people = len(labels), len(labels[0])
    alike = sum(count * (count - 1) for item in labels for count in Counter(item).values())
    observed = alike / (items * people * (people - 1))
    if people == 2:
        ours, theirs = map(Counter, zip(*labels, strict=True))
        chance = sum(ours[label] * theirs[label] for label in ours) / items**2
    else:
        chance = sum(count**2 for count in Counter(chain(*labels)).values()) / (items * people) ** 2
    return observed, (observed - chance) / (1 - chance) if chance < 1 else None


def _figures(labels: Sequence[Sequence[Hashable]]) -> Figures:
    if not labels:
        return {"rows": 0, "percent": None, "kappa": None}
    observed, kappa = agree(labels)
    return {"rows": len(labels), "percent": rounded(100 * observed), "kappa": rounded(kappa)}
