"""Choosing the units from the words of the training transcripts."""

import io
from collections import Counter, defaultdict
from collections.abc import Mapping

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from harkje.lexicon.units import BLANK, Units, without_accents

# An accented letter is a unit of its own when it has this share of some language's letters, and this many examples.
ACCENT_SHARE = 0.001
ACCENT_COUNT = 3


def letter_units(words: Mapping[tuple[str, str], int]) -> Units:
    """The letters of these counted (word, language) pairs. Rare accents are folded; `'` and `-` are silent."""
    by_language: dict[str, Counter[str]] = defaultdict(Counter)
    for (word, language), count in words.items():
        for letter in filter(str.isalpha, word):
            by_language[language][letter] += count
    letters: set[str] = set()
    for counts in by_language.values():
        enough = max(ACCENT_COUNT, ACCENT_SHARE * counts.total())
        for letter, count in counts.items():
            letters.update(letter if count >= enough else without_accents(letter))
    return Units.of(letters, "letters")


def piece_units(words: Mapping[tuple[str, str], int], size: int) -> Units:
    """At most `size` pieces of SentencePiece's unigram model, over the same letters. Little text gives fewer."""
    letters = letter_units(words)
    spellings: Counter[str] = Counter()
    for (word, _), count in words.items():
        spellings["".join(letters.symbols_of(word))] += count
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(spelling for spelling in sorted(spellings.elements()) if spelling),
        model_writer=model,
        vocab_size=max(size, len(letters.symbols)),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    pieces = SentencePieceProcessor(model_proto=model.getvalue())
    ids = list(range(1, len(pieces)))  # the blank takes the place of `<unk>`
    return Units((BLANK, *pieces.id_to_piece(ids)), 0, None, "pieces", (0.0, *pieces.get_score(ids)))
