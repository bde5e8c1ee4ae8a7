import pytest

from harkje import Transcript, Word


@pytest.fixture(scope="session")
def spoken():
    def make(text, pauses=(), seconds=0.4, **fields):
        """Words of equal length; `pauses` gives the silence before some of them."""
        words, time = [], 1.0
        for index, token in enumerate(text.split(" ")):
            time += dict(pauses).get(index, 0.04)
            words.append(Word(token, time, time := time + seconds, **fields))
        return Transcript(tuple(words), time + 5)

    return make
