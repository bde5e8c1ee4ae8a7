"""When a guessed word becomes final. From then on it stays, whatever later guesses say."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from harkje.transcript import Word

# Seconds of sound after a word, for it to be final:
AGREED_WAIT = 0.4  # if it is in two guesses in a row
LONGEST_WAIT = 1.0


class Agreement:
    def __init__(self) -> None:
        self.pending: list[Word] = []
        self._final_until = 0.0

    def settle(self, guess: Sequence[Word], heard_until: float) -> list[Word]:
        """The words of the guess that are final now, and were not before."""
        fresh = [word for word in guess if (word.start + word.end) / 2 > self._final_until]
        if fresh and fresh[0].start < self._final_until:
            fresh[0] = replace(fresh[0], start=self._final_until)
        final = list(takewhile(lambda word: word.end + self._wait(word) <= heard_until, fresh))
        self.pending = fresh[len(final) :]
        self._final_until = final[-1].end if final else self._final_until
        return final

    def _wait(self, word: Word) -> float:
        is_agreed = any(old.text == word.text and old.start < word.end and word.start < old.end for old in self.pending)
        return AGREED_WAIT if is_agreed else LONGEST_WAIT
