"""Readable text that only ever grows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from harkje.readable.restorer import SIGNS, Restorer
from harkje.transcript import Transcript, Word

CONTEXT = 25  # shown words that the restorer sees again
_MARKS = "".join(SIGNS.values())


class Piece(NamedTuple):
    """A word with the space before it, or a punctuation mark."""

    text: str
    language: str = ""


class Captioner:
    """A word's mark depends on the next word, so it is shown with that one. A figure waits for its last word."""

    def __init__(self, restorer: Restorer) -> None:
        self._restorer = restorer
        self._shown: list[Word] = []  # since the last silence
        self._held: list[Word] = []
        self._guess: tuple[Sequence[Word], bool] = [], True
        self._space = ""
        self.partial = ""  # the guess at what follows the final text

    def add(self, final: Sequence[Word], pending: Sequence[Word], is_silent: bool) -> list[Piece]:
        """The text that has become final. Silence ends the sentence."""
        if not final and self._guess == (pending, is_silent):
            return []
        self._guess = pending, is_silent
        self._held += final
        first, end = len(self._shown), len(self._shown) + len(self._held)
        words = self._restored([*self._shown, *self._held, *pending], first)
        while first < end < len(words) and words[end].joined:
            end -= 1
        mark = next((_split(word)[1] for word in reversed(words[:first]) if word.written), "")
        pieces = []
        for word in words[first:end]:
            if word.written:
                text, own_mark = _split(word)
                pieces += [Piece(mark), Piece(self._space + text, word.language)]
                mark, self._space = own_mark, " "
        guessed = "".join(f" {word.written}" for word in words[end:] if word.written)
        self.partial = (mark + guessed).rstrip(_MARKS)
        self._shown, self._held = [*self._shown, *self._held[: end - first]][-CONTEXT:], self._held[end - first :]
        if is_silent:
            pieces.append(Piece(mark))
            self._shown = []
        return [piece for piece in pieces if piece.text]

    def _restored(self, words: Sequence[Word], shown: int) -> list[Word]:
        """A word stays as it is spoken if it turns out to belong to a figure that was shown without it."""
        restored = list(self._restorer(Transcript(tuple(words), 0)).words) if words else []
        figure = max((at for at in range(shown) if restored[at].written), default=0)
        for at in takewhile(lambda at: restored[at].joined, range(shown, len(restored))):
            text, mark = _split(restored[figure])  # the mark moves on to the figure's last word
            restored[figure] = replace(restored[figure], written=text)
            restored[at], figure = replace(restored[at], written=restored[at].text + mark, joined=False), at
        return restored


def _split(word: Word) -> tuple[str, str]:
    """The written form without its mark, and the mark."""
    written = word.written or ""
    return (written[:-1], written[-1]) if len(written) > 1 and written[-1] in _MARKS else (written, "")
