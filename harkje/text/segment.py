"""From a paragraph to the sentences that somebody could say: no labels, stage directions, links or file numbers."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

import regex

from harkje.share import pack_languages
from harkje.text import packs

LONGEST_LABEL = 100
BULLET = re.compile(
    r"""(?: [•▪●○■□◦‣∙·➢►✓\ue000-\uf8ff]          # symbol fonts use the private area
          | (?: [-–—−*] | o(?=$|\ +[A-Z]|\ .*[;.]$)
              | \(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)                              # (1) a)
              | (?:\d{1,2}[a-z]?|[a-z]|[ivxIVX]{2,4}|[A-Z](?=\.$|\.\ +[A-Z][a-z]))\.  # 1. a. IV. A.
              | (?:\d{1,2}|[A-Z])(?:\.\d{1,2})+\.?(?=$|\ +[A-Z])               # 3.2 H.1
            )(?!\S)
        )\s*""",
    re.VERBOSE,
)
_CLOSERS = "\"'”’»)]"
# A mark, then a word that is not in lower case, or a clitic before a capital: 's Avonds.
_SENTENCE_END = re.compile(r"""[.?!…]["'”’»)]{0,3}(?=\s++(?:["'“‘„«(]{0,2}([^\Wa-z_]|€)|['’][a-z][ -]([A-Z])))""")
_INITIALS = regex.compile(r"(?:\p{Lu}\.)+|(?:\p{L}\.){2,}")
_LINK = re.compile(r"(?<!\S)[(<]?(?:https?://|www\.\S+/)\S*")
_FILE_NUMBER = re.compile(
    r"\([A-Z]{0,6} ?\d{6,}\)|^\d{6,}(?= [A-Z])|\b[A-Z]{1,6}(?:[-/.:]?\d{5,}|(?::[A-Z]+)+:\d+)(?:[-/.:]?[A-Z\d])*"
)
_FOOTNOTE_MARK = re.compile(r"(?<=[a-z]{5})(?:\d\d?(?=[.,;]?(?: |$))|([.,;])\d\d?(?= [A-Z]|$))")
_GLUED_FIGURE = re.compile(r"[0-9](?:(?<=[a-z][.,;].)|(?<=[a-z].)|[0-9]{4}|(?<=:.))")  # a quick test for the two above
_HEADING_NUMBER = re.compile(r"^\d\d? +(?=[A-Z][a-z])")
_DIGIT = re.compile("[0-9]")
_LEADER = re.compile(r"[._]{5}|(?:\. ){4}")


def sentences_of(paragraph: str) -> Iterator[str]:
    text = paragraph.strip()
    if text[-1:].isdigit() and _LEADER.search(text):  # a table of contents
        return
    if bullet := BULLET.match(text):
        text = text[bullet.end() :]
    if text[:1].isdigit() and len(text) <= LONGEST_LABEL and not is_finished(text):
        text = _HEADING_NUMBER.sub("", text)
    if len(text) <= LONGEST_LABEL and _rules().narration.fullmatch(text):
        return
    text = _without_asides(without_label(text))
    start = 0
    for end in _SENTENCE_END.finditer(text):
        first, word = end[1] or end[2], text[max(start, end.start() - 20) : end.start() + 1].rpartition(" ")[2]
        if not (first.islower() or _is_abbreviation(word, first.isdigit())):
            if sentence := _spoken(text[start : end.end()]):
                yield sentence
            start = end.end()
    if sentence := _spoken(text[start:]):
        yield sentence


def is_finished(line: str) -> bool:
    """Whether the line ends as a sentence does."""
    line = line.rstrip(_CLOSERS)
    return line.endswith((".", "?", "!", "…")) and not _is_abbreviation(line[-20:].rpartition(" ")[2], True)


def without_label(text: str) -> str:
    opening = text[:LONGEST_LABEL]
    label = _rules().label.match(opening) if ":" in opening or ". " in opening else None
    return text[label.end() :] if label else text


@lru_cache(maxsize=1 << 16)
def _is_abbreviation(word: str, before_number: bool) -> bool:
    """Whether the full stop at its end belongs to the word, and so ends no sentence."""
    word, rules = word.lstrip("(\"'“‘"), _rules()
    lowered = word.lower()
    if lowered in rules.final:
        return False
    is_listed = lowered in rules.abbreviations and word[1:] == lowered[1:]
    return is_listed or (before_number and lowered in rules.before_numbers) or bool(_INITIALS.fullmatch(word))


def _without_asides(text: str) -> str:
    if "(" in text or "[" in text or "♪" in text or "*" in text:
        text = _rules().aside.sub(" ", text)
    return _LINK.sub(" ", text) if "/" in text else text


def _spoken(sentence: str) -> str:
    """The sentence without file numbers and footnote marks; nothing for a row of figures or for spaced-out letters."""
    if _DIGIT.search(sentence):
        if _GLUED_FIGURE.search(sentence):
            sentence = _FOOTNOTE_MARK.sub(r"\1", _FILE_NUMBER.sub(" ", sentence))
        pieces = sentence.split()
        figures = sum(map(bool, map(_DIGIT.search, pieces)))
        if figures >= 4 and figures > 0.6 * len(pieces):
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
