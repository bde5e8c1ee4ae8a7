"""Stage 1: spoken-form text in which each word has a language.

Reads   data/{train,dev,test}.jsonl, and the documents and word lists that the `text` settings name
Writes  text/transcripts/{train,dev,test}.txt   what is said in each utterance
        text/sources/<name>.txt                 language-model text, without the dev and test sentences
        text/tagger/                            the language tagger
        text/abbreviations.txt                  the words that are written in capitals, with their counts
        text/readable/                          what restores capitals and punctuation in transcripts
"""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, product
from pathlib import Path

from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import SPLITS, Utterance
from harkje.errors import HarkjeError
from harkje.files import write_text
from harkje.readable.training import train_restorer
from harkje.recipe.stage import Stage
from harkje.share import pack_languages
from harkje.tables import write_keyed
from harkje.tags import untag
from harkje.text import packs
from harkje.text.capitals import Capitals
from harkje.text.documents import read_sentences
from harkje.text.leaks import HeldOut
from harkje.text.material import Material
from harkje.text.normalise import normalise
from harkje.text.passage import Passage
from harkje.text.segment import sentences_of
from harkje.text.settings import SourceSettings, TextSettings
from harkje.text.tagger import Tagger
from harkje.text.transcripts import tag_transcript

log = logging.getLogger("harkje")


def run(stage: Stage) -> None:
    # Documents are read with all packs, and a language that has none may get one.
    for language, file in product(sorted({*pack_languages(), *stage.languages}), packs.FILES):
        stage.note("pack", f"{language}/{file}")
    languages = stage.languages
    speech = {split: read_manifest(stage.input(f"data/{split}.jsonl")) for split in SPLITS}

    capitals = Capitals()
    passages = read_sources(stage, capitals)
    for utterance in speech["train"]:
        capitals.count(utterance.text)
    write_text(stage.output / "abbreviations.txt", "".join(f"{w}\t{n}\n" for w, n in capitals.abbreviations().items()))

    tagger = train_tagger(stage, passages.values(), speech["train"])
    tagger.save(stage.output / "tagger")

    said: dict[str, str] = {}
    for split, utterances in speech.items():
        transcripts = {utterance.id: transcript(utterance, tagger) for utterance in utterances}
        write_keyed(stage.output / f"transcripts/{split}.txt", transcripts)
        said |= transcripts

    def words(utterance: Utterance) -> tuple[str, ...]:
        return tuple(untag(token, languages) for token in said[utterance.id].split())

    unseen = speech["dev"] + speech["test"]
    parts = (normalise(sentence, each.language) for each in unseen for sentence in sentences_of(each.text))
    held_out = HeldOut([*map(words, unseen), *parts])
    written: list[str] = []
    for corpus in dict.fromkeys(utterance.corpus for utterance in speech["train"]):
        utterances = [utterance for utterance in speech["train"] if utterance.corpus == corpus]
        leaks = held_out.leaks(list(map(words, utterances)))
        write_source(stage, f"train-{corpus}", [said[utterance.id] for utterance in utterances], leaks)
        written += without(leaks, [utterance.text for utterance in utterances])
    for name, passage in passages.items():
        lines = passage.tagged(tagger)
        leaks = held_out.leaks(passage.sentences)
        write_source(stage, name, lines, leaks)
        written += without(leaks, passage.written)
    train_restorer(written, languages).save(stage.output / "readable")


def read_sources(stage: Stage, capitals: Capitals) -> dict[str, Passage]:
    passages: dict[str, Passage] = {}
    for path, language in matches(stage, stage.settings(TextSettings).sources):
        passage = Passage.of(map(capitals.count, read_sentences(path)), language)
        if passage.has_tags(stage.languages):
            raise HarkjeError("these words have language tags already; give the text as it was written", path)
        stem = re.sub(r"[^\w-]+", "_", f"{language or 'mixed'}-{path.stem}")
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        passages[next(name for name in names if name not in passages)] = passage
    return passages


def train_tagger(stage: Stage, passages: Iterable[Passage], utterances: list[Utterance]) -> Tagger:
    """Learn from all text whose language is stated."""
    settings = stage.settings(TextSettings)
    materials = {language: Material() for language in stage.languages}
    for passage in passages:
        if passage.stated:
            materials[passage.stated].sentences += passage.sentences
    for path, language in matches(stage, settings.word_lists):
        materials[language].add_list(path)
    for span in chain.from_iterable(utterance.spans for utterance in utterances):
        if language := span.language or only(stage.languages):
            materials[language].sentences.append(normalise(span.text, language))
    if not any(materials.values()):
        raise HarkjeError("no training transcript or text has a known language; give a corpus its `language`")
    return Tagger.train({language: material for language, material in materials.items() if material}, settings.tagger)


def matches(stage: Stage, sources: Sequence[SourceSettings]) -> Iterator[tuple[Path, str]]:
    """Each file or folder that the settings name, once, with its language."""
    seen: set[Path] = set()
    for source in sources:
        where = f"text: {', '.join(source.path)}"
        language, paths = source.language or only(stage.languages), stage.find(source.path)
        if language and language not in stage.languages:
            raise HarkjeError(f"{where}: '{language}' is not in `languages`; add it there")
        if not paths and not source.optional:
            raise HarkjeError(f"{where}: nothing below the corpus root matches; mend it, or add `optional: true`")
        if not paths:
            log.info("%s: nothing matches; skipped", where)
        yield from ((stage.source(path), language) for path in paths if path not in seen)
        seen.update(paths)


def only(languages: Sequence[str]) -> str:
    """A recipe with one language need not state it for each corpus and source."""
    return languages[0] if len(languages) == 1 else ""


def transcript(utterance: Utterance, tagger: Tagger) -> str:
    spans = [(span.text, span.language) for span in utterance.spans]
    return " ".join(tag_transcript(spans, utterance.language, tagger))


def without(leaks: set[int], lines: list[str]) -> list[str]:
    return [line for place, line in enumerate(lines) if line and place not in leaks]


def write_source(stage: Stage, name: str, lines: list[str], leaks: set[int]) -> None:
    kept = without(leaks, lines)
    words = sum(line.count(" ") + 1 for line in kept)
    log.info("%s: %d sentences, %d words; %d dev or test sentences removed", name, len(kept), words, len(leaks))
    if kept:
        write_text(stage.output / f"sources/{name}.txt", "\n".join(kept) + "\n")
