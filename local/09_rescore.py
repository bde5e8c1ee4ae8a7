"""Stage 9: choose from the n-best lists again, with stage 7's model or with `rescore.model`. With neither, do nothing.

Reads   decode/{dev,test}.nbest.jsonl, data/dev.jsonl, text/transcripts/dev.txt, lexicon/writing/, neural-lm/
Writes  rescore/{dev,test}.txt   an id and its tagged words, as they are written
        rescore/rescorer/        the language model, and the weights that were tuned on the dev set
"""

import logging
from pathlib import Path

import numpy as np

from harkje.corpora.manifests import read_manifest
from harkje.decoder.nbest import Hypothesis, read_nbest
from harkje.decoder.tuning import Ranking, importance
from harkje.lexicon.writing import Writer
from harkje.progress import progress
from harkje.recipe.stage import Stage
from harkje.rescoring.language_model import load_language_model
from harkje.rescoring.rescorer import Rescorer, features
from harkje.rescoring.settings import RescoreSettings
from harkje.scoring.errors import count_errors, scoring_words
from harkje.tables import read_keyed, write_keyed

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings = stage.settings(RescoreSettings)
    if not (settings.model or stage.has("neural-lm")):
        return
    if settings.model and Path(settings.model).is_dir():
        stage.source(Path(settings.model).resolve())
    model = load_language_model(settings.model or stage.input("neural-lm"))
    writer, languages = Writer.load(stage.input("lexicon/writing")), stage.languages

    def lists(split: str) -> dict[str, list[Hypothesis]]:
        whole = read_nbest(stage.input(f"decode/{split}.nbest.jsonl"))
        return {key: hypotheses[: settings.hypotheses] for key, hypotheses in whole.items()}

    def written(hypothesis: Hypothesis) -> str:
        return " ".join(word.tagged for word in writer.write(hypothesis.words))

    dev, texts = read_manifest(stage.input("data/dev.jsonl")), read_keyed(stage.input("text/transcripts/dev.txt"))
    references = [scoring_words(texts[utterance.id], languages) for utterance in dev]
    counts = importance([utterance.corpus for utterance in dev], list(map(len, references)))
    dev_lists, rankings = lists("dev"), []
    for utterance, reference, count in zip(progress(dev, "tuning"), references, counts, strict=True):
        hypotheses = dev_lists[utterance.id]
        errors = [count * count_errors(reference, scoring_words(written(h), languages)).errors for h in hypotheses]
        rankings.append(Ranking(np.array([h.score for h in hypotheses]), features(model, hypotheses), np.array(errors)))
    rescorer = Rescorer.fitted(model, rankings)
    rescorer.save(stage.output / "rescorer")
    log.info("weights: %s", rescorer.weights)

    for split in ("dev", "test"):
        best = {key: written(rescorer.best(hypotheses)) for key, hypotheses in progress(lists(split).items(), split)}
        write_keyed(stage.output / f"{split}.txt", best)
