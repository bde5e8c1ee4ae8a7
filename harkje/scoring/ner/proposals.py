"""A first guess at each error's class and severity, for a person to correct."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harkje.scoring.alignment import Token
from harkje.scoring.explanation import RIGHT, Step
from harkje.scoring.likeness import ABBREVIATION, SUFFIX, SUPERFICIAL
from harkje.scoring.packs import Rules
from harkje.scoring.terms import TermList

CLASSES = DISFLUENCY, GRAMMAR, LEXIS, TERMINOLOGY, PROSODY = "disfluency", "grammar", "lexis", "terminology", "prosody"
SEVERITIES = SERIOUS, NOT_SERIOUS, NO_ERROR = "serious", "not serious", "no error"
TYPES = SUBSTITUTION, DELETION, INSERTION = "substitution", "deletion", "insertion"
CONTEXT = 6  # words
_CLOSING = "\"'”’»)]"


class Proposal(NamedTuple):
    before: str
    said: str
    shown: str
    after: str
    type: str
    kind: str
    severity: str


def propose(steps: Sequence[Step], rules: Rules, terms: TermList, is_punctuated: bool) -> Iterator[Proposal]:
    """The errors of one utterance. `is_punctuated` tells whether the references mark questions at all."""
    said, heard = [token for step in steps for token in step.said], [token for step in steps for token in step.heard]
    in_terms = {at for place in terms.places(said) for at in place}
    has_case = any(token.written.islower() for token in said)
    start = their_start = 0
    for step in steps:
        end, their_end = start + len(step.said), their_start + len(step.heard)
        kind = ""
        if step.kind == RIGHT:
            kind = PROSODY if is_punctuated and _tone(step.said[0]) != _tone(step.heard[0]) else ""
        elif _is_disfluent(step, *((said, start) if step.said else (heard, their_start)), rules):
            kind = DISFLUENCY
        elif step.kind == ABBREVIATION or any(
            at in in_terms or (has_case and _is_name(said, at, rules)) for at in range(start, end)
        ):
            kind = TERMINOLOGY
        else:
            words = {token.word for token in (*step.said, *step.heard)}
            kind = GRAMMAR if step.kind == SUFFIX or words <= rules.function_words | rules.negations else LEXIS
        if kind:
            quoted = said[max(0, start - CONTEXT) : start], step.said, step.heard, said[end : end + CONTEXT]
            before, ours, theirs, after = (" ".join(token.written for token in tokens) for tokens in quoted)
            edit = SUBSTITUTION if ours and theirs else DELETION if ours else INSERTION
            yield Proposal(before, ours, theirs, after, edit, kind, _severity(step, kind, rules))
        start, their_start = end, their_end


def _tone(token: Token) -> str:
    last = token.written.rstrip(_CLOSING)[-1:]
    return last if last in ("?", "!") else ""


def _begins_sentence(tokens: Sequence[Token], at: int) -> bool:
    return at == 0 or tokens[at - 1].written.rstrip(_CLOSING).endswith((".", "?", "!", ":"))


def _is_name(tokens: Sequence[Token], at: int, rules: Rules) -> bool:
    word, _, written = tokens[at]
    capitals = sum(map(str.isupper, written))
    return capitals > _begins_sentence(tokens, at) and word not in rules.function_words


def _is_disfluent(step: Step, tokens: Sequence[Token], at: int, rules: Rules) -> bool:
    """Whether a filler, a false start or a repetition was dropped, added or misheard."""
    word, _, written = tokens[at]
    if word in rules.fillers or written.endswith(("...", "…", "-")):
        return True
    if step.said and step.heard:
        return False
    previous, following = (tokens[near].word if 0 <= near < len(tokens) else "" for near in (at - 1, at + 1))
    is_cut_off = following.startswith(word) and word not in rules.function_words
    return word in (previous, following) or is_cut_off or (word in rules.markers and _begins_sentence(tokens, at))


def _severity(step: Step, kind: str, rules: Rules) -> str:
    if step.kind in (RIGHT, *SUPERFICIAL) or kind == DISFLUENCY:
        return NOT_SERIOUS
    ours, theirs = (any(token.word in rules.negations for token in side) for side in (step.said, step.heard))
    return SERIOUS if kind != GRAMMAR or ours != theirs else NOT_SERIOUS
