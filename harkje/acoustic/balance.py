"""How often each utterance is heard, so that a large language or corpus does not drown a small one."""

from collections import defaultdict
from collections.abc import Sequence

from harkje.acoustic.settings import FeatureSettings
from harkje.corpora.utterance import Utterance

MAX_GAIN = 10  # more copies of the same few sentences only teach those sentences


def copies_of(utterances: Sequence[Utterance], settings: FeatureSettings) -> dict[tuple[str, str], float]:
    """The mean number of copies for each language and corpus: first corpora within a language, then languages."""
    seconds: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for utterance in utterances:
        seconds[utterance.language][utterance.corpus] += utterance.duration
    gains = {language: _gains(corpora, settings.balance) for language, corpora in seconds.items()}
    totals = {code: sum(gains[code][name] * size for name, size in sizes.items()) for code, sizes in seconds.items()}
    return {
        (language, corpus): settings.copies * min(gain * language_gain, MAX_GAIN)
        for language, language_gain in _gains(totals, settings.balance).items()
        for corpus, gain in gains[language].items()
    }


def _gains(sizes: dict[str, float], balance: float) -> dict[str, float]:
    return {name: (max(sizes.values()) / size) ** balance for name, size in sizes.items()}
