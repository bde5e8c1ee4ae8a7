"""Transcripts that bracket their switches and events: `wy hawwe [eh] de [nl begroting] [lach] besprutsen`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from harkje.corpora.utterance import Span, join_spans

FILLERS = frozenset({"eh", "ehm", "uh", "uhm", "he", "hè"})
UNDETERMINED = "und"  # ISO 639-2
_TOKEN = re.compile(r"\[\s*(?P<label>[^\s\[\]:]*)(?P<colon>(?:\s*:)*)|(?P<close>\])|[^\s\[\]]+")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}")


@dataclass(frozen=True)
class Markup:
    """What a corpus means by the label that follows an opening bracket."""

    languages: Mapping[str, str]  # the language of each label, "" for one that is not named
    noises: frozenset[str] = frozenset()  # what these enclose is not speech
    # Whether other brackets describe events, as in subtitles. If not, they hold speech under a label that is new to us.
    descriptions: bool = False


def parse_brackets(text: str, language: str, markup: Markup) -> tuple[tuple[Span, ...], list[str]]:
    """The spans of a transcript that is mainly in `language`, and a message for each fault that was mended."""
    if "[" not in text and "]" not in text:
        return ((Span(" ".join(text.split()), language),) if text.strip() else ()), []
    tokens = list(_TOKEN.finditer(text))
    unmatched = _unmatched(tokens)
    words: list[tuple[str, str]] = []
    faults: list[str] = []
    scopes: list[str | None] = [language]  # the language inside each open bracket; None inside a noise
    for index, token in enumerate(tokens):
        outer = scopes[-1]
        if token["close"]:
            if index in unmatched:
                faults.append("a ']' closes nothing, and was ignored; remove it or add its '['")
            else:
                scopes.pop()
        elif token["label"] is None:
            if outer is not None:
                words.append((token[0], outer))
        elif outer is None:
            scopes.append(None)
        else:
            label = token["label"].lower()
            is_alone = index + 1 < len(tokens) and bool(tokens[index + 1]["close"])
            inner = outer if label in FILLERS or is_alone else _scope(label, bool(token["colon"]), markup, faults)
            if label in FILLERS:
                words.append((label, outer))
            if index in unmatched:
                faults.append(f"'[{label}' is never closed, so all words after it were kept; add its ']'")
            scopes.append(outer if inner is None and index in unmatched else inner)
    return join_spans(words), list(dict.fromkeys(faults))


def as_brackets(spans: Iterable[Span], language: str) -> str:
    """The transcript of spans that are mainly in `language`. Brackets that are only text become parentheses."""
    texts = ((span.text.replace("[", "(").replace("]", ")"), span.language) for span in spans)
    return " ".join(text if code == language else f"[{code or UNDETERMINED}: {text}]" for text, code in texts)


def _scope(label: str, has_colon: bool, markup: Markup, faults: list[str]) -> str | None:
    """The language of the words under a label, or None if they are not speech."""
    if label in markup.languages:
        return markup.languages[label]
    if label in markup.noises:
        return None
    if markup.descriptions:
        return label if has_colon and _LANGUAGE_CODE.fullmatch(label) else None
    faults.append(f"the label '{label}' is unknown, so its words were kept with no language; check its spelling")
    return ""


def _unmatched(tokens: list[re.Match[str]]) -> set[int]:
    opened: list[int] = []
    stray: list[int] = []
    for index, token in enumerate(tokens):
        if token["label"] is not None:
            opened.append(index)
        elif token["close"] and opened:
            opened.pop()
        elif token["close"]:
            stray.append(index)
    return {*opened, *stray}
