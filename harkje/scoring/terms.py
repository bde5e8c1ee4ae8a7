"""How well the terms of a list are recognised, counted per utterance as by de Vos and Verberne (section 4.6)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from harkje.scoring.alignment import Pair, Token, sides
from harkje.scoring.detection import Detection
from harkje.scoring.errors import scoring_words


class Found(NamedTuple):
    """How often each term occurs in one utterance."""

    said: Counter[str]
    heard: Counter[str]


class TermList:
    def __init__(self, terms: Iterable[str]) -> None:
        self._phrases = {tuple(scoring_words(term, ())) for term in terms} - {()}
        self._lengths = defaultdict(set)
        for phrase in self._phrases:
            self._lengths[phrase[0]].add(len(phrase))

    def places(self, tokens: Sequence[Token]) -> Iterator[range]:
        """Where the terms stand, from left to right. The longest wins, so a term inside another is not counted."""
        words, free = tuple(token.word for token in tokens), 0
        for start, word in enumerate(words):
            if start >= free and word in self._lengths:
                ends = (start + length for length in self._lengths[word] if start + length <= len(words))
                if end := max((end for end in ends if words[start:end] in self._phrases), default=0):
                    yield range(start, free := end)

    def find(self, pairs: Sequence[Pair]) -> Found:
        return Found(
            *(Counter(" ".join(side[at].word for at in place) for place in self.places(side)) for side in sides(pairs))
        )


def by_term(utterances: Iterable[Found]) -> dict[str, Detection]:
    """Each term that occurs, the one with the most errors first."""
    said: Counter[str] = Counter()
    heard, right = said.copy(), said.copy()
    for found in utterances:
        said.update(found.said)
        heard.update(found.heard)
        right.update(found.said & found.heard)
    ranked = sorted(said | heard, key=lambda term: (2 * right[term] - said[term] - heard[term], term))
    return {term: Detection(said[term], heard[term], right[term]) for term in ranked}


def all_terms(utterances: Iterable[Found]) -> Detection:
    return Detection(*map(sum, zip(*by_term(utterances).values(), strict=True)))
