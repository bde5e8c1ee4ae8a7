"""Scoring a set of utterances: overall, by language and by corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.scoring.bootstrap import wer_interval
from harkje.scoring.errors import Errors, count_id_errors, token_words

MAX_WORDS = 500_000  # in one utterance: some fifty hours of speech
MIXED, UNTAGGED = "mixed", "untagged"
_SUFFIX = re.compile(r".-([a-z]{2,3})$")


@dataclass(frozen=True)
class Score:
    utterances: int
    counts: Errors
    interval: tuple[float, float] | None
    tagged: Errors | None  # where a word with the wrong tag is wrong; None unless both sides have tags


@dataclass(frozen=True)
class Scores:
    overall: Score
    languages: dict[str, Score]  # by the tags in the reference: one language, `mixed` or `untagged`
    corpora: dict[str, Score]
    missing: list[str]  # ids with no hypothesis; their words count as deleted
    unexpected: list[str]  # ids with no reference; they are not scored


class _Scored(NamedTuple):
    counts: Errors
    tagged: Errors | None
    language: str
    corpus: str


def score(
    references: Mapping[str, str],
    hypotheses: Mapping[str, str],
    languages: Collection[str],
    corpora: Mapping[str, str] | None = None,
) -> Scores:
    """Score texts by utterance id. `languages` are the tags, and `corpora` names each utterance's corpus."""
    said, heard = _tokens(references.values()), _tokens(hypotheses.values())
    vocabulary = _Vocabulary(said | heard, languages)
    has_tags = all(vocabulary.languages(tokens) for tokens in (said, heard))
    scored = []
    for key, text in references.items():
        reference, hypothesis = text.split(), hypotheses.get(key, "").split()
        if max(len(reference), len(hypothesis)) > MAX_WORDS:
            raise HarkjeError(f"the utterance '{key}' has over {MAX_WORDS:,} words; divide it over several lines")
        spoken = vocabulary.languages(reference)
        scored.append(
            _Scored(
                _count(reference, hypothesis, vocabulary.plain),
                _count(reference, hypothesis, vocabulary.tagged) if has_tags else None,
                MIXED if len(spoken) > 1 else min(spoken, default=UNTAGGED),
                (corpora or {}).get(key, ""),
            )
        )
    return Scores(
        overall=_pool(scored),
        languages=_pool_by(scored, "language") if vocabulary.languages(said) else {},
        corpora=_pool_by(scored, "corpus") if corpora else {},
        missing=[key for key in references if key not in hypotheses],
        unexpected=[key for key in hypotheses if key not in references],
    )


def evident_tags(texts: Iterable[str]) -> set[str]:
    """The tags of a text in which nearly every word has one, whatever the languages. `make-up` alone is no evidence."""
    tokens = _tokens(texts)
    suffixes = Counter(match[1] for token in tokens if (match := _SUFFIX.search(token)))
    return set(suffixes) if suffixes.total() >= max(3, 0.8 * len(tokens)) else set()


def _tokens(texts: Iterable[str]) -> set[str]:
    return set(chain.from_iterable(map(str.split, texts)))


class _Vocabulary:
    """Each distinct token, normalised once: the numbers of its words without and with their tag."""

    def __init__(self, tokens: Iterable[str], languages: Collection[str]) -> None:
        self.plain: dict[str, list[int]] = {}
        self.tagged: dict[str, list[int]] = {}
        self._language: dict[str, str] = {}
        ids: dict[tuple[str, str], int] = {}
        for token in tokens:
            words, language = token_words(token, languages)
            self.plain[token] = [ids.setdefault((word, ""), len(ids)) for word in words]
            self.tagged[token] = [ids.setdefault((word, language), len(ids)) for word in words]
            self._language[token] = language

    def languages(self, tokens: Iterable[str]) -> set[str]:
        return set(map(self._language.__getitem__, tokens)) - {""}


def _count(reference: list[str], hypothesis: list[str], ids: dict[str, list[int]]) -> Errors:
    return count_id_errors(
        [number for token in reference for number in ids[token]],
        [number for token in hypothesis for number in ids[token]],
    )


def _pool(scored: Sequence[_Scored]) -> Score:
    counts = [one.counts for one in scored]
    tagged = [one.tagged for one in scored if one.tagged]
    return Score(len(scored), sum(counts, Errors()), wer_interval(counts), sum(tagged, Errors()) if tagged else None)


def _pool_by(scored: Sequence[_Scored], field: str) -> dict[str, Score]:
    groups = defaultdict(list)
    for one in scored:
        groups[getattr(one, field)].append(one)
    return {name: _pool(groups[name]) for name in sorted(groups, key=lambda name: (name in (MIXED, UNTAGGED), name))}
