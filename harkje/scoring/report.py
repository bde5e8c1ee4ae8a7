"""Scores as JSON and as a table."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from harkje.scoring.score import Score, Scores

_HEADER = ("", "Utterances", "Words", "Sub", "Del", "Ins", "Errors", "WER", "95% interval", "With tags")
_IDS_SHOWN = 10
log = logging.getLogger("harkje")


def as_dict(scores: Scores) -> dict[str, Any]:
    return {
        **_figures(scores.overall),
        "languages": {name: _figures(score) for name, score in scores.languages.items()},
        "corpora": {name: _figures(score) for name, score in scores.corpora.items()},
        "missing": scores.missing,
        "unexpected": scores.unexpected,
    }


def as_table(scores: Scores) -> str:
    """A Markdown table that also reads well on a terminal. A lone corpus or language would repeat the total."""
    rows: list[Sequence[str]] = [_HEADER, _row("all", scores.overall)]
    for kind, groups in (("language", scores.languages), ("corpus", scores.corpora)):
        if len(groups) > 1:
            rows += [_row(f"{kind} {name}", score) for name, score in groups.items()]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    rows.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in widths)])
    return "".join(f"| {row[0]:{first}} | {' | '.join(map(str.rjust, row[1:], widths))} |\n" for row in rows)


def warn_of_unpaired(scores: Scores) -> None:
    for ids, consequence in (
        (scores.missing, "missing from the hypotheses, so their words count as deleted"),
        (scores.unexpected, "missing from the references, so not scored"),
    ):
        if ids:
            shown = " ".join(ids[:_IDS_SHOWN]) + " ..." * (len(ids) > _IDS_SHOWN)
            log.warning("warning: ids %s (%d): %s", consequence, len(ids), shown)


def _figures(score: Score) -> dict[str, Any]:
    return {
        "wer": round(score.counts.wer, 4),
        "errors": score.counts.errors,
        **asdict(score.counts),
        "utterances": score.utterances,
        "interval": [round(bound, 2) for bound in score.interval] if score.interval else None,
        "tagged_wer": round(score.tagged.wer, 4) if score.tagged else None,
    }


def _row(name: str, score: Score) -> list[str]:
    counts = score.counts
    numbers = (score.utterances, counts.words, counts.substitutions, counts.deletions, counts.insertions, counts.errors)
    return [
        name,
        *map(str, numbers),
        f"{counts.wer:.2f}",
        "{:.1f} to {:.1f}".format(*score.interval) if score.interval else "-",
        f"{score.tagged.wer:.2f}" if score.tagged else "-",
    ]
