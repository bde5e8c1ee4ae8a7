"""Stage 3: the units, the lexicon and the training targets.

Inputs:  text/transcripts/{train,dev}.txt, text/sources/
Outputs: lexicon/units/, lexicon/lexicon.tsv, lexicon/targets/{train,dev}.txt
"""

import logging
from collections import Counter

from harkje.files import read_lines
from harkje.lexicon.inventory import letter_units
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.settings import LexiconSettings
from harkje.lexicon.writing import Writer
from harkje.recipe.stage import Stage
from harkje.tables import read_keyed, write_keyed
from harkje.tags import split_tag

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    settings = stage.settings(LexiconSettings)
    languages = stage.languages
    transcripts = {split: read_keyed(stage.input(f"text/transcripts/{split}.txt")) for split in ("train", "dev")}
    spoken = Counter(token for text in transcripts["train"].values() for token in text.split())

    units = letter_units({split_tag(token, languages): count for token, count in spoken.items()})
    units.save(stage.output / "units")
    Pronouncer(units).save(stage.output / "pronouncer")
    Writer().save(stage.output / "writing")

    for split, texts in transcripts.items():
        tokens = (token for text in texts.values() for token in text.split())
        known = {entry.word: " ".join(entry.units) for entry in Lexicon.spelled(tokens, units, languages).entries}
        targets = {
            name: " ".join(f"{known[token]} |" for token in text.split())
            for name, text in texts.items()
            if text.split() and all(token in known for token in text.split())
        }
        write_keyed(stage.output / "targets" / f"{split}.txt", targets)
        log.info("%s: targets for %d of %d utterances", split, len(targets), len(texts))

    written: Counter[str] = Counter()
    for path in sorted(stage.input("text/sources").glob("*.txt")):
        written.update(token for _, line in read_lines(path) for token in line.split())
    vocabulary = set(spoken) | {token for token, count in written.items() if count >= settings.min_count}
    lexicon = Lexicon.spelled(sorted(vocabulary), units, languages)
    lexicon.write(stage.output / "lexicon.tsv")
    log.info("%d words in %d %s", len(lexicon.words), len(units.symbols), units.kind)
