"""Everything that can be said about one system's errors."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from harkje.scoring.alignment import Alignments, align
from harkje.scoring.detection import Detection, percent
from harkje.scoring.errors import Errors
from harkje.scoring.explanation import Explanation, explain
from harkje.scoring.figures import Figures, counted, figures_of, rounded
from harkje.scoring.likeness import SUPERFICIAL
from harkje.scoring.paired import compare
from harkje.scoring.score import Columns, Scores, score
from harkje.scoring.switching import switch_errors, tag_detections
from harkje.scoring.terms import TermList, all_terms, by_term

CONFUSIONS = 100


class Analysis(NamedTuple):
    figures: Figures
    scores: Scores
    alignments: Alignments
    explanation: Explanation


def analyse(
    references: Mapping[str, str],
    hypotheses: Mapping[str, str],
    languages: Collection[str],
    columns: Columns | None = None,
    terms: Iterable[str] | None = None,
    against: Mapping[str, str] | None = None,
) -> Analysis:
    """As `score`, with all details. `against` are the hypotheses of another system."""
    scores = score(references, hypotheses, languages, columns, characters=True)
    alignments = align(references, hypotheses, languages)
    explanation = explain(alignments)
    figures = figures_of(scores) | _classes(explanation, scores.overall.counts)
    if (switches := switch_errors(alignments)).words:
        figures["switches"] = counted(switches)
    if "tagged" in scores.overall.others:
        tags = tag_detections(alignments)
        figures["tag_accuracy"] = rounded(Detection(*map(sum, zip(*tags.values(), strict=True))).recall)
        figures["tags"] = {language: _detected(detection) for language, detection in tags.items()}
    if terms is not None:
        figures["terms"] = _terms(TermList(terms), alignments, scores)
    if against is not None:
        other, difference, margin, p_value, segments = compare(alignments, align(references, against, languages))
        figures["against"] = counted(other) | {
            "difference": rounded(difference),
            "interval": [round(difference - margin, 2), round(difference + margin, 2)],
            "p_value": p_value,
            "segments": segments,
        }
    return Analysis(figures, scores, alignments, explanation)


def _classes(explanation: Explanation, overall: Errors) -> Figures:
    forgiven = sum(explanation.shares[kind].errors for kind in SUPERFICIAL)
    return {
        "classes": {kind: counted(share) for kind, share in explanation.shares.items()},
        "wer_without_superficial": rounded(percent(overall.errors - forgiven, max(overall.words, 1))),
        "confusions": [
            {"said": said, "heard": heard, "class": kind, "count": count}
            for (said, heard, kind), count in explanation.confusions()[:CONFUSIONS]
        ],
    }


def _terms(terms: TermList, alignments: Alignments, scores: Scores) -> Figures:
    found = {key: terms.find(pairs) for key, pairs in alignments.items()}
    return {
        **_detected(all_terms(found.values())),
        "by": {
            column: {name: _detected(all_terms(found[key] for key in one.ids)) for name, one in groups.items()}
            for column, groups in scores.by.items()
        },
        "each": {term: _detected(detection) for term, detection in by_term(found.values()).items()},
    }


def _detected(detection: Detection) -> Figures:
    rates = {"precision": detection.precision, "recall": detection.recall, "f1": detection.f1}
    return detection._asdict() | {name: rounded(rate) for name, rate in rates.items()}
