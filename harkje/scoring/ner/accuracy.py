"""NER1 and NER2 from judged errors."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from harkje.errors import HarkjeError
from harkje.scoring.detection import percent
from harkje.scoring.figures import Figures, rounded
from harkje.scoring.markdown import Table
from harkje.scoring.ner.proposals import CLASSES, NO_ERROR, NOT_SERIOUS, SERIOUS, TERMINOLOGY
from harkje.scoring.ner.sheets import Judgement, Sheet

THRESHOLD = 98  # percent
NOT_SERIOUS_WEIGHT = 0.5


def accuracy(sheets: Sequence[Sheet]) -> Figures:
    """The figures of all recordings pooled, their mean, and those of each."""
    words: Counter[str] = Counter()
    judged = defaultdict(list)
    for sheet in sheets:
        if twice := sheet.words.keys() & words.keys():
            raise HarkjeError(f"an earlier sheet has '{min(twice)}' too; to compare them use `ner agree`", sheet.path)
        words.update(sheet.words)
        for judgement in sheet.judgements:
            judged[judgement.recording].append(judgement)
    recordings = {name: _figures(count, judged[name]) for name, count in words.items()}
    rated = [one for one in recordings.values() if one["words"]]
    means = {f"mean_{key}": sum(one[key] for one in rated) / len(rated) if rated else None for key in ("ner1", "ner2")}
    return {
        **_figures(words.total(), [judgement for sheet in sheets for judgement in sheet.judgements]),
        **{key: rounded(mean) for key, mean in means.items()},
        "threshold": THRESHOLD,
        "recordings": recordings,
    }


def accuracy_tables(figures: Figures) -> list[Table]:
    def row(name: str, one: Figures) -> list:
        met = "NER1 and NER2" if one["ner1_met"] else "NER2 only" if one["ner2_met"] else "no"
        keys = ("words", "serious", "not_serious", "ner1", "ner2", "terminology_share")
        return [name, *(one[key] for key in keys), met, "estimate" if one["estimate"] else "checked"]

    named = [("all", figures), *(figures["recordings"].items() if len(figures["recordings"]) > 1 else ())]
    header = ("", "Words", "Serious", "Not serious", "NER1", "NER2", "Terminology %", f"{THRESHOLD}% met", "Status")
    note = f"These are estimates: {figures['unchecked']} proposals have not been checked by a person."
    classes = [[kind, count, percent(count, figures["errors"])] for kind, count in figures["classes"].items()]
    return [
        Table("", header, [row(*entry) for entry in named], note if figures["estimate"] else ""),
        Table("", ("Class", "Errors", "%"), classes),
    ]


def _figures(words: int, judgements: Sequence[Judgement]) -> Figures:
    errors = [one for one in judgements if one.severity != NO_ERROR]
    severities, classes = Counter(one.severity for one in errors), Counter(one.kind for one in errors)
    ner2 = percent(words - severities[SERIOUS], words)
    ner1 = percent(words - severities[SERIOUS] - NOT_SERIOUS_WEIGHT * severities[NOT_SERIOUS], words)
    unchecked = sum(not one.is_checked for one in judgements)
    return {
        "ner1": rounded(ner1),
        "ner2": rounded(ner2),
        "ner1_met": (ner1 or 0) >= THRESHOLD,
        "ner2_met": (ner2 or 0) >= THRESHOLD,
        "terminology_share": rounded(percent(classes[TERMINOLOGY], len(errors))),
        "estimate": unchecked > 0,
        "unchecked": unchecked,
        "words": words,
        "errors": len(errors),
        "serious": severities[SERIOUS],
        "not_serious": severities[NOT_SERIOUS],
        "classes": {kind: classes[kind] for kind in CLASSES},
    }
