"""Measuring taggers: on labelled CoNLL-U, and as appendix A of Bentum et al. (2022) does."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from harkje.errors import HarkjeError
from harkje.files import read_lines
from harkje.text.bayes import NaiveBayes
from harkje.text.material import Material
from harkje.text.sentences import Sentences
from harkje.text.tagger import Tagger

Labelled = list[tuple[str, str]]  # a sentence: each token with its language
CONLLU_COLUMNS = 10


class Row(NamedTuple):
    language: str
    precision: float
    recall: float
    f1: float
    items: int


class Scores(NamedTuple):
    accuracy: float
    rows: list[Row]


def score(truth: ArrayLike, guesses: ArrayLike, languages: Sequence[str]) -> Scores:
    """Only items whose true language is one of `languages` count."""
    true, guessed = np.array(truth, dtype=str), np.array(guesses, dtype=str)
    counted = np.isin(true, languages)
    true, guessed = true[counted], guessed[counted]
    rows = []
    for language in languages:
        wanted, given = int((true == language).sum()), int((guessed == language).sum())
        right = int((guessed[true == language] == language).sum())
        precision, recall = right / max(given, 1), right / max(wanted, 1)
        rows.append(Row(language, precision, recall, 2 * right / max(wanted + given, 1), wanted))
    return Scores(float((true == guessed).sum() / max(len(true), 1)), rows)


def evaluate(tagger: Tagger, sentences: Sequence[Labelled]) -> dict[str, Scores]:
    """Scores for the odd sentences (counting from one), the even ones and all: one half may tune a tagger."""
    text = Sentences.of([token for token, _ in sentence] for sentence in sentences)
    truth = np.array([language for sentence in sentences for _, language in sentence])
    guesses = np.array(tagger.languages)[tagger.label_written(text)]
    odd = np.repeat(np.arange(len(sentences)) % 2 == 0, text.lengths)
    parts = {"odd": odd, "even": ~odd, "all": np.ones_like(odd)}
    return {name: score(truth[part], guesses[part], tagger.languages) for name, part in parts.items()}


def read_conllu(path: Path) -> list[Labelled]:
    """A token's language is the `Lang=` of its last column, or "" if it has none."""
    sentences: list[Labelled] = [[]]
    for number, line in read_lines(path):
        if not line.strip():
            sentences.append([])
        elif not line.startswith("#"):
            cells = line.strip().split("\t")
            if len(cells) != CONLLU_COLUMNS:
                raise HarkjeError(
                    f"CoNLL-U has {CONLLU_COLUMNS} columns with tabs between; this line has {len(cells)}", path, number
                )
            if cells[0].isdigit():  # not a range or an empty node
                language = re.search(r"(?:^|\|)Lang=([^|]+)", cells[-1])
                sentences[-1].append((cells[1], language[1] if language else ""))
    return [sentence for sentence in sentences if sentence]


def appendix_tables(materials: Mapping[str, Material]) -> dict[str, Scores]:
    """Train the paper's classifier on two thirds of each language's sentences, and test it on the rest."""
    languages, training, tests, truth = list(materials), [], [], []
    for language, material in materials.items():
        sentences = [words for words in material.sentences if words]
        if len(sentences) < 3:
            raise HarkjeError(f"the tables need running text in '{language}'; give at least three sentences")
        random.Random(0).shuffle(sentences)
        third = len(sentences) // 3
        training.append(Material(sentences[third:]))
        tests += sentences[:third]
        truth += [language] * third
    model, text, names = NaiveBayes.train(training), Sentences.of(tests), np.array(languages)
    word_truth, by_word, own = np.repeat(truth, text.lengths), names[model.label_words(text)], ~model.is_shared(text)
    tables = {
        "sentence level": (np.array(truth), names[model.label_sentences(text)]),
        "word level": (word_truth, by_word),
        "word level, without words that occur in several languages": (word_truth[own], by_word[own]),
        "sentence and word level combined": (word_truth, names[model.label(text)]),
    }
    return {title: score(true, guessed, languages) for title, (true, guessed) in tables.items()}
