"""From base lexicons and text to a pronouncer, a writer and a lexicon."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harkje.errors import HarkjeError
from harkje.lexicon import joins
from harkje.lexicon.alignment import Phones
from harkje.lexicon.g2p import G2P
from harkje.lexicon.inventory import letter_units, piece_units
from harkje.lexicon.lexicon import Entry, Lexicon
from harkje.lexicon.pairs import Pairs
from harkje.lexicon.phones import in_units
from harkje.lexicon.pronounce import Pronouncer
from harkje.lexicon.report import write_report
from harkje.lexicon.respelling import respelled
from harkje.lexicon.settings import LexiconSettings
from harkje.lexicon.units import Units, is_special
from harkje.lexicon.variants import read_variants
from harkje.lexicon.writing import Writer
from harkje.lm.corpus import Corpus
from harkje.tags import split_tag


class Material(NamedTuple):
    """What a lexicon is made of. Words are tagged tokens."""

    languages: Sequence[str]
    text: Corpus
    words: Iterable[str]  # these get in whatever their count
    abbreviations: Collection[str]  # untagged
    variants: Sequence[tuple[str, Path]]  # the user's tables, each with its language
    dev: Sequence[str] = ()  # only for the unknown-word rate


def make_pronouncer(
    settings: LexiconSettings,
    languages: Sequence[str],
    spoken: Mapping[str, int],
    base: Lexicon,
    g2p_folder: Path,
) -> Pronouncer:
    """Choose the units: letters or pieces from the counted `spoken` tokens, phones from the base lexicon.

    G2P models that `g2p_folder` lacks are trained and kept there.
    """
    if settings.units in ("phones", "merged-phones"):
        return _with_phones(settings, languages, base, g2p_folder)
    words = {split_tag(token, languages): count for token, count in spoken.items()}
    if not any(letter.isalpha() for word, _ in words for letter in word):
        raise HarkjeError("there are no words to take the units from; check the training transcripts")
    return Pronouncer(piece_units(words, settings.pieces) if settings.units == "pieces" else letter_units(words))


def write_folder(folder: Path, settings: LexiconSettings, pronouncer: Pronouncer, material: Material) -> None:
    """Write `units/`, `pronouncer/`, `writing/`, `lexicon.tsv` and `report.json`."""
    writer = _make_writer(settings, material)
    written = counted(material.text)
    tokens = {*material.words, *_frequent_words(written, writer, settings.min_count)}
    lexicon, rejected = _make_lexicon(tokens, pronouncer, writer, material)
    if not lexicon.entries:
        raise HarkjeError(f"no word both has a pronunciation and a count of {settings.min_count}; lower the count")
    if settings.respell:
        seen = (token for token in lexicon.words if token in written)  # a word list would give too many
        lexicon = Lexicon([*lexicon.entries, *respelled(seen, settings.respell, pronouncer.units)]).distinct()
    pronouncer.units.save(folder / "units")
    pronouncer.save(folder / "pronouncer")
    writer.save(folder / "writing")
    lexicon.write(folder / "lexicon.tsv")
    texts = {"text": written, "dev": Counter(material.dev)}
    write_report(folder / "report.json", lexicon, rejected, texts, material.languages, writer)


def counted(text: Corpus) -> Counter[str]:
    counts = zip(text.words, text.word_counts().tolist(), strict=True)
    return Counter({token: count for token, count in counts if not is_special(token)})


def make_targets(transcripts: Mapping[str, str], languages: Sequence[str], pronouncer: Pronouncer) -> dict[str, str]:
    """The units of each transcript whose words all have a pronunciation. The first of each is taken."""
    tokens = sorted({token for text in transcripts.values() for token in text.split()})
    entries = Lexicon(pronouncer.entries([split_tag(token, languages) for token in tokens])).by_word()
    units = pronouncer.units
    boundary = () if units.boundary is None else (units.symbols[units.boundary],)
    return {
        name: " ".join(unit for token in tokens for unit in entries[token][0].units + boundary)
        for name, text in transcripts.items()
        if (tokens := text.split()) and entries.keys() >= set(tokens)
    }


def _with_phones(settings: LexiconSettings, languages: Sequence[str], base: Lexicon, g2p_folder: Path) -> Pronouncer:
    words = Lexicon([entry for entry in base.entries if " " not in entry.word])
    base = in_units(words, languages, merged=settings.units == "merged-phones").distinct()
    lexicons: dict[str, dict[str, list[Phones]]] = defaultdict(lambda: defaultdict(list))
    for token, phones, _ in base.entries:
        word, language = split_tag(token, languages)
        lexicons[language][word].append(phones)
    if missing := [language for language in languages if language not in lexicons]:
        raise HarkjeError(f"phones need a base lexicon for '{missing[0]}'; name one, or use letters as units")
    units = Units.of({phone for entry in base.entries for phone in entry.units}, settings.units)
    for language in languages:
        if not (g2p_folder / language).exists():
            G2P.train(lexicons[language]).save(g2p_folder / language)
    return Pronouncer(units, base, {language: G2P.load(g2p_folder / language) for language in languages})


def _make_writer(settings: LexiconSettings, material: Material) -> Writer:
    languages = material.languages
    pairs = Pairs(material.text, languages)
    joiner = joins.compound_writer(pairs, languages) if "compounds" in settings.join else Writer()
    join_letters = "abbreviations" in settings.join
    abbreviations = joins.known_abbreviations(pairs, material.abbreviations if join_letters else (), languages)
    variants = {
        language: read_variants(language, [path for own, path in material.variants if own == language])
        for language in languages
    }
    return Writer(
        variants=variants, joins=joiner.joins | abbreviations, compounds=joiner.compounds, join_letters=join_letters
    )


def _frequent_words(counts: Mapping[str, int], writer: Writer, min_count: int) -> set[str]:
    """The tokens that reach the count, taken together with their other spellings."""
    together: Counter[str] = Counter()
    for token, count in counts.items():
        together[writer.canonical(token)] += count
    return {token for token in counts if together[writer.canonical(token)] >= min_count}


def _make_lexicon(
    tokens: set[str], pronouncer: Pronouncer, writer: Writer, material: Material
) -> tuple[Lexicon, list[str]]:
    """The lexicon, and the tokens that have no pronunciation. A variant lends its own to its canonical word."""
    wanted = {*tokens, *map(writer.canonical, tokens)}
    words = [split_tag(token, material.languages) for token in sorted(wanted)]
    words = [(word, language) for word, language in words if " " not in word and not is_special(word)]
    entries = pronouncer.entries(words, material.abbreviations)
    own = [entry for entry in entries if entry.word not in writer.spellings]
    lent = [Entry(writer.canonical(word), said, "variant") for word, said, _ in entries if word in writer.spellings]
    return Lexicon(own + lent).distinct(), sorted(wanted - {entry.word for entry in entries})
