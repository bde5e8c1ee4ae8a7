"""The search against trying every alignment and every reading of it, written without any of the decoder's code."""

import math
from collections import Counter
from functools import cache
from itertools import groupby, pairwise, product

import numpy as np
import pytest

from harkje.decoder.decoder import Decoder
from harkje.decoder.settings import DecodeSettings, Weights
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.units import Units

INVENTORIES = {
    "letters": Units(("<blk>", "|", "a", "b"), 0, 1, "letters"),
    "blank last": Units(("a", "|", "b", "<blk>"), 3, 1, "letters"),
    "pieces": Units(("▁a", "<blk>", "▁b", "a"), 1, None, "pieces"),
}
WORDS = ["one-x", "two-x", "three-x", "one-y", "four-y", "five-y"]
FRAMES = 6


def random_lexicon(random, units):
    first, later = (["▁a", "▁b"], ["a"]) if units.kind == "pieces" else (["a", "b"], ["a", "b"])
    words = [*WORDS, *random.choice(WORDS, 2)]  # some have two pronunciations, and many share theirs
    spellings = ([random.choice(first), *random.choice(later, random.integers(3))] for _ in words)
    return Lexicon([Entry(str(word), tuple(map(str, said)), "") for word, said in zip(words, spellings, strict=True)])


def spelling_log_prob(spelling, examples, size):
    padded = [("", "", *example, "") for example in examples]

    def chance(context, unit):
        shorter = chance(context[1:], unit) if context else 1 / size
        seen = Counter(w[i] for w in padded for i in range(2, len(w)) if w[i - len(context) : i] == context)
        return (seen[unit] + len(seen) * shorter) / (seen.total() + len(seen)) if seen else shorter

    word = ("", "", *spelling, "")
    return sum(math.log(chance(word[i - 2 : i], word[i])) for i in range(2, len(word)))


def split_words(symbols, units):
    if units.kind == "pieces":
        starts = [place for place, symbol in enumerate(symbols) if symbol.startswith("▁")]
        whole = not symbols or starts[:1] == [0]
        return tuple(tuple(symbols[start:end]) for start, end in pairwise([*starts, len(symbols)])) if whole else None
    return tuple(tuple(word) for is_gap, word in groupby(symbols, "|".__eq__) if not is_gap)


def exhaustive(log_probs, units, lexicon, lm, settings):
    """The best score of each sequence of untagged words."""
    weights, acoustics, scores = settings.weights, {}, {}
    for path in product(range(len(units.symbols)), repeat=len(log_probs)):
        spellings = split_words([units.symbols[unit] for unit, _ in groupby(path) if unit != units.blank], units)
        score = sum(frame[unit] for frame, unit in zip(log_probs, path, strict=True))
        score += weights.sound * sum(unit != units.blank for unit in path)
        acoustics[spellings] = max(score, acoustics.get(spellings, -math.inf))
    acoustics.pop(None, None)

    @cache
    def readings(spelling):
        found = [(entry.word, 0.0) for entry in lexicon.entries if entry.units == spelling]
        for language in "xy" if settings.open_vocabulary else "":
            examples = [entry.units for entry in lexicon.entries if entry.word.endswith(language)]
            price = weights.unknown + weights.spelling * spelling_log_prob(spelling, examples, len(units.symbols))
            price -= weights.lm * math.log(10) * float(lm.tables.log_prob[1])  # the spelling stands in for p(<unk>)
            found.append((f"{''.join(spelling).lstrip('▁')}-{language}", price))
        return found

    for spellings, acoustic in acoustics.items():
        for reading in product(*map(readings, spellings)):
            tokens = [token for token, _ in reading]
            score = acoustic + sum(price for _, price in reading) + weights.word * len(tokens)
            score += weights.lm * math.log(10) * sum(lm.log_probs(tokens))
            score += weights.switch * sum(one[-1] != other[-1] for one, other in pairwise(tokens))
            words = tuple(token[:-2] for token in tokens)
            scores[words] = max(score, scores.get(words, -math.inf))
    return scores


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("open_vocabulary", [False, True])
@pytest.mark.parametrize("inventory", INVENTORIES)
def test_the_best_path_is_that_of_exhaustive_search(inventory, open_vocabulary, seed, train_lm):
    random, units = np.random.default_rng(seed), INVENTORIES[inventory]
    lexicon = random_lexicon(random, units)
    lm = train_lm("\n".join([*WORDS, *(" ".join(random.choice(WORDS, 4)) for _ in range(8))]), 1 + seed % 3)
    weights = Weights(
        **dict(zip(Weights.model_fields, random.uniform([0, 0, -2, -2, 0, -1], [1, 3, 0, 1, 1, 1]), strict=True))
    )
    wide = DecodeSettings(open_vocabulary=open_vocabulary, beam=200, unit_beam=200, max_tokens=5000, weights=weights)
    logits = random.normal(0, 3, (FRAMES - (inventory == "pieces") * 2, 4))
    log_probs = (logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)).astype(np.float32)

    expected = exhaustive(log_probs.tolist(), units, lexicon, lm, wide)
    decoder = Decoder(units, lexicon, lm, ("x", "y"), wide)
    found = decoder.nbest(log_probs, 0.02, count=5)

    assert found[0].score == pytest.approx(max(expected.values()), abs=1e-3)
    assert found[0].score == pytest.approx(expected[tuple(word.text for word in found[0].words)], abs=1e-3)
    for rival in found[1:]:
        assert rival.score <= expected[tuple(word.text for word in rival.words)] + 1e-3
    for words in list(expected)[:: len(expected) // 8 + 1]:
        if inventory != "pieces" or not any(word.startswith("b") for word in words):  # `b` is no piece of its own
            assert decoder.align(log_probs, words, 0.02).score == pytest.approx(expected[words], abs=1e-3)
