"""What a new lexicon holds, and what it lacks."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from harkje.files import write_json
from harkje.lexicon.lexicon import Lexicon
from harkje.lexicon.writing import Writer
from harkje.tags import split_tag

log = logging.getLogger("harkje")


def write_report(
    path: Path,
    lexicon: Lexicon,
    rejected: list[str],
    texts: Mapping[str, Mapping[str, int]],
    languages: Sequence[str],
    writer: Writer,
) -> None:
    """Log and write the lexicon's size and sources, the rejected words, and each counted text's unknown-word rates."""
    known = set(lexicon.words)
    words = Counter(split_tag(token, languages)[1] for token in lexicon.words)
    sources = Counter(entry.source for entry in lexicon.entries)
    unknown: dict[str, dict[str, float]] = {}
    for name, counts in filter(lambda text: text[1], texts.items()):
        running: Counter[str] = Counter()
        missed: Counter[str] = Counter()
        for token, count in counts.items():
            language = split_tag(token, languages)[1]
            running[language] += count
            missed[language] += count * (writer.canonical(token) not in known)
        unknown[name] = {language: round(100 * missed[language] / total, 2) for language, total in running.items()}
    write_json(path, {"words": words, "pronunciations": sources, "unknown_percent": unknown, "rejected": rejected})
    log.info("words: %s; pronunciations: %s", _listed(words), _listed(sources))
    for name, rates in unknown.items():
        log.info("unknown words in %s: %s", name, _listed(rates, "%"))
    if rejected:
        log.warning("%d words have no pronunciation, such as %s; %s lists them", len(rejected), rejected[0], path.name)


def _listed(figures: Mapping[str, float], unit: str = "") -> str:
    return ", ".join(f"{name} {figure}{unit}" for name, figure in figures.items()) or "none"
