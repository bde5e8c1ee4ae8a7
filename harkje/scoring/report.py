"""The tables of a report."""

from collections.abc import Iterator

from harkje.scoring.figures import Figures
from harkje.scoring.markdown import Cell, Table, as_markdown

_EDITS = ("substitutions", "deletions", "insertions")
_MEASURES = {
    "tagged": "Words, with tags",
    "switches": "Words at a switch",
    "characters": "Characters",
    "tagged_characters": "Characters, with tags",
}
_CLASSES = {
    "compound": "Compounds",
    "spelling": "Spelling",
    "abbreviation": "Abbreviations",
    "suffix": "Suffixes",
    "other": "Other",
}
_DETECTION = ("Said", "Recognised", "Right", "Precision", "Recall", "F1")


def as_text(figures: Figures) -> str:
    return as_markdown([score_table(figures), *(detail_tables(figures) if "classes" in figures else ())])


def score_table(figures: Figures) -> Table:
    return groups_table("", {"all": figures} | _groups(figures))


def groups_table(title: str, groups: dict[str, Figures]) -> Table:
    first = next(iter(groups.values()))
    more = [
        (heading, measure, rate)
        for heading, measure, rate in (("With tags", "tagged", "wer"), ("CER", "characters", "cer"))
        if measure in first
    ]
    header = ("", "Utterances", "Words", "Sub", "Del", "Ins", "Errors", "WER", "95% interval", "Mean")
    rows = [
        [
            name,
            *(one[key] for key in ("utterances", "words", *_EDITS, "errors", "wer")),
            _span(one["interval"]),
            one["mean_wer"],
            *(one[measure][rate] for _, measure, rate in more),
        ]
        for name, one in groups.items()
    ]
    return Table(title, (*header, *(heading for heading, _, _ in more)), rows)


def detail_tables(figures: Figures, longest: int = 10) -> Iterator[Table]:
    """The tables for the figures of `analyse`. Lists are cut off after `longest` rows."""
    measures = {"Words": figures} | {name: figures[key] for key, name in _MEASURES.items() if key in figures}
    yield Table("Measures", ("", "Of", "Sub", "Del", "Ins", "Errors", "Rate"), list(map(_measure, measures.items())))
    yield _class_table(figures)
    if tags := figures.get("tags"):
        note = f"{figures['tag_accuracy']:.2f}% of the aligned words have the right tag."
        yield Table("Language tags", ("", *_DETECTION), _detections(tags), note)
    if against := figures.get("against"):
        row = [figures["wer"], against["wer"], against["difference"], _span(against["interval"])]
        verdict = "this system is " + ("better" if against["difference"] < 0 else "worse")
        note = f"At the 5% level, {verdict if against['p_value'] < 0.05 else 'the difference may be chance'}."
        header = ("WER", "Other WER", "Difference", "95% interval", "p")
        yield Table("Against the other system", header, [[*row, f"{against['p_value']:.2g}"]], note, labels=0)
    if terms := figures.get("terms"):
        groups = {name: one for name, one in _groups(terms).items() if one["said"] or one["heard"]}
        yield Table("Terms", ("", *_DETECTION), _detections({"all": terms} | groups))
        if wrong := {term: one for term, one in terms["each"].items() if one["f1"] < 100}:
            yield Table("Terms with the most errors", ("", *_DETECTION), _detections(wrong)[:longest])
    if confusions := figures["confusions"][:longest]:
        rows = [[one["said"] or None, one["heard"] or None, one["class"], one["count"]] for one in confusions]
        yield Table("Commonest confusions", ("Said", "Recognised", "Class", "Count"), rows, labels=3)


def _groups(figures: Figures) -> dict[str, Figures]:
    """A column with one value would only repeat the total."""
    by = {column: groups for column, groups in figures["by"].items() if len(groups) > 1}
    return {f"{column} {name}": one for column, groups in by.items() for name, one in groups.items()}


def _span(interval: list[float] | None) -> str | None:
    return "{:.1f} to {:.1f}".format(*interval) if interval else None


def _measure(entry: tuple[str, Figures]) -> list[Cell]:
    name, one = entry
    size, rate = ("characters", "cer") if "cer" in one else ("words", "wer")
    return [name, *(one[key] for key in (size, *_EDITS, "errors", rate))]


def _class_table(figures: Figures) -> Table:
    rows = [
        [_CLASSES[kind], share["errors"], *(100 * share[key] / max(share["words"], 1) for key in _EDITS), share["wer"]]
        for kind, share in figures["classes"].items()
    ]
    note = f"Without compounds, spelling and abbreviations the WER is {figures['wer_without_superficial']:.2f}."
    return Table("Share of the WER, by class", ("", "Errors", "Sub", "Del", "Ins", "WER"), rows, note)


def _detections(named: dict[str, Figures]) -> list[list[Cell]]:
    keys = ("said", "heard", "right", "precision", "recall", "f1")
    return [[name, *(one[key] for key in keys)] for name, one in named.items()]
