"""Stage 0: read the speech corpora, check them, and pool them.

In:   the corpora that `data.corpora` names, below the corpus root; and what rounds of `harvest` have added
Out:  data/{train,dev,test}.jsonl   lhotse cuts
      data/problems.txt             what was mended or left out, each with its place
"""

import glob
import logging
from pathlib import Path

from harkje.corpora.layouts import LAYOUTS
from harkje.corpora.loading import load_corpus
from harkje.corpora.manifests import write_manifest
from harkje.corpora.pooling import corpus_folders, looked_for, pool, refuse_errors
from harkje.corpora.report import summary
from harkje.corpora.settings import CorpusSettings, DataSettings
from harkje.errors import HarkjeError
from harkje.files import write_text
from harkje.recipe.stage import Stage
from harkje.recipe.stages import HARVESTED

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    wanted = stage.settings(DataSettings).corpora
    found = [(settings, folders) for settings in wanted if (folders := locate(stage, settings))]
    if not found:
        sought = "".join(f"\n  {looked_for(settings)}" for settings in wanted)
        raise HarkjeError(f"found no corpus; check --corpus-root and the setting data.corpora. Looked for:{sought}")
    scratch = stage.cache()
    if stage.has(f"{HARVESTED}/train.jsonl"):
        harvest = CorpusSettings(name=HARVESTED.name, format="lhotse", path=(str(HARVESTED),), splits=("train",))
        found.append((harvest, [stage.input(str(HARVESTED))]))

    corpora = []
    for settings, folders in found:
        corpus = load_corpus(settings, folders, stage.languages, scratch)
        refuse_errors(corpus, "to go on without these, set `skip_unusable: true` for this corpus")
        for path in (*corpus.files, *corpus.audio):
            stage.source(path)
        log.info("%s", summary(corpus))
        corpora.append(corpus)

    audio = {path: info for corpus in corpora for path, info in corpus.audio.items()}
    for split, utterances in pool(corpora).items():
        write_manifest(stage.output / f"{split}.jsonl", utterances, audio)

    problems = [problem for corpus in corpora for problem in (*corpus.errors, *corpus.warnings)]
    write_text(stage.output / "problems.txt", "".join(f"{problem}\n" for problem in problems))
    if problems:
        log.warning("%d problems are listed in data/problems.txt; the first is %s", len(problems), problems[0])


def locate(stage: Stage, settings: CorpusSettings) -> list[Path]:
    if foreign := {settings.language, *settings.only_languages} - {"", *stage.languages}:
        raise HarkjeError(f"corpus '{settings.name}' is in '{min(foreign)}'; add that to the recipe's `languages`")
    layout = LAYOUTS[settings.format]
    matches = stage.find(settings.path)
    folders = corpus_folders(settings, matches)
    # Noting the folders' contents makes the stage run again when a file is added.
    stage.find(f"{glob.escape(str(match))}/{'*' if layout.is_flat else '**/*'}" for match in matches)
    if settings.format == "synthetic":  # before the cache is named, so that new sentences get new audio
        for sentences in (path for folder in folders for path in layout.find(folder)):
            stage.source(sentences)
    if not folders and not settings.optional:
        raise HarkjeError(f"found no corpus {looked_for(settings)}; check --corpus-root and the corpus's path")
    if not folders:
        log.info("skipped, as it is not there: %s", looked_for(settings))
    return folders
