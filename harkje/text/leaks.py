"""Keeping dev and test sentences out of language-model text."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from harkje.text.sentences import Sentences

SHORTEST_LEAK = 3  # words; anybody may say "ja" or "dank u"
STOCK_PHRASE_WORDS = 5  # a sentence this short that a text has this often is the text's own
STOCK_PHRASE_COUNT = 3
QUOTE_WORDS = 8  # a sentence this long is a leak even inside a longer one


class HeldOut:
    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._sentences = {tuple(words) for words in sentences if len(words) >= SHORTEST_LEAK}
        self._by_opening: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for words in self._sentences:
            if len(words) >= QUOTE_WORDS:
                self._by_opening.setdefault(words[:QUOTE_WORDS], []).append(words)

    def leaks(self, sentences: Sequence[tuple[str, ...]]) -> set[int]:
        """The places of the sentences that give a held-out one away."""
        equal = [place for place, words in enumerate(sentences) if words in self._sentences]
        counts = Counter(sentences[place] for place in equal)
        stock = {words for words, n in counts.items() if len(words) <= STOCK_PHRASE_WORDS and n >= STOCK_PHRASE_COUNT}
        found = {place for place in equal if sentences[place] not in stock}
        text = Sentences.of(sentences)
        openings = _run_hashes(Sentences.of(self._by_opening))[::QUOTE_WORDS]
        starts = np.flatnonzero(np.isin(_run_hashes(text) % (1 << 24), openings % (1 << 24), kind="table"))
        places = np.searchsorted(text.bounds, starts, side="right") - 1
        for place, start in zip(places.tolist(), (starts - text.bounds[places]).tolist(), strict=True):
            words = sentences[place]
            if any(
                words[start : start + len(held)] == held
                for held in self._by_opening.get(words[start : start + QUOTE_WORDS], ())
            ):
                found.add(place)
        return found


def _run_hashes(text: Sentences) -> np.ndarray:
    """For each token, a hash of the words from there on, in any order. It only picks the places worth a look."""
    hashes = np.fromiter(map(hash, text.words), np.int64, len(text.words))[text.tokens]
    running = np.concatenate([[0], np.cumsum(hashes)])
    return running[QUOTE_WORDS:] - running[:-QUOTE_WORDS]
