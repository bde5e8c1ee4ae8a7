"""Filling in the page. Jinja escapes every value, so users' text stays text."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from harkje.files import write_text
from harkje.scoring.alignment import errors_in
from harkje.scoring.analysis import CONFUSIONS, Analysis
from harkje.scoring.errors import Errors
from harkje.scoring.explanation import RIGHT, Step
from harkje.scoring.figures import Figures
from harkje.scoring.markdown import shown
from harkje.scoring.page.clips import clips
from harkje.scoring.report import detail_tables, groups_table
from harkje.scoring.transcripts import Place

MAX_UTTERANCES = 5000  # those with the most errors; a browser slows down beyond this
MAX_BARS = 12
COLOURS = 4


class Stretch(NamedTuple):
    """Right words in one language, or one error."""

    said: str
    heard: str
    language: str
    heard_language: str
    kind: str


def write_page(
    path: Path, title: str, analysis: Analysis, places: Mapping[str, Place], audio_minutes: float = 0
) -> None:
    figures = analysis.figures
    errors = {key: errors_in(pairs) for key, pairs in analysis.alignments.items()}
    worst = sorted(errors, key=lambda key: -errors[key].errors)[:MAX_UTTERANCES]
    groups = {column: named for column, named in figures["by"].items() if len(named) > 1}
    stretches = {key: list(_stretches(analysis.explanation.steps[key])) for key in worst}
    languages = {
        code for parts in stretches.values() for part in parts for code in (part.language, part.heard_language)
    }
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = shown
    page = environment.get_template("report.html").render(
        title=title,
        longest_bar=_longest_bar,
        figures=figures,
        groups=[(groups_table(f"By {column}", named), _largest(named)) for column, named in groups.items()]
        or [(groups_table("Overall", {"all": figures}), {"all": figures})],
        details=list(detail_tables(figures, CONFUSIONS)),
        histogram=_histogram(list(errors.values())),
        errors=errors,
        stretches=stretches,
        members={
            column: {key: name for name, one in analysis.scores.by[column].items() for key in one.ids}
            for column in groups
        },
        colours={code: index % COLOURS for index, code in enumerate(sorted(languages - {""}))},
        clips=clips(worst, places, audio_minutes),
    )
    write_text(path, page)


def _largest(groups: dict[str, Figures]) -> dict[str, Figures]:
    kept = sorted(groups, key=lambda name: -groups[name]["words"])[:MAX_BARS]
    return {name: one for name, one in groups.items() if name in kept}


def _longest_bar(groups: dict[str, Figures]) -> float:
    return max(1, *(max(one.get("interval") or [one["wer"]]) for one in groups.values()))


def _histogram(utterances: Sequence[Errors]) -> dict[str, int]:
    """How many utterances have each WER."""
    names = ["0", *(f"≤{top}" for top in range(10, 101, 10)), ">100"]
    bins = Counter(min(math.ceil(one.wer / 10), len(names) - 1) for one in utterances)
    return {name: bins[index] for index, name in enumerate(names)}


def _stretches(steps: Sequence[Step]) -> Iterator[Stretch]:
    def look(step: Step) -> tuple[str, str, str]:
        said, heard = (tokens[0].language if tokens else "" for tokens in (step.said, step.heard))
        is_mistagged = step.kind == RIGHT and said and heard and said != heard
        return said, heard, "tag" if is_mistagged else step.kind

    for (language, heard_language, kind), run in groupby(steps, look):
        phrases = [step.phrases for step in run]
        if kind == RIGHT:
            phrases = [(" ".join(said for said, _ in phrases), "")]
        yield from (Stretch(said, heard, language, heard_language, kind) for said, heard in phrases)
