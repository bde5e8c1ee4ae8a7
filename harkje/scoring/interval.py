"""How far an error rate could be off, for want of more test utterances.

This is the double-or-nothing bootstrap: in each resample, a coin decides whether an utterance counts twice or not at
all. Its weights have the mean and variance of drawing with replacement, and a resample is one integer of random bits.
"""

from collections import Counter
from collections.abc import Sequence
from random import Random

RESAMPLES = 1000
MIN_UTTERANCES = 10  # fewer tell too little about their own spread


def wer_interval(errors: Sequence[int], words: Sequence[int]) -> tuple[float, float] | None:
    """The 95% percentile interval, from each utterance's counts. It is the same in every run, whatever their order."""
    if len(words) < MIN_UTTERANCES or not any(words):
        return None
    kinds = sorted(Counter(zip(errors, words, strict=True)).items())
    wrong, said = (_bit_planes([(counts[side], times) for counts, times in kinds]) for side in (0, 1))
    coins = Random(0).getrandbits
    resamples = (coins(len(words)) for _ in range(RESAMPLES))
    rates = sorted(100 * _sum(wrong, chosen) / total for chosen in resamples if (total := _sum(said, chosen)))
    tail = len(rates) // 40
    return rates[tail], rates[-1 - tail]


def _bit_planes(runs: Sequence[tuple[int, int]]) -> list[int]:
    """For each binary digit of these values, the highest first, an integer with that digit of every utterance."""
    places = reversed(range(max(runs)[0].bit_length()))
    return [int("".join(str(value >> place & 1) * times for value, times in runs), 2) for place in places]


def _sum(planes: Sequence[int], chosen: int) -> int:
    """The sum of the values whose bit is set in `chosen`."""
    total = 0
    for plane in planes:
        total = 2 * total + (plane & chosen).bit_count()
    return total
