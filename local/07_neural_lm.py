"""Stage 7: a transformer language model for stage 9, if `neural_lm.enabled` is set.

Reads   text/sources/, text/transcripts/dev.txt, lexicon/writing/, and the weight of each source in lm/report.json
Writes  neural-lm/transformer.{json,safetensors}
"""

import logging

from harkje.files import read_json
from harkje.lexicon.writing import Writer
from harkje.lm.corpus import Corpus
from harkje.recipe.stage import Stage
from harkje.rescoring.sampling import passes, shares
from harkje.rescoring.settings import NeuralLmSettings
from harkje.rescoring.training import train_model
from harkje.tables import read_keyed

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings = stage.settings(NeuralLmSettings)
    if not settings.enabled:
        return

    canonical = Writer.load(stage.input("lexicon/writing")).canonical
    paths = [path for path in sorted(stage.input("text/sources").glob("*.txt")) if path.stat().st_size]
    sources = {path.stem: Corpus.read([path]).renamed(canonical) for path in paths}
    dev = [list(map(canonical, text.split())) for text in read_keyed(stage.input("text/transcripts/dev.txt")).values()]

    sizes = {name: len(text.tokens) for name, text in sources.items()}
    times = passes(sizes, shares(sizes, read_json(stage.input("lm/report.json"))["weights"]), settings.epoch_words)
    for name, count in times.items():
        log.info("%.2f passes an epoch over %s", count, name)
    texts = [(sources[name], count) for name, count in times.items()]
    train_model(texts, dev, stage.languages, settings, stage.cache() / "checkpoint.safetensors").save(stage.output)
