"""Which spoken words are written together, and how; capitals and punctuation aside."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise

from harkje.readable.figures import Form, figures
from harkje.text.folding import fold
from harkje.transcript import Word

MAX_PAUSE = 0.5  # seconds; words further apart are never written as one
MAX_PHRASE = 8  # words


class Phrases:
    """The written form of each spoken phrase."""

    def __init__(self, forms: Mapping[str, str]) -> None:
        self.forms, self.openings = forms, {phrase.partition(" ")[0] for phrase in forms}


def written_forms(words: Sequence[Word], phrases: Phrases) -> Iterator[Form]:
    """The phrases and figures among the words, in order. The longest of those that start at a word wins."""
    cuts = [
        place
        for place, (before, after) in enumerate(pairwise(words), 1)
        if after.start - before.end > MAX_PAUSE or after.speaker != before.speaker
    ]
    for first, last in pairwise([0, *cuts, len(words)]):
        texts, languages = [fold(word.text) for word in words[first:last]], [w.language for w in words[first:last]]
        found = [
            Form(start, start + length, phrases.forms[phrase])
            for start, text in enumerate(texts)
            if text in phrases.openings
            for length, phrase in enumerate(accumulate(texts[start : start + MAX_PHRASE], "{} {}".format), 1)
            if phrase in phrases.forms
        ]
        # A number is often in the other language than its sentence, and `acht` or `euro` may get either tag.
        for language in filter(None, dict.fromkeys(languages)):
            found += figures(texts, language)
        done = 0
        for start, end, text in sorted(found, key=lambda form: (form.start, -form.end)):
            if start >= done:
                yield Form(first + start, first + (done := end), text)
