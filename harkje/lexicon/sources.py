"""Reading what users bring: base lexicons, word lists and text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.files import read_lines
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.lists import rows_below
from harkje.lexicon.pairs import Pairs
from harkje.lm.corpus import Corpus
from harkje.tags import split_tag, tag, untag
from harkje.text.capitals import Capitals
from harkje.text.documents import read_sentences
from harkje.text.folding import fold
from harkje.text.normalise import normalise

_WORD_COLUMN = {"word", "words"}
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")  # CMUdict writes a second pronunciation as `word(2)`
_PROBABILITY = re.compile(r"[01][.,]\d+|1")


def read_pronunciations(path: Path) -> dict[str, list[tuple[str, ...]]]:
    """Folded words with their phones, from a table or from lines of `word phone phone...`."""
    lexicon: dict[str, list[tuple[str, ...]]] = {}
    for line, cells in rows_below(path, _WORD_COLUMN, {"phones", "phonemes", "pronunciation", "ipa"}):
        word, phones = _word_and_phones(cells)
        if not phones or not cells[0]:
            raise HarkjeError("expected a word and then its phones; complete or remove this line", path, line)
        known = lexicon.setdefault(fold(_VARIANT_NUMBER.sub("", " ".join(word.split()))), [])
        if phones not in known:
            known.append(phones)
    if 2 * sum(" " in word and len(known[0]) == 1 for word, known in lexicon.items()) > len(lexicon):
        raise HarkjeError("the phones stand before the words; swap the columns, or name them 'phones' and 'word'", path)
    if not any(len(phones) > 1 for known in lexicon.values() for phones in known):
        raise HarkjeError("found no word with several phones; write `word<TAB>phone phone`, with spaces", path)
    return lexicon


def _word_and_phones(cells: list[str]) -> tuple[str, tuple[str, ...]]:
    """A probability between the two, as in Kaldi's lexiconp.txt, is dropped."""
    fields = [cell for cell in cells if cell] if any(cells[1:]) else cells[0].split(maxsplit=1)
    if len(fields) < 2:
        return "", ()
    has_own_column = len(fields) > 2 and _PROBABILITY.fullmatch(fields[1])
    phones = unicodedata.normalize("NFC", fields[2 if has_own_column else 1]).split()
    if len(phones) > 1 and phones[0] != "1" and _PROBABILITY.fullmatch(phones[0]):  # `1` is a phone in X-SAMPA
        del phones[0]
    return fields[0], tuple(phones)


def read_base(path: Path, language: str, languages: Sequence[str], tags: Mapping[str, str]) -> Lexicon:
    """Tagged words with untagged phones. With no `language`, the words that have a tag of `languages` or `tags`."""
    names = {**{name: name for name in languages}, **tags}
    entries = []
    for token, pronunciations in read_pronunciations(path).items():
        word, own = split_tag(token, names)
        own = names.get(own, language)
        if own in languages:
            entries += [
                Entry(tag(word, own), tuple(untag(phone, names) for phone in phones), path.name)
                for phones in pronunciations
            ]
    if not entries:
        raise HarkjeError(f"no word here is in {' or '.join(languages)}; give this lexicon's language", path)
    return Lexicon(entries)


def read_words(path: Path) -> list[str]:
    """The first column of a list, or the one under `word`, as it is written."""
    return [cells[0] for _, cells in rows_below(path, _WORD_COLUMN) if cells[0]]


def read_documents(documents: Iterable[tuple[str, Path]]) -> tuple[Corpus, set[str]]:
    """The tagged words of documents, each in a stated language, and the abbreviations among them."""
    capitals = Capitals()
    text = _corpus(
        [tag(word, language) for word in normalise(capitals.count(sentence), language)]
        for language, path in documents
        for sentence in read_sentences(path)
    )
    return text, set(capitals.abbreviations())


def count_words(paths: Iterable[Path], language: str) -> Pairs:
    """The words of plain text, read line by line, so that a word list serves too."""
    text = _corpus(normalise(line, language) for path in paths for _, line in read_lines(path))
    return Pairs(text, ())


def _corpus(sentences: Iterable[list[str]]) -> Corpus:
    text = Corpus.of(sentences)
    if not len(text.tokens):
        raise HarkjeError("the text has no words; name a file with running text")
    return text
