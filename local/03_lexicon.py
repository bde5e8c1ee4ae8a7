"""Stage 3: the units, the lexicon, the training targets, and how recognised words are written.

Reads   text/transcripts/{train,dev}.txt, text/sources/, text/abbreviations.txt, and the files of the `lexicon` settings
Writes  lexicon/units/, lexicon/lexicon.tsv, lexicon/targets/{train,dev}.txt, lexicon/pronouncer/, lexicon/writing/,
        lexicon/report.json
"""

import logging
from collections import Counter
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.lexicon import build
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.settings import BaseLexiconSettings, LexiconSettings
from harkje.lexicon.sources import read_base, read_words
from harkje.lm.corpus import Corpus
from harkje.recipe.stage import Stage
from harkje.tables import read_keyed, write_keyed
from harkje.tags import tag
from harkje.text.folding import fold
from harkje.text.settings import WordListSettings

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings, languages = stage.settings(LexiconSettings), stage.languages
    stage.use_packs()
    base = Lexicon([])
    for source in settings.base:
        for path in files(stage, source):
            base.entries += read_base(path, source.language, languages, source.tags).entries
    g2p_cache = stage.cache()  # asked for before any text is, so that an edited text trains no G2P again

    transcripts = {split: read_keyed(stage.input(f"text/transcripts/{split}.txt")) for split in ("train", "dev")}
    spoken = Counter(" ".join(transcripts["train"].values()).split())
    pronouncer = build.make_pronouncer(settings, languages, spoken, base, g2p_cache)
    for split, texts in transcripts.items():
        targets = build.make_targets(texts, languages, pronouncer)
        write_keyed(stage.output / "targets" / f"{split}.txt", targets)
        log.info("%s: targets for %d of %d utterances", split, len(targets), len(texts))

    listed = [
        tag(fold(word), source.language)
        for source in settings.word_lists
        for path in files(stage, source)
        for word in read_words(path)
    ]
    material = build.Material(
        languages,
        text=Corpus.read(sorted(stage.input("text/sources").glob("*.txt"))),
        words=[*spoken, *base.words, *listed],
        abbreviations=set(read_words(stage.input("text/abbreviations.txt"))),
        variants=[(source.language, path) for source in settings.variants for path in files(stage, source)],
        dev=" ".join(transcripts["dev"].values()).split(),
    )
    build.write_folder(stage.output, settings, pronouncer, material)


def files(stage: Stage, source: BaseLexiconSettings | WordListSettings) -> list[Path]:
    if source.language and source.language not in stage.languages:
        raise HarkjeError(f"lexicon: '{source.language}' is not among the recipe's languages; add it there")
    paths = stage.find(source.path)
    if not paths:
        if not source.optional:
            raise HarkjeError(f"lexicon: nothing matches {', '.join(source.path)}; check the path and --corpus-root")
        log.info("nothing matches %s", ", ".join(source.path))
    return [stage.source(path) for path in paths]
