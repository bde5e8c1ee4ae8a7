"""Generated code-switched text: written sources hardly ever switch, and speakers often do."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

from harkje.errors import HarkjeError
from harkje.lm.blocks import Vocabulary
from harkje.lm.corpus import Corpus
from harkje.lm.languages import stretches
from harkje.lm.ngram import END
from harkje.lm.settings import SwitchingSettings
from harkje.tables import read_table
from harkje.tags import tag
from harkje.text.folding import fold

Translations = Mapping[str, Counter[str]]  # tagged words, each with how often it is translated by which
GOES_ON = 0.5  # the chance that a switch also takes the next word


def read_translations(
    paths: Iterable[Path], languages: Sequence[str], known: Container[str] | None = None
) -> Translations:
    """Tables with a column named after each language, and perhaps a `count`. With `known`, only those words."""
    if len(languages) < 2:
        raise HarkjeError("switching needs two languages; name both")
    translations: dict[str, Counter[str]] = defaultdict(Counter)
    for path in paths:
        for line, row in read_table(path, languages[:2], [*languages[2:], "count"]):
            count = row.pop("count") or "1"
            if not (count.isdecimal() and len(count) <= 12 and int(count)):
                raise HarkjeError(f"the count is '{count}'; write a whole number above 0, or nothing", path, line)
            words = (tag(fold(word), language) for language, word in row.items() if len(word.split()) == 1)
            for word, other in permutations([word for word in words if known is None or word in known], 2):
                translations[word][other] += int(count)
    return dict(translations)


def switched_sources(
    sources: Iterable[Corpus], translations: Translations, languages: Sequence[str], settings: SwitchingSettings
) -> dict[str, Corpus]:
    """A source named `switched-<language>` for each language that has a rate and text."""
    if strangers := settings.rates.keys() - set(languages):
        raise HarkjeError(f"lm.switching.rates: '{min(strangers)}' is not in `languages`; add it there")
    random = np.random.default_rng(0)
    text = Corpus.joined(
        [
            source.select(random.random(source.sentence_count) * len(source.tokens) < settings.words)
            for source in sources
        ]
    )
    return {
        f"switched-{language}": switched(own, translations, rate)
        for language, rate in settings.rates.items()
        if len((own := stretches(text, languages, language)).tokens)
    }


def switched(text: Corpus, translations: Translations, rate: float) -> Corpus:
    """The text with runs of words translated one by one. A run begins at a word with the chance `rate`."""
    if not 0 <= rate <= 1:
        raise HarkjeError(f"the switching rate is {rate}; choose one from 0 to 1")
    begins, goes_on, choice = np.random.default_rng(0).random((3, len(text.tokens)), np.float32)
    places = np.arange(len(text.tokens))
    last_begin = np.maximum.accumulate(np.where(begins < rate, places, -1))
    last_stop = np.maximum.accumulate(np.where(goes_on >= GOES_ON, places, 0))
    last_end = np.maximum.accumulate(np.where(text.tokens == END, places, -1))
    inside = (last_begin >= last_stop) & (last_begin > last_end)

    # The choices for word w divide the interval from w to w + 1 between them.
    vocabulary, targets, limits = Vocabulary(text.words), [], []
    for index, word in enumerate(text.words):
        total, counts = 0, translations.get(word) or Counter([word])
        for other, count in counts.items():
            total += count
            targets.append(vocabulary[other])
            limits.append(index + total / counts.total())
    translated = np.array(targets, np.int32)[np.searchsorted(limits, text.tokens + choice.astype(float), "right")]
    return Corpus(list(vocabulary), np.where(inside, translated, text.tokens))
