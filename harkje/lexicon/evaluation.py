"""How often G2P is wrong."""

import random
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import Levenshtein

from harkje.lexicon.alignment import Phones
from harkje.lexicon.g2p import G2P
from harkje.lexicon.phones import rare_folded

Pronunciations = Mapping[str, Sequence[Phones]]


def error_rates(lexicon: Pronunciations, found: Pronunciations) -> tuple[float, float]:
    """Word and phone error in percent, of each word's first answer against the nearest of its true pronunciations."""
    nearest = []
    for word, right in lexicon.items():
        answer = found[word][0] if found.get(word) else ()
        nearest.append(min((Levenshtein.distance(phones, answer), len(phones)) for phones in right))
    errors, lengths = zip(*nearest, strict=True)
    return 100 * sum(map(bool, errors)) / len(errors), 100 * sum(errors) / sum(lengths)


def folds(lexicon: Pronunciations, count: int) -> list[tuple[Pronunciations, list[str]]]:
    """For each fold, the lexicon to learn from and the words that it lacks."""
    words = random.Random(0).sample(sorted(lexicon), len(lexicon))
    return [
        ({word: lexicon[word] for place, word in enumerate(words) if place % count != fold}, words[fold::count])
        for fold in range(count)
    ]


def cross_validated(lexicon: Pronunciations, language: str, count: int) -> dict[str, list[Phones]]:
    """Each word as pronounced by a model that never saw it."""
    found: dict[str, list[Phones]] = {}
    for rest, words in folds(lexicon, count):
        found |= G2P.train(rare_folded(rest, language)).pronounce(words)
    return found
