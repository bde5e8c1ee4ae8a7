"""Scores as JSON. The tables and the page are made from this, so all three agree."""

import logging
from collections.abc import Mapping
from typing import Any

from harkje.scoring.errors import Errors
from harkje.scoring.score import Score, Scores

Figures = dict[str, Any]

_IDS_SHOWN = 10
log = logging.getLogger("harkje")


def figures_of(scores: Scores) -> Figures:
    return {
        **_score(scores.overall),
        "by": {column: {name: _score(one) for name, one in groups.items()} for column, groups in scores.by.items()},
        "missing": scores.missing,
        "unexpected": scores.unexpected,
    }


def counted(counts: Errors) -> Figures:
    return {"wer": rounded(counts.wer), "errors": counts.errors, **counts._asdict()}


def rounded(figure: float | None) -> float | None:
    return None if figure is None else round(figure, 4)


def warn_of_unpaired(references: Mapping[str, str], hypotheses: Mapping[str, str]) -> None:
    for ours, theirs, consequence in (
        (references, hypotheses, "missing from the hypotheses, so their words count as deleted"),
        (hypotheses, references, "missing from the references, so not scored"),
    ):
        if ids := [key for key in ours if key not in theirs]:
            shown = " ".join(ids[:_IDS_SHOWN]) + (" ..." if len(ids) > _IDS_SHOWN else "")
            log.warning("warning: ids %s (%d): %s", consequence, len(ids), shown)


def _score(score: Score) -> Figures:
    figures = {
        **counted(score.counts),
        "utterances": len(score.ids),
        "interval": score.interval and [round(bound, 2) for bound in score.interval],
        "mean_wer": rounded(score.mean),
    }
    for name, counts in score.others.items():
        renamed = {"wer": "cer", "words": "characters"} if name.endswith("characters") else {}
        figures[name] = {renamed.get(key, key): value for key, value in counted(counts).items()}
    return figures
