"""From a paragraph to the sentences that somebody could say: no labels, stage directions, links or file numbers."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from harkje.share import pack_languages
from harkje.text import packs

LONGEST_LABEL = 100
BULLET = re.compile(
    r"""(?: [•▪●○■□◦‣∙·➢►✓\ue000-\uf8ff]          # symbol fonts use the private area
          | (?: [-–—−*] | o(?=$|\ +[A-Z])
              | \(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)                              # (1) a)
              | (?:\d{1,2}[a-z]?|[a-z]|[ivxIVX]{2,4}|[A-Z](?=\.$|\.\ +[A-Z][a-z]))\.  # 1. a. IV. A.
              | (?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?(?=$|\ +[A-Z])               # 3.2 H.1
            )(?!\S)
        )\s*""",
    re.VERBOSE,
)
_CLOSERS = "\"'”’»)]"
_SENTENCE_END = regex.compile(r"""[.?!…]["'”’»)]{0,3}(?= ++(?:["'“‘„«(]{0,2}[\p{Lu}\p{Lo}\d€]|['’][a-z][ -]\p{Lu}))""")
_INITIALS = regex.compile(r"(?:\p{Lu}\.)+|(?:\p{L}\.){2,}")
_LINK = re.compile(r"(?<!\S)[(<]?(?:https?://|www\.\S+/)\S*")
_FILE_NUMBER = re.compile(r"\([A-Z]{2,6} \d{6,}\)|\b[A-Z]{1,6}(?:[-/.:]?\d{5,}|(?::[A-Z]+)+:\d+)(?:[-/.:]?[A-Z\d])*")
_FOOTNOTE_MARK = re.compile(r"(?<=[a-z]{5})(?:\d\d?(?=[.,;]?(?: |$))|([.,;])\d\d?(?= [A-Z]|$))")
_HEADING_NUMBER = re.compile(r"^\d\d? +(?=[A-Z][a-z])")
_DIGIT = re.compile(r"\d")
_LEADER = re.compile(r"[._]{5}|(?:\. ){4}")


def sentences_of(paragraph: str) -> Iterator[str]:
    text = paragraph.strip()
    if bullet := BULLET.match(text):
        text = text[bullet.end() :]
    if len(text) <= LONGEST_LABEL and not is_finished(text):
        text = _HEADING_NUMBER.sub("", text)
    if len(text) <= LONGEST_LABEL and _rules().narration.fullmatch(text):
        return
    text = _without_asides(without_label(text))
    start = 0
    for end in _SENTENCE_END.finditer(text):
        if end[0][0] != "." or not _is_abbreviation(
            text[max(start, end.start() - 20) : end.start() + 1], text[end.end() + 1]
        ):
            if sentence := _spoken(text[start : end.end()]):
                yield sentence
            start = end.end()
    if sentence := _spoken(text[start:]):
        yield sentence


def is_finished(line: str) -> bool:
    """Whether the line ends as a sentence does."""
    line = line.rstrip(_CLOSERS)
    return line.endswith((".", "?", "!", "…")) and not (line[-1] == "." and _is_abbreviation(line[-20:], "0"))


def without_label(text: str) -> str:
    label = _rules().label.match(text, 0, LONGEST_LABEL)
    return text[label.end() :] if label else text


def _is_abbreviation(text: str, following: str) -> bool:
    """Whether the full stop that ends `text` belongs to its last word, and so ends no sentence."""
    word = text.rpartition(" ")[2].lstrip("(\"'“‘")
    lowered, rules = word.lower(), _rules()
    if lowered in rules.final:
        return False
    if lowered in rules.before_numbers and following.isdigit():
        return True
    return (lowered in rules.abbreviations and word[1:] == lowered[1:]) or (
        word[-3:-2] in "." and bool(_INITIALS.fullmatch(word))
    )


def _without_asides(text: str) -> str:
    if "(" in text or "[" in text or "♪" in text or "*" in text:
        text = _rules().aside.sub(" ", text)
    return _LINK.sub(" ", text) if "/" in text else text


def _spoken(sentence: str) -> str:
    """The sentence without file numbers and footnote marks; nothing for a row of figures or a line of contents."""
    if _DIGIT.search(sentence):
        sentence = _FOOTNOTE_MARK.sub(r"\1", _FILE_NUMBER.sub(" ", sentence))
        pieces = sentence.split()
        figures = sum(map(bool, map(_DIGIT.search, pieces)))
        if (figures >= 4 and figures > 0.6 * len(pieces)) or (
            sentence.rstrip()[-1:].isdigit() and _LEADER.search(sentence)
        ):
            return ""
    sentence = sentence.strip()
    if len(sentence) > 6 and sentence[1] == " " and sentence.count(" ") > 0.35 * len(sentence):  # S p a c e d   o u t
        return ""
    return sentence


class _Rules:
    """The patterns that are built from the language packs."""

    def __init__(self) -> None:
        pack, languages = packs.documents(), pack_languages()
        self.final = frozenset(pack.final)
        self.abbreviations = {written for language in languages for written in packs.expansions(language)}
        numbers = [packs.numbers(language) for language in languages]
        self.before_numbers = {
            f"{written}." for pack in numbers for written in (*pack.before, *pack.after) if written[1:]
        }
        self.narration = packs.any_pattern(pack.narration)
        roles, titles, directions = (
            packs.any_pattern(part).pattern for part in (pack.roles, pack.titles, pack.directions)
        )
        particle = "|".join(map(re.escape, pack.particles)) or "(?!)"
        word = r"(?:(?:\p{Lu}\.)++|\p{Lu}[\p{L}\p{M}'’-]++)"
        name = rf"{word}(?: (?:(?:{particle}) ){{0,2}}{word}){{0,3}}"
        party = r" ?\([^()]{1,50}\)"
        self.label = regex.compile(
            rf"(?:(?i:{roles})(?:{party})?(?::|\.(?= +\S))"
            rf"|(?i:{titles}) (?:(?:{particle}) ){{0,2}}{name}(?:{party}[.:]|:|\.(?= +\S))"
            rf"|{name}{party}(?::|\.(?= +\S))"
            rf"|{name}:(?! *\p{{Ll}})|\p{{Lu}}{{2,}}(?:[ _]\d+)?:)(?: +|$)"
        )
        self.aside = re.compile(
            rf"^\([^()]{{0,100}}\)\.?$|\[[^\[\]]{{0,100}}\]|♪[^♪]*♪?|[(*](?=(?i:{directions}))[^()*]{{0,100}}[)*]"
        )


@cache
def _rules() -> _Rules:
    return _Rules()
