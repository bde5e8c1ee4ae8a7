"""The other way round: the spoken words behind timed text that is readable already."""

from collections.abc import Iterable
from dataclasses import replace

from harkje.readable.forms import MAX_PAUSE
from harkje.readable.packs import rules
from harkje.readable.restorer import capitalised
from harkje.text.normalise import normalise
from harkje.transcript import Word


def with_spoken_forms(written: Iterable[Word]) -> list[Word]:
    """Words whose `text` is as written become verbatim words, which share the time and keep that form as `written`."""
    groups: list[tuple[Word, list[str]]] = []
    for word in written:
        said = normalise(word.text, word.language)
        if groups and word.start - groups[-1][0].end <= MAX_PAUSE:
            last, said_last = groups[-1]
            text = f"{last.text} {word.text}"
            together = normalise(text, last.language)
            # One is read by the other, as in `€ 250` and `19.30 uur`; or one is a mark by itself.
            if together != said_last + said or not (said and said_last):
                confidence = min(last.confidence, word.confidence)
                groups[-1] = replace(last, text=text, end=word.end, confidence=confidence), together
                continue
        groups.append((word, said))
    return [
        replace(part, written="" if place else word.text, joined=place > 0)
        for word, said in groups
        for place, part in enumerate(word.parts(said))
    ]


def without_fillers(words: Iterable[Word]) -> list[Word]:
    """Fillers lose their written form. Their capital goes to the next word, and their full stop to the one before."""
    result: list[Word] = []
    last, opens = -1, False  # the place of the last word that is shown; whether the next one opens a sentence
    for word in words:
        form = word.written or ""
        if form.lower().strip(".,?!…") in rules(word.language).fillers:
            before = (last >= 0 and result[last].written) or "."
            if before[-1] in ".?!":
                opens |= form[0].isupper()
            elif form[-1] in ".?!" and not form.endswith("..."):
                result[last] = replace(result[last], written=before.rstrip(",") + form[-1])
            word = replace(word, written="")
        elif form:
            word = replace(word, written=capitalised(form, word.language)) if opens else word
            last, opens = len(result), False
        result.append(word)
    return result
