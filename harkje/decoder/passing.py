"""Token passing (Young et al., 1989) under the rules of CTC, with the n-gram model applied where a word ends."""

from typing import Any, NamedTuple

import numpy as np

from harkje.decoder.graph import HOME, LABELS, NONE, SPELLING, TERMS, Graph
from harkje.decoder.history import History
from harkje.decoder.tokens import Beam, clear, kernel, place, prune
from harkje.lm.ngram import END, Tables, advance

LN10 = float(np.log(10))
Token = Any  # a record of `tokens.TOKEN`, whose fields compiled code reads as attributes


class Rules(NamedTuple):
    blank: int
    boundary: int  # or NONE
    beam: float
    unit_beam: float
    max_tokens: int
    lm: float
    word: float
    switch: float
    unknown: float
    spelling: float
    sound: float  # is in the scores already
    max_units: int = 24  # tried at one frame
    start: int = HOME


class Space(NamedTuple):
    """All that the search reads. Threads share it."""

    graph: Graph
    lm: Tables
    rules: Rules
    separates: np.ndarray  # for each unit, whether the word before it has ended: the boundary, or a word's first piece
    labels: np.ndarray  # for each unit, the factor and the term by which it changes the label of a spelled word


class Workspace(NamedTuple):
    """All that the search writes, apart from its history."""

    alive: Beam
    offered: Beam  # the tokens of the next frame
    ended: Beam  # tokens that have just ended a word; each is a new lattice node
    units: np.ndarray  # the units worth trying at this frame, likeliest first


@kernel
def pass_frames(space: Space, work: Workspace, history: History, log_probs: np.ndarray, first_frame: int) -> int:
    """Advance until the frames run out or the history may overflow. Returns the number of frames done."""
    rules, used, top = space.rules, history.used[0], work.alive.top[0]
    for index in range(len(log_probs)):
        scores, frame = log_probs[index], first_frame + index
        units = work.units[: _choose_units(rules, scores, work.units)]
        tokens = work.alive.tokens[: top.count]
        if top.all_blank and len(units) == 0:  # a blank after a blank changes no token's place or rank
            for token in tokens:
                token.score += scores[rules.blank]
                token.acoustic += scores[rules.blank]
            continue
        if max(used.arcs, used.letters) + len(work.offered.tokens) > len(history.arcs):
            return index
        top.all_blank = len(units) == 0

        for token in tokens:
            _stay(rules, work.offered, token, scores, units, frame)
            if len(units):
                _move(space, work.offered, token, scores, units, frame)
        for unit in units:
            if space.separates[unit]:
                floor = work.offered.top[0].score - work.offered.top[0].width - scores[unit]
                end_words(space, work.ended, history, tokens, floor)
                for token in work.ended.tokens[: work.ended.top[0].count]:
                    if rules.boundary == NONE:
                        _move(space, work.offered, token, scores, units, frame)
                    else:
                        _offer(rules, work.offered, token, token.node, unit, scores[unit], 0.0, token.kind)
                clear(work.ended)
                break
        prune(work.offered, work.alive, rules.beam, rules.max_tokens)
        _record_letters(space, history, work.alive.tokens[: top.count])
    return len(log_probs)


@kernel
def _choose_units(rules: Rules, scores: np.ndarray, units: np.ndarray) -> int:
    """Sort the likeliest units into `units`, and return how many there are. The blank is always tried, apart."""
    best = scores[0]
    for score in scores:
        best = max(best, score)
    floor, count = best - rules.unit_beam, 0
    for unit, score in enumerate(scores):
        if score > floor and unit != rules.blank:
            count = min(count + 1, len(units))
            slot = count - 1
            while slot and scores[units[slot - 1]] < score:
                units[slot] = units[slot - 1]
                slot -= 1
            units[slot] = unit
            if count == len(units):
                floor = scores[units[-1]]
    return count


@kernel
def _offer(
    rules: Rules, beam: Beam, source: Token, node: int, unit: int, acoustic: float, extra: float, kind: int
) -> int:
    """Let a token follow `source` at `node`. Returns its place, or NONE if it is too poor or has a better twin."""
    score, top = source.score + acoustic + extra, beam.top[0]
    if score <= top.score - top.width:
        return NONE
    index = place(beam, node, source.state, unit, source.language)
    if index == NONE or score <= beam.tokens[index].score:
        return NONE
    token = beam.tokens[index]
    rival = token.rival
    beam.tokens[index] = source
    token.score, token.node, token.unit, token.kind, token.rival = score, node, unit, kind, rival
    token.acoustic += acoustic
    token.sounds += unit != rules.blank
    if kind != TERMS:
        top.score = max(top.score, score)
    return index


@kernel
def _stay(rules: Rules, beam: Beam, token: Token, scores: np.ndarray, units: np.ndarray, frame: int) -> None:
    """Stay at the node: on a blank, on the same unit again, or between words on a boundary."""
    _offer(rules, beam, token, token.node, rules.blank, scores[rules.blank], 0.0, token.kind)
    held = rules.boundary if token.start == NONE else token.unit
    if len(units) and held != NONE and held != rules.blank and scores[held] >= scores[units[-1]]:
        index = _offer(rules, beam, token, token.node, held, scores[held], 0.0, token.kind)
        if index != NONE:
            beam.tokens[index].end = frame + 1


@kernel
def _move(space: Space, beam: Beam, token: Token, scores: np.ndarray, units: np.ndarray, frame: int) -> None:
    """Take one more unit: of this word, or of a new one by any entrance."""
    rules = space.rules
    if token.node != HOME:
        _follow_arcs(space, beam, token, token.node, rules.word if token.start == NONE else 0.0, scores, units, frame)
        return
    for entrance in space.graph.entrances:
        ahead = rules.word + rules.switch * _is_switch(token.language, entrance.language)
        if space.graph.nodes[entrance.node].kind == SPELLING:
            ahead += rules.unknown
        _follow_arcs(space, beam, token, entrance.node, ahead, scores, units, frame)


@kernel
def _follow_arcs(
    space: Space, beam: Beam, token: Token, node: int, ahead: float, scores: np.ndarray, units: np.ndarray, frame: int
) -> None:
    """Match the node's arcs with the frame's units, by going through whichever are fewer."""
    rules, nodes, kind = space.rules, space.graph.nodes, space.graph.nodes[node].kind
    arcs = space.graph.arcs[nodes[node].first_arc : nodes[node + 1].first_arc]
    weight = 1.0 if kind == TERMS else rules.spelling if kind == SPELLING else rules.lm
    by_arc = len(arcs) <= 2 * len(units)
    for step in range(len(arcs) if by_arc else len(units)):
        unit = arcs[step].unit if by_arc else units[step]
        hopeless = kind != TERMS and token.score + ahead + scores[unit] <= beam.top[0].score - beam.top[0].width
        if hopeless and not by_arc:
            break
        if hopeless or scores[unit] < scores[units[-1]] or unit == token.unit:  # twice needs a blank between
            continue
        arc = arcs[step if by_arc else _find_arc(arcs, unit)]
        if arc.unit != unit:
            continue
        index = _offer(rules, beam, token, arc.target, unit, scores[unit], ahead + weight * arc.score, kind)
        if index != NONE:
            moved = beam.tokens[index]
            moved.spelling += arc.score
            moved.new_letter = kind == SPELLING
            moved.start, moved.end = frame if token.start == NONE else token.start, frame + 1


@kernel
def _find_arc(arcs: np.ndarray, unit: int) -> int:
    """The place of this unit, if an arc has it."""
    low, size = 0, len(arcs)
    while size > 1:
        half = size >> 1
        low, size = low + half * (arcs[low + half].unit <= unit), size - half
    return low


@kernel
def _is_switch(before: int, after: int) -> bool:
    return before != after and before != NONE and after != NONE


@kernel
def _record_letters(space: Space, history: History, tokens: np.ndarray) -> None:
    used = history.used[0]
    for token in tokens:
        if token.new_letter:
            letter = history.letters[used.letters]
            before = 0 if token.trail == NONE else history.letters[token.trail].label
            letter.previous, letter.unit = token.trail, token.unit
            letter.label = (before * space.labels[token.unit, 0] + space.labels[token.unit, 1]) % LABELS
            token.trail, token.new_letter = used.letters, False
            used.letters += 1


@kernel
def end_words(space: Space, ended: Beam, history: History, tokens: np.ndarray, floor: float) -> None:
    """End each word that can end with a score above `floor`: add it to the lattice, and its token to `ended`."""
    rules, nodes, used = space.rules, space.graph.nodes, history.used[0]
    for token in tokens:
        if token.score <= floor:
            continue
        for index in range(nodes[token.node].first_entry, nodes[token.node + 1].first_entry):
            if used.arcs == len(history.arcs):
                break
            entry, arc = space.graph.entries[index], history.arcs[used.arcs]
            log10, state = advance(space.lm, token.state, entry.lm_word) if rules.lm else (0.0, token.state)
            arc.acoustic, arc.sounds = token.acoustic - rules.sound * token.sounds, token.sounds
            arc.lm = LN10 * log10 + entry.lm_offset if rules.lm else 0.0
            arc.spelling = token.spelling + entry.spelling if entry.word == NONE else 0.0
            arc.terms = rules.lm * max(entry.floor - arc.lm, 0.0) + entry.bonus
            arc.switch = _is_switch(token.language, entry.language)
            arc.score = token.acoustic + rules.lm * arc.lm + rules.word + rules.switch * arc.switch + arc.terms
            if entry.word == NONE:
                arc.score += rules.unknown + rules.spelling * arc.spelling
            score = token.base + arc.score
            language = token.language if entry.language == NONE else entry.language
            unit = token.unit if rules.boundary == NONE else rules.boundary
            slot = place(ended, entry.next, state, unit, language) if score > floor else NONE
            if slot == NONE:
                continue
            arc.source, arc.target, arc.word, arc.language = token.origin, used.nodes + slot, entry.word, language
            arc.trail, arc.label, arc.start, arc.end = NONE, entry.label, token.start, token.end
            if entry.word == NONE:
                arc.trail, arc.label = token.trail, history.letters[token.trail].label
            used.arcs += 1
            after = ended.tokens[slot]
            after.score = after.base = max(after.score, score)
            after.acoustic, after.sounds, after.spelling = 0.0, 0, 0.0
            after.kind, after.new_letter = nodes[entry.next].kind, False
            after.origin, after.trail, after.start, after.end = arc.target, NONE, NONE, NONE
    used.nodes += ended.top[0].count


@kernel
def end_audio(space: Space, history: History, tokens: np.ndarray, anywhere: bool) -> None:
    """Add arcs to a last lattice node: from the tokens between words or, if need be, from `anywhere`."""
    used = history.used[0]
    for token in tokens:
        if anywhere or token.node == HOME:
            arc = history.arcs[used.arcs]
            arc.acoustic, arc.sounds = token.acoustic - space.rules.sound * token.sounds, token.sounds
            arc.lm = LN10 * advance(space.lm, token.state, END)[0] if space.rules.lm else 0.0
            arc.score = token.acoustic + space.rules.lm * arc.lm
            arc.source, arc.target, arc.word, arc.trail, arc.language = token.origin, used.nodes, NONE, NONE, NONE
            arc.spelling, arc.terms, arc.switch, arc.label, arc.start, arc.end = 0.0, 0.0, 0, 0, NONE, NONE
            used.arcs += 1
