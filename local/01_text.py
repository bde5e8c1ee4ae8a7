"""Stage 1: spoken-form text in which each word has a language.

Reads   data/{train,dev,test}.jsonl, and the documents of the `text` settings
Writes  text/transcripts/{train,dev,test}.txt, text/sources/<name>.txt, text/tagger/, text/abbreviations.txt
"""

import re
from collections import Counter

from harkje.corpora.manifests import read_manifest
from harkje.errors import HarkjeError
from harkje.files import read_lines, write_text
from harkje.recipe.stage import Stage
from harkje.tags import tag
from harkje.text.material import Material
from harkje.text.normalise import normalise
from harkje.text.settings import TextSettings
from harkje.text.tagger import Tagger


def run(stage: Stage) -> None:
    settings, languages = stage.settings(TextSettings), stage.languages
    splits = {split: read_manifest(stage.input(f"data/{split}.jsonl")) for split in ("train", "dev", "test")}
    held_out = {
        tuple(word for span in utterance.spans for word in normalise(span.text, span.language))
        for utterance in splits["dev"] + splits["test"]
    }
    materials = {language: Material() for language in languages}
    sources, capitals = {}, Counter[str]()
    for source in settings.sources:
        matches = stage.find(source.path)
        if not matches and not source.optional:
            raise HarkjeError(f"nothing matches {source.path}")
        for match in matches:
            files = sorted(stage.source(match).rglob("*.txt")) if match.is_dir() else [stage.source(match)]
            lines = [part for file in files for _, line in read_lines(file) for part in re.split(r"(?<=[.?!]) ", line)]
            capitals.update(
                w.lower() for line in lines if not line.isupper() for w in re.findall(r"\b[A-Z]{2,5}\b", line)
            )
            sentences = [words for line in lines if (words := normalise(line, source.language))]
            sentences = [words for words in sentences if len(words) < 3 or tuple(words) not in held_out]
            sources[f"{match.parent.name}-{match.stem}"] = source.language, sentences
            if source.language:
                materials[source.language].sentences += sentences
    for utterance in splits["train"]:
        for span in utterance.spans:
            if span.language in materials:
                materials[span.language].sentences.append(normalise(span.text, span.language))
    tagger = Tagger.train({language: material for language, material in materials.items() if material})
    tagger.save(stage.output / "tagger")
    spoken: dict[str, list[str]] = {}
    for split, utterances in splits.items():
        lines = []
        for utterance in utterances:
            tokens: list[str] = []
            for span in utterance.spans:
                words = normalise(span.text, span.language)
                tokens += map(tag, words, [span.language] * len(words) if span.language else tagger.tag(words))
            lines.append(" ".join([utterance.id, *tokens]) + "\n")
            if split == "train" and tokens and tuple(t.rpartition("-")[0] for t in tokens) not in held_out:
                spoken.setdefault(utterance.corpus, []).append(" ".join(tokens) + "\n")
        write_text(stage.output / f"transcripts/{split}.txt", "".join(lines))
    for corpus, lines in spoken.items():
        write_text(stage.output / f"sources/train-{corpus}.txt", "".join(lines))
    for name, (language, sentences) in sources.items():
        labels = [[language] * len(words) for words in sentences] if language else tagger.tag_sentences(sentences)
        lines = [" ".join(map(tag, words, tags)) + "\n" for words, tags in zip(sentences, labels, strict=True)]
        write_text(stage.output / f"sources/{name}.txt", "".join(lines))
    write_text(stage.output / "abbreviations.txt", "".join(f"{w}\t{n}\n" for w, n in sorted(capitals.items()) if n > 9))
