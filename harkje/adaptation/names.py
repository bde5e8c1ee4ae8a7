"""Finding names and abbreviations by how they are written."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from harkje.adaptation.papers import Paper
from harkje.text import packs
from harkje.text.capitals import CODE
from harkje.text.folding import APOSTROPHES, fold
from harkje.text.normalise import plain_words
from harkje.text.segment import is_finished

DOMINANCE = 4  # a name has its capital over this many times as often as not
MAX_CAPITALS = 4  # words with one, in a name; more is a heading, or several names in a row
MAX_PARTICLES = 2  # in a row
MAX_LETTERS = 40  # in a word
_PIECE = regex.compile(r"([^\p{L}\p{N}]*?)((?:'\p{L}-)?[\p{L}\p{N}].*?|'\p{Ll})([^\p{L}\p{M}\p{N}]*)")

Cases = Mapping[str, tuple[int, int]]  # how often a word has had capitals inside a sentence, and how often none


class _Piece(NamedTuple):
    form: str  # "" for what is no word
    before: str  # punctuation
    after: str


class _Run(NamedTuple):
    """Words with capitals in a row."""

    forms: tuple[str, ...]
    opens: bool  # the first may owe its capital to its place
    is_listed: bool  # as in a list of members, at the start of a line that is no sentence


class Names:
    """The names of a text. `cases` is what the model has seen before, and `is_new` tells a word that it lacks."""

    def __init__(self, papers: Iterable[Paper], cases: Cases, is_new: Callable[[str], bool]) -> None:
        self._cases, self._is_new = cases, is_new
        self._particles = set(packs.documents().particles)
        self._capitals: dict[str, Counter[str]] = defaultdict(Counter)
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._forms: Counter[str] = Counter()
        self._runs: Counter[_Run] = Counter()
        for line in (line for paper in papers for line in paper.sentences + paper.labels):
            self._count(line)

    def written_words(self) -> set[str]:
        return set(map(fold, self._forms))

    def found(self) -> dict[str, int]:
        """Each name that the model would not write so already, and how often the text has it."""
        phrases = self._phrases()
        counts: Counter[str] = Counter()
        for form, count in self._forms.items():
            counts[fold(form)] += count
        alone = {fold(forms[0]) for forms, opens, _ in self._runs if len(forms) == 1 and not opens}
        words = {
            forms.most_common(1)[0][0]: counts[word]
            for word, forms in self._capitals.items()
            if self._is_name(word)
            and (word in alone or self._is_new(word))  # `Prinses` has its capital only in a name
            and not _mostly_capital(*self._cases.get(word, (0, 0)))
        }
        return phrases | {word: count for word, count in words.items() if count > 1 or not CODE.fullmatch(word)}

    def _count(self, line: str) -> None:
        pieces = list(map(_piece, line.replace("/", ", ").split()))
        forms = [piece.form for piece in pieces]
        if line.isupper() and len(pieces) > 1:  # a heading, or a transcript
            self._forms.update(map(str.lower, forms))
            return
        self._forms.update(forms)
        self._pairs.update(pairwise(forms))
        for start, end in self._spans(pieces):
            # Any word has a capital when it opens a sentence or a quotation.
            is_first = not start or pieces[start - 1].after.endswith(":") or pieces[start].before.strip("(") != ""
            opens = is_first and forms[start][1:].islower()
            for form in forms[start + opens : end]:
                if not form.islower():
                    self._capitals[fold(form)][form] += 1
            stands_apart = end == len(pieces) or _parts(pieces[end - 1], pieces[end])
            is_listed = not start and stands_apart and not is_finished(line)
            self._runs[_Run(tuple(forms[start:end]), opens, is_listed)] += 1

    def _spans(self, pieces: Sequence[_Piece]) -> Iterator[tuple[int, int]]:
        """The runs of words with capitals, with particles such as `van de` between them."""
        start = end = 0
        for place in (place for place, piece in enumerate(pieces) if piece.form and not piece.form.islower()):
            if not end:
                start = place
            elif not self._is_bridge(pieces[end - 1 : place + 1]):
                yield start, end
                start = place
            end = place + 1
        if end:
            yield start, end

    def _is_bridge(self, pieces: Sequence[_Piece]) -> bool:
        """Whether two words with capitals, and those between them, can be part of one name."""
        first, *between, _ = pieces
        return (
            len(between) <= MAX_PARTICLES
            and all(piece.form in self._particles and first.form[-1].islower() for piece in between)
            and not any(_parts(*pair) for pair in pairwise(pieces))
        )

    def _phrases(self) -> dict[str, int]:
        """The names of several words. On the way, a word that only ever opens a line may turn out to be a name."""
        counts: Counter[tuple[str, ...]] = Counter()
        listed = set()
        for (forms, opens, is_listed), count in self._runs.items():
            first = fold(forms[0])
            if opens and not self._is_name(first):
                if len(forms) == 1:
                    may_be_name = is_listed and bool(self._cases) and self._is_new(first)
                else:
                    may_be_name = is_listed or not forms[1].islower()
                if self._lower(first) or not may_be_name:
                    forms = next((forms[at:] for at, form in enumerate(forms) if at and not form.islower()), ())
                elif is_listed:
                    self._capitals[first][forms[0]] += count
            if 2 <= sum(not form.islower() for form in forms) <= MAX_CAPITALS:
                counts[forms] += count
                if is_listed or any(self._is_new(word) and self._is_name(word) for word in map(fold, forms)):
                    listed.add(forms)
        return {
            " ".join(forms): count
            for forms, count in counts.items()
            if (count > 1 or forms in listed) and count > self._pairs[forms[-2].lower(), forms[-1].lower()]
        }

    def _is_name(self, word: str) -> bool:
        upper = self._capitals[word].total() if word in self._capitals else 0
        return _mostly_capital(upper + self._cases.get(word, (0, 0))[0], self._lower(word))

    def _lower(self, word: str) -> int:
        return self._forms[word] + self._cases.get(word, (0, 0))[1]


def _mostly_capital(upper: int, lower: int) -> bool:
    return upper > DOMINANCE * lower


def _parts(left: _Piece, right: _Piece) -> bool:
    """Whether punctuation stands between two words."""
    return bool(left.after or right.before)


@lru_cache(1 << 18)
def _piece(text: str) -> _Piece:
    match = _PIECE.fullmatch(APOSTROPHES.sub("'", text)) if len(text) <= MAX_LETTERS else None
    if not match:
        return _Piece("", ",", ",")
    before, form, after = match.groups()
    is_word = len(form) > 1 and (plain_words(form + after[:1]) == [fold(form)] or CODE.fullmatch(form))
    return _Piece(form if is_word else "", before, after)
