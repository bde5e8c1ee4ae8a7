"""What a tagger learns a language from: running text, and word lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from harkje.files import read_lines
from harkje.text.documents import read_sentences
from harkje.text.folding import fold
from harkje.text.formats import READERS
from harkje.text.normalise import normalise

SAMPLE_LINES = 2000
LIST_SHARE = 0.8  # a file is a word list if this share of its lines looks like an entry
_SEPARATOR = re.compile(r"[\s,;|/(]+")
# A word alone, or before a tab, a count or short symbols such as phones. Hunspell adds /flags.
_ENTRY = re.compile(r"[^\s\d_,;.]+(?: *\t.*|[ ,;]+(?:[\d.]+|(?:[^\s.?!,]{1,3}(?:[-_]\w+)?(?: +|$))*+))?")


@dataclass
class Material:
    sentences: list[Sequence[str]] = field(default_factory=list)  # normalised
    listed: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.listed) or any(self.sentences)

    def add(self, path: Path, language: str) -> None:
        """Learn from a document, a folder of them, or a word list; the content shows which it is."""
        is_document = path.is_dir() or path.suffix.lower() in READERS.keys() - {".txt"}
        if not is_document and _is_word_list(path):
            self.add_list(path)
        else:
            written = read_sentences(path) if is_document or path.suffix.lower() == ".txt" else _lines(path)
            self.sentences += (normalise(sentence, language) for sentence in written)

    def add_list(self, path: Path) -> None:
        """Learn the first word of each line, so that a lexicon or a frequency list will do."""
        for line in fold("\n".join(_lines(path))).splitlines():
            word = line if line.isalpha() else _SEPARATOR.split(line, maxsplit=1)[0].strip('"')
            if word.lstrip("'")[:1].isalpha():
                self.listed.add(word)


def _lines(path: Path) -> Iterator[str]:
    return (text for _, line in read_lines(path) if (text := line.strip()) and not text.startswith("#"))


def _is_word_list(path: Path) -> bool:
    lines = [text.replace('"', "") for text in islice(_lines(path), SAMPLE_LINES)]
    return sum(len(line) < 500 and bool(_ENTRY.fullmatch(line)) for line in lines) > LIST_SHARE * len(lines)
