"""Stage 1: spoken-form text in which each word has a language.

Reads   data/{train,dev,test}.jsonl, and the documents and word lists that the `text` settings name
Writes  text/transcripts/{train,dev,test}.txt   what is said in each utterance
        text/sources/<name>.txt                 language-model text, without the dev and test sentences
        text/tagger/                            the language tagger
        text/abbreviations.txt                  the words that are written in capitals, with their counts
"""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import count, product
from pathlib import Path

from harkje.corpora.manifests import read_manifest
from harkje.corpora.utterance import SPLITS, Utterance
from harkje.errors import HarkjeError
from harkje.files import write_text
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
    settings, languages = stage.settings(TextSettings), stage.languages
    for language, file in product(sorted(pack_languages()), packs.FILES):  # documents are read with all packs
        stage.note("pack", f"{language}/{file}")
    speech = {split: read_manifest(stage.input(f"data/{split}.jsonl")) for split in SPLITS}

    capitals = Capitals()
    passages: dict[str, Passage] = {}
    for path, language in matches(stage, settings.sources):
        name = free_name(f"{language or 'mixed'}-{path.stem}", passages)
        passages[name] = Passage.of(map(capitals.count, read_sentences(path)), language)
        if passages[name].has_tags(languages):
            raise HarkjeError("these words have language tags already; give the text as it was written", path)

    materials = {language: Material() for language in languages}
    for passage in passages.values():
        if passage.stated:
            materials[passage.stated].sentences += passage.sentences
    for path, language in matches(stage, settings.word_lists):
        materials[language].add_list(path)
    for utterance in speech["train"]:
        capitals.count(utterance.text)
        for span in utterance.spans:
            if language := span.language or only(languages):
                materials[language].sentences.append(normalise(span.text, language))
    if not any(materials.values()):
        raise HarkjeError(
            "no training transcript or text has a known language; give a corpus or a source its `language`"
        )
    tagger = Tagger.train({language: material for language, material in materials.items() if material}, settings.tagger)
    tagger.save(stage.output / "tagger")
    write_text(stage.output / "abbreviations.txt", "".join(f"{w}\t{n}\n" for w, n in capitals.abbreviations().items()))

    said = {utterance.id: transcript(utterance, tagger) for utterances in speech.values() for utterance in utterances}
    for split, utterances in speech.items():
        write_keyed(
            stage.output / f"transcripts/{split}.txt", {each.id: " ".join(said[each.id]) for each in utterances}
        )

    def words(utterance: Utterance) -> tuple[str, ...]:
        return tuple(untag(token, languages) for token in said[utterance.id])

    unseen = speech["dev"] + speech["test"]
    parts = [
        normalise(sentence, utterance.language) for utterance in unseen for sentence in sentences_of(utterance.text)
    ]
    held_out = HeldOut([*map(words, unseen), *parts])
    for corpus in dict.fromkeys(utterance.corpus for utterance in speech["train"]):
        utterances = [utterance for utterance in speech["train"] if utterance.corpus == corpus]
        lines = [" ".join(said[utterance.id]) for utterance in utterances]
        write_source(stage, f"train-{corpus}", lines, held_out.leaks(list(map(words, utterances))))
    for name, passage in passages.items():
        lines = passage.tagged(tagger)
        write_source(stage, name, lines, held_out.leaks(passage.sentences))


def matches(stage: Stage, sources: Sequence[SourceSettings]) -> Iterator[tuple[Path, str]]:
    """Each file or folder that the settings name, once, with its language."""
    seen: set[Path] = set()
    for source in sources:
        patterns = ", ".join(source.path)
        if source.language and source.language not in stage.languages:
            raise HarkjeError(
                f"text: the language '{source.language}' of {patterns} is not in `languages`; add it there"
            )
        if not (paths := stage.find(source.path)):
            if not source.optional:
                raise HarkjeError(
                    f"text: nothing below the corpus root matches {patterns}; mend it, or add `optional: true`"
                )
            log.info("no text at %s", patterns)
        yield from (
            (stage.source(path), source.language or only(stage.languages)) for path in paths if path not in seen
        )
        seen.update(paths)


def only(languages: Sequence[str]) -> str:
    """A recipe with one language need not state it for each corpus and source."""
    return languages[0] if len(languages) == 1 else ""


def free_name(wish: str, taken: dict[str, Passage]) -> str:
    stem = re.sub(r"[^\w-]+", "_", wish)
    return next(name for number in count(1) if (name := f"{stem}-{number}" if number > 1 else stem) not in taken)


def transcript(utterance: Utterance, tagger: Tagger) -> list[str]:
    return tag_transcript([(span.text, span.language) for span in utterance.spans], utterance.language, tagger)


def write_source(stage: Stage, name: str, lines: list[str], leaks: set[int]) -> None:
    kept = [line for place, line in enumerate(lines) if line and place not in leaks]
    words = sum(line.count(" ") + 1 for line in kept)
    log.info("%s: %d sentences, %d words; %d dev or test sentences removed", name, len(kept), words, len(leaks))
    if kept:
        write_text(stage.output / f"sources/{name}.txt", "\n".join(kept) + "\n")
