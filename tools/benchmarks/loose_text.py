"""A stand-in for minutes: a transcript in which some words are dropped, changed or moved."""

import random
from collections.abc import Sequence

FURTHEST_MOVE = 8  # words


def edited(sentences: Sequence[str], share: float = 0.2, seed: int = 0) -> list[str]:
    """Each word is edited with this chance, a third of it for each kind. A new word comes from the same text."""
    chance, stock, results = random.Random(seed), " ".join(sentences).split(), []
    for sentence in sentences:
        placed = []
        for place, word in enumerate(sentence.split()):
            kind = chance.choice(("drop", "change", "move")) if chance.random() < share else "keep"
            if kind == "change":
                word = next(other for other in iter(lambda: chance.choice(stock), None) if other != word)
            if kind == "move":
                place += chance.choice((-1, 1)) * (chance.randint(1, FURTHEST_MOVE) + 0.5)
            if kind != "drop":
                placed.append((place, word))
        results.append(" ".join(word for _, word in sorted(placed)))
    return results
