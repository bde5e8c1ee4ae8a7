"""Stage 10: score the dev and test sets, and explain the errors of the last system.

Reads   data/{dev,test}.jsonl, text/transcripts/{dev,test}.txt, decode/{dev,test}.txt, and rescore/ if it was made
Writes  score/RESULTS.md, score/scores.json   each system's WER: overall, by language and by corpus
        score/{dev,test}.{html,json}          all details, with the rescored system tested against the first pass
"""

import logging
from pathlib import Path

from harkje.decoder.terms import read_terms
from harkje.errors import HarkjeError
from harkje.files import write_json, write_text
from harkje.recipe.stage import Stage
from harkje.scoring.analysis import analyse
from harkje.scoring.columns import group_by
from harkje.scoring.figures import Figures, figures_of, warn_of_unpaired
from harkje.scoring.manifests import add_manifest
from harkje.scoring.markdown import as_markdown
from harkje.scoring.page.render import write_page
from harkje.scoring.presets import rewriter
from harkje.scoring.report import score_table
from harkje.scoring.score import score
from harkje.scoring.settings import ScoreSettings
from harkje.scoring.transcripts import Transcripts
from harkje.tables import read_keyed

PREFACE = """# Results

WER is in percent, pooled, and ignores language tags. "Mean" is the mean of the utterances' WERs. Under "With tags", a
word with the wrong tag is wrong too. The decoder's weights were tuned on the dev set.

"""
log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings, languages = stage.settings(ScoreSettings), stage.languages
    stage.use_packs()
    rewrite = rewriter(languages, settings.preset)

    def read(name: str) -> dict[str, str]:
        return {key: rewrite(text) for key, text in read_keyed(stage.input(name)).items()}

    terms = [rewrite(term.text) for path in sources(stage, settings.terms) for term in read_terms(path)]
    systems = ["decode", "rescore"] if stage.has("rescore/test.txt") else ["decode"]
    figures: dict[str, dict[str, Figures]] = {system: {} for system in systems}
    tables = []
    for split in ("dev", "test"):
        name = f"text/transcripts/{split}.txt"
        references = Transcripts(stage.input(name), read(name))
        if not references.texts:
            continue
        for manifest in stage.input(f"data/{split}.jsonl"), *sources(stage, settings.manifests):
            add_manifest(manifest, references)
        corpora = {"corpus": references.columns["corpus"]}

        outputs = [read(f"{system}/{split}.txt") for system in systems]
        for system, hypotheses in zip(systems, outputs, strict=True):
            warn_of_unpaired(references.texts, hypotheses)
            figures[system][split] = figures_of(score(references.texts, hypotheses, languages, corpora))
            tables.append(score_table(figures[system][split])._replace(title=f"{split}, after {system}"))

        # Not every corpus names its speakers and meetings.
        by = [one for one in settings.by if one in references.columns or one not in ("speaker", "meeting")]
        columns = corpora | group_by(by, references, languages)
        first_pass = outputs[0] if len(outputs) > 1 else None
        analysis = analyse(references.texts, outputs[-1], languages, columns, terms or None, against=first_pass)
        write_json(stage.output / f"{split}.json", analysis.figures)
        title = f"{split}, after {systems[-1]}"
        write_page(stage.output / f"{split}.html", title, analysis, references.places, settings.audio_minutes)

    write_json(stage.output / "scores.json", figures)
    write_text(stage.output / "RESULTS.md", PREFACE + as_markdown(tables))
    results = [f"{split} WER {one['wer']:.1f} (score/{split}.html)" for split, one in figures[systems[-1]].items()]
    log.info("%s", ", ".join(results) or "the dev and test sets are empty, so there are no scores")


def sources(stage: Stage, patterns: tuple[str, ...]) -> list[Path]:
    if missing := [pattern for pattern in patterns if not stage.find([pattern])]:
        raise HarkjeError(f"found no '{missing[0]}' below the corpus root; correct it in the recipe's `score` section")
    return [stage.source(path) for path in stage.find(patterns)]
