"""Scoring a set of utterances: overall, and in groups."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.scoring.errors import Errors, Units, count_errors, token_words, word_reader
from harkje.scoring.interval import wer_interval
from harkje.tags import split_tag

Columns = Mapping[str, Mapping[str, str]]  # for each column, such as `speaker`, the value of each id
Tagged = list[tuple[str, str]]  # words or letters, each with its language

MAX_WORDS = 250_000  # in one utterance: a day and a night of speech
MAX_CHARACTERS = 3_000_000  # tags included
MIXED, UNKNOWN = "mixed", "unknown"
MOST = 0.8  # of the distinct words
_SUFFIX = re.compile(r".-([a-z]{2,3})$")


class Score(NamedTuple):
    ids: list[str]
    counts: Errors
    interval: tuple[float, float] | None
    mean: float | None  # of the utterances' own WERs
    others: dict[str, Errors]  # `tagged`, `characters` and `tagged_characters`, as far as they were counted


class Scores(NamedTuple):
    overall: Score
    by: dict[str, dict[str, Score]]  # for each column, the score of each value
    missing: list[str]  # ids with no hypothesis; their words count as deleted
    unexpected: list[str]  # ids with no reference; they are not scored


def score(
    references: Mapping[str, str],
    hypotheses: Mapping[str, str],
    languages: Collection[str],
    columns: Columns | None = None,
    characters: bool = False,
) -> Scores:
    """Score texts by id. `languages` are the tags; if the references have them, they make the column `language`."""
    refuse_endless(references, hypotheses)
    ids, heard = list(references), [hypotheses.get(key, "") for key in references]

    def counts(units: Callable[[str], Units]) -> list[Errors]:
        return list(map(count_errors, map(units, references.values()), map(units, heard)))

    words = word_reader(languages)
    measures = {"words": counts(words)}
    if characters:
        measures["characters"] = counts(lambda text: " ".join(words(text)))  # spaces count, as in jiwer
    if is_tagged(references.values(), languages):
        tagged = _tagged_word_reader(languages)
        columns = {"language": {key: _language(tagged(text)) for key, text in references.items()}, **(columns or {})}
        if is_tagged(hypotheses.values(), languages):
            measures["tagged"] = counts(tagged)
            if characters:
                measures["tagged_characters"] = counts(lambda text: _tagged_letters(tagged(text)))
    return Scores(
        overall=_pool(ids, measures),
        by={name: _pool_by(values, ids, measures) for name, values in (columns or {}).items()},
        missing=[key for key in references if key not in hypotheses],
        unexpected=[key for key in hypotheses if key not in references],
    )


def refuse_endless(*sides: Mapping[str, str]) -> None:
    for key, text in chain.from_iterable(side.items() for side in sides):
        if len(text) > MAX_CHARACTERS or (len(text) > MAX_WORDS and len(text.split()) > MAX_WORDS):
            problem = f"'{key}' has over {MAX_WORDS:,} words or {MAX_CHARACTERS:,} characters"
            raise HarkjeError(f"{problem}; divide it over several utterances")


def evident_tags(texts: Iterable[str]) -> set[str]:
    """The tags of a text in which most words have one, whatever the languages. `make-up` alone is no evidence."""
    tokens = _tokens_if_hyphenated(texts)
    suffixes = Counter(match[1] for token in tokens if (match := _SUFFIX.search(token)))
    return set(suffixes) if suffixes.total() >= max(3, MOST * len(tokens)) else set()


def is_tagged(texts: Iterable[str], languages: Collection[str]) -> bool:
    tokens = _tokens_if_hyphenated(texts)
    return 2 * sum(bool(split_tag(token.lower(), languages)[1]) for token in tokens) > len(tokens)


def _tokens_if_hyphenated(texts: Iterable[str]) -> set[str]:
    """Counting hyphens settles it for untagged text, many times sooner than splitting it."""
    text = "\n".join(texts)
    return set(text.split()) if 4 * text.count("-") > text.count(" ") else set()


def _tagged_word_reader(languages: Collection[str]) -> Callable[[str], Tagged]:
    @cache
    def read(token: str) -> Tagged:
        words, language = token_words(token, languages)
        return [(word, language) for word in words]

    return lambda text: [word for words in map(read, text.split()) for word in words]


def _tagged_letters(words: Tagged) -> Tagged:
    """The spaces between words have no language."""
    return [(letter, "" if letter == " " else language) for word, language in words for letter in f" {word}"][1:]


def _language(words: Tagged) -> str:
    languages = {language for _, language in words if language}
    return MIXED if len(languages) > 1 else min(languages, default=UNKNOWN)


def _pool(ids: list[str], measures: Mapping[str, list[Errors]]) -> Score:
    totals = {name: Errors(*map(sum, zip(*counts, strict=True))) for name, counts in measures.items()}
    words = [counts.words for counts in measures["words"]]
    errors = [replaced + deleted + inserted for _, replaced, deleted, inserted in measures["words"]]
    rates = [wrong / said for wrong, said in zip(errors, words, strict=True) if said]
    mean = 100 * sum(rates) / len(rates) if rates else None
    return Score(ids, totals.pop("words"), wer_interval(errors, words), mean, totals)


def _pool_by(values: Mapping[str, str], ids: list[str], measures: Mapping[str, list[Errors]]) -> dict[str, Score]:
    members = defaultdict(list)
    for row, key in enumerate(ids):
        members[values.get(key) or UNKNOWN].append(row)
    return {
        value: _pool(
            [ids[row] for row in members[value]],
            {name: [counts[row] for row in members[value]] for name, counts in measures.items()},
        )
        for value in sorted(members, key=_order)
    }


def _order(value: str) -> tuple[bool, bool, str]:
    """`under 110` before `110 to 150`, and `speaker 9` before `speaker 10`."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)
    return value in (MIXED, UNKNOWN), not value.startswith("under "), padded
