"""Stage 4: the n-gram language model, over the tagged words of the lexicon.

Reads   text/sources/, text/transcripts/dev.txt, lexicon/lexicon.tsv, lexicon/writing/,
        and the files of `lm.models` and `lm.switching`
Writes  lm/lm.arpa       the model, for other tools
        lm/binary/       the same model, for the decoder
        lm/report.json   its size, the weight of each source, and its perplexity on the dev text
"""

import logging
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import write_json
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.writing import Writer
from harkje.lm.arpa import read_arpa, write_arpa
from harkje.lm.bilingual import combine
from harkje.lm.corpus import Corpus
from harkje.lm.languages import retagged
from harkje.lm.ngram import NgramModel
from harkje.lm.perplexity import perplexity
from harkje.lm.prune import prune, without_unknown_ngrams
from harkje.lm.settings import LmSettings
from harkje.lm.switching import read_translations, switched_sources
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

    if settings.switching and (tables := files(stage, settings.switching.pairs, settings.switching.optional)):
        translations = read_translations(tables, languages, set(words))
        sources |= switched_sources(sources.values(), translations, languages, settings.switching)

    model, weights = combine(sources, ready_models(stage, settings, words), words, dev, languages, settings)
    model = without_unknown_ngrams(model)
    if settings.prune:
        model = prune(model, settings.prune)
    write_arpa(model, stage.output / "lm.arpa")
    model.save(stage.output / "binary")

    result = perplexity(model, dev)
    report = {"ngrams": model.counts, "weights": weights, "dev": result.summary()}
    write_json(stage.output / "report.json", report)
    for name, weight in weights.items():
        log.info("weight %.3f for %s", weight, name)
    log.info("%s n-grams; dev: %s", f"{sum(model.counts):,}", result)


def ready_models(stage: Stage, settings: LmSettings, words: list[str]) -> dict[str, NgramModel]:
    models = {}
    for source in settings.models:
        for path in files(stage, source.path, source.optional):
            if source.name in models:
                raise HarkjeError(f"lm.models: a second file for '{source.name}'; give each its own name", path)
            models[source.name] = retagged(read_arpa(path), stage.languages, source.language, source.tags)
            if not models[source.name].ids(words).any():
                raise HarkjeError("lm.models: no word of this model is in the lexicon; set `language` or `tags`", path)
    return models


def files(stage: Stage, patterns: tuple[str, ...], optional: bool) -> list[Path]:
    paths = stage.find(patterns)
    if not paths and not optional:
        raise HarkjeError(f"lm: nothing matches {', '.join(patterns)}; check the path and --corpus-root")
    return [stage.source(path) for path in paths]
