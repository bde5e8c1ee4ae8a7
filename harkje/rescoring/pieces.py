"""Tagged words as SentencePiece pieces.

The last piece of a word ends with `▁`, so no word's pieces begin another word's, and the product of their probabilities
is the probability of the word. A language's symbol comes before the first word and wherever the language changes.
"""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from harkje.errors import HarkjeError
from harkje.tags import split_tag

BOUNDARY = 0  # begins and ends a sentence. Then come the bytes, the languages and the pieces.
WORD_END = "▁"
MAX_PIECE = 16  # characters
_BYTES = 256


class Pieces:
    def __init__(self, pieces: Sequence[str], languages: Sequence[str]) -> None:
        self.pieces, self.languages = tuple(pieces), tuple(languages)
        self._switches = {language: index for index, language in enumerate(("", *languages), 1 + _BYTES)}
        self._ids = {piece: index for index, piece in enumerate(pieces, 1 + _BYTES + len(self._switches))}
        self._spell = lru_cache(maxsize=2**18)(self._longest_first)

    def __len__(self) -> int:
        return 1 + _BYTES + len(self._switches) + len(self.pieces)

    @classmethod
    def learn(cls, counts: Mapping[str, float], languages: Sequence[str], size: int) -> "Pieces":
        """At most `size` symbols in all, for tagged words with these counts."""
        import sentencepiece

        rows = (f"{split_tag(token, languages)[0]}\t{max(1, round(count))}" for token, count in counts.items())
        model = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=rows, input_format="tsv", model_writer=model, model_type="bpe",
                vocab_size=size - len(cls((), languages)) + 1, hard_vocab_limit=False, bos_id=-1, eos_id=-1,
                treat_whitespace_as_suffix=True, max_sentencepiece_length=MAX_PIECE, split_by_unicode_script=False,
                normalization_rule_name="identity", character_coverage=0.9999, num_threads=1, minloglevel=2,
            )  # fmt: skip
        except RuntimeError:
            raise HarkjeError(f"the text has too many letters for {size} pieces; raise neural_lm.pieces") from None
        learnt = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        return cls([learnt.id_to_piece(index) for index in range(1, len(learnt))], languages)  # 0 is <unk>

    def of_words(self, sentence: Iterable[str]) -> Iterator[tuple[int, ...]]:
        """The symbols of each word, and of the end of the sentence."""
        previous = None
        for token in sentence:
            language, symbols = self._spell(token)
            yield symbols if language == previous else (self._switches[language], *symbols)
            previous = language
        yield (BOUNDARY,)

    def _longest_first(self, token: str) -> tuple[str, tuple[int, ...]]:
        word, language = split_tag(token, self.languages)
        text, start = word + WORD_END, 0
        symbols: list[int] = []
        while start < len(text):
            candidates = (text[start : start + length] for length in range(MAX_PIECE, 1, -1))
            piece = next((each for each in candidates if each in self._ids), text[start])
            symbols += [self._ids[piece]] if piece in self._ids else [1 + byte for byte in piece.encode()]
            start += len(piece)
        return language, tuple(symbols)
