"""Stage 4: the n-gram language model, over the tagged words of the lexicon.

Reads   text/sources/, text/transcripts/dev.txt, lexicon/lexicon.tsv, lexicon/writing/, and the files of `lm.switching`
Writes  lm/lm.arpa       the model, for other tools
        lm/binary/       the same model, for the decoder
        lm/report.json   its size, the weight of each source, and its perplexity on the dev text
"""

import logging

from harkje.files import write_json
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.writing import Writer
from harkje.lm.arpa import write_arpa
from harkje.lm.bilingual import combine
from harkje.lm.corpus import Corpus
from harkje.lm.perplexity import perplexity
from harkje.lm.settings import LmSettings
from harkje.recipe.stage import Stage
from harkje.tables import read_keyed

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings, languages = stage.settings(LmSettings), stage.languages
    words = list(Lexicon.read(stage.input("lexicon/lexicon.tsv")).words)
    canonical = Writer.load(stage.input("lexicon/writing")).canonical
    paths = [path for path in sorted(stage.input("text/sources").glob("*.txt")) if path.stat().st_size]
    sources = {path.stem: Corpus.read([path]).renamed(canonical) for path in paths}
    dev = Corpus.of(map(str.split, read_keyed(stage.input("text/transcripts/dev.txt")).values())).renamed(canonical)

    model, weights = combine(sources, words, dev, languages, settings)
    write_arpa(model, stage.output / "lm.arpa")
    model.save(stage.output / "binary")

    result = perplexity(model, dev)
    report = {"ngrams": model.counts, "weights": weights, "dev": result.summary()}
    write_json(stage.output / "report.json", report)
    for name, weight in weights.items():
        log.info("weight %.3f for %s", weight, name)
    log.info("%s n-grams; dev: %s", f"{sum(model.counts):,}", result)
