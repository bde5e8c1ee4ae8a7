"""Stage 10: word error rates of the dev and test sets, overall, by language and by corpus.

Reads   data/{dev,test}.jsonl, text/transcripts/{dev,test}.txt, decode/{dev,test}.txt, and rescore/ if it was made
Writes  score/scores.json, score/RESULTS.md
"""

import logging

from harkje.corpora.manifests import read_manifest
from harkje.files import write_json, write_text
from harkje.recipe.stage import Stage
from harkje.scoring import report
from harkje.scoring.score import score
from harkje.tables import read_keyed

PREFACE = """# Results

WER is in percent and ignores language tags; under "With tags", a word with the wrong tag is wrong too. The interval is
a bootstrap over utterances. The decoder's weights were tuned on the dev set.
"""
log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    systems = ["decode", "rescore"] if stage.has("rescore/test.txt") else ["decode"]
    figures: dict[str, dict] = {system: {} for system in systems}
    sections = [PREFACE]
    for split in ("dev", "test"):
        references = read_keyed(stage.input(f"text/transcripts/{split}.txt"))
        corpora = {utterance.id: utterance.corpus for utterance in read_manifest(stage.input(f"data/{split}.jsonl"))}
        if not references:
            log.info("the %s set is empty, so it has no scores", split)
            continue
        for system in systems:
            scores = score(references, read_keyed(stage.input(f"{system}/{split}.txt")), stage.languages, corpora)
            report.warn_of_unpaired(scores)
            figures[system][split] = report.as_dict(scores)
            sections.append(f"## {split}, after {system}\n\n{report.as_table(scores)}")
            log.info("%s", sections[-1].removeprefix("## "))
    write_json(stage.output / "scores.json", figures)
    write_text(stage.output / "RESULTS.md", "\n".join(sections))
