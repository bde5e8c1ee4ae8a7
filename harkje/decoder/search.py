"""One pass over a recording. It hands over its lattice piece by piece, so its memory does not grow."""

from typing import NamedTuple

import numpy as np

from harkje.decoder.graph import HOME, NONE, concatenate
from harkje.decoder.history import last_shared_node, new_history, reachable, sweep, with_room
from harkje.decoder.passing import Space, Workspace, end_audio, end_words, pass_frames
from harkje.decoder.paths import best_path, paths_within, ways_in
from harkje.decoder.tokens import new_beam
from harkje.lm.ngram import START

HORIZON = 1024  # frames; doubt about words that are older than this is settled in favour of the best token


class Piece(NamedTuple):
    """A stretch of lattice that every later path goes through."""

    arcs: np.ndarray
    letters: np.ndarray


def joined(pieces: list[Piece], beam: float) -> Piece:
    """One piece with the paths that are within `beam` of the best, in each of these. They are used up."""
    parts, nodes, trails = [], 0, 0
    for all_arcs, letters in pieces:
        parts.append(arcs := all_arcs.take(paths_within(all_arcs, beam)))
        if nodes or trails:
            arcs["source"] += nodes
            arcs["target"] += nodes
            for links in (arcs["trail"], letters["previous"]):
                links[links != NONE] += trails
        nodes, trails = arcs["target"].max(initial=nodes), trails + len(letters)
    return Piece(concatenate(parts), concatenate([piece.letters for piece in pieces]))


class Search:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._frame = 0
        alive, offered, ended = (new_beam(space.rules.max_tokens, space.rules.beam) for _ in range(3))
        self._work = Workspace(alive, offered, ended, np.empty(space.rules.max_units, np.int64))
        self._room = len(self._work.alive.tokens)  # what one frame can add to the history
        self._history = new_history(4 * self._room)
        self._work.alive.top["count"] = 1
        self._tokens[0] = 0
        first = self._tokens[0]
        first["node"], first["state"], first["unit"] = space.rules.start, 1 + START, space.rules.blank
        first["language"] = first["trail"] = first["start"] = NONE

    @property
    def _tokens(self) -> np.ndarray:
        return self._work.alive.tokens[: self._work.alive.top[0]["count"]]

    @property
    def _arcs(self) -> np.ndarray:
        return self._history.arcs[: self._history.used[0]["arcs"]]

    def feed(self, log_probs: np.ndarray) -> list[Piece]:
        """Only the frame count decides when doubt is settled, so the result is the same however the frames arrive."""
        pieces = []
        while len(log_probs):
            frames = log_probs[: HORIZON - self._frame % HORIZON]
            done = pass_frames(self._space, self._work, self._history, frames, self._frame)
            self._frame, log_probs = self._frame + done, log_probs[done:]
            if done < len(frames):
                sweep(self._history, self._tokens, 0)
                self._history = with_room(self._history, 3 * self._room)
            elif self._frame % HORIZON == 0:  # first what a stream would have handed over by now
                pieces += [self.settled(), self._cut(self._old_node()), self.settled()]
        return pieces

    def settled(self) -> Piece:
        """Hand over what no frame can change any more."""
        sweep(self._history, self._tokens, 0)
        return self._cut(last_shared_node(self._arcs, self._tokens))

    def rest(self) -> Piece:
        """What would remain if the audio ended here. The search can go on."""
        sweep(self._history, self._tokens, 0)
        history = with_room(self._history, 3 * self._room)._replace(used=self._history.used.copy())
        ended, used = new_beam(self._space.rules.max_tokens, np.inf), history.used[0]
        end_words(self._space, ended, history, self._tokens, -np.inf)
        tokens = concatenate((self._tokens, ended.tokens[: ended.top[0]["count"]]))
        history = with_room(history, len(tokens))
        end_audio(self._space, history, tokens, HOME not in tokens["node"])
        return Piece(concatenate([history.arcs[: used["arcs"]]]), concatenate([history.letters[: used["letters"]]]))

    def agreed_until(self) -> int:
        """The frame up to which the best paths of all tokens are the same."""
        way_in, nodes = ways_in(self._arcs), set(self._tokens["origin"].tolist())
        while len(nodes) > 1:
            nodes.remove(latest := max(nodes))
            nodes.add(int(self._arcs[way_in[latest]]["source"]))
        return int(self._arcs[way_in[node]]["end"]) if (node := nodes.pop()) else 0

    def _old_node(self) -> int:
        """The last node beyond the horizon on the best token's path."""
        path = self._arcs.take(best_path(self._arcs, int(self._tokens[0]["origin"])))
        return int(path["target"][path["end"] < self._frame - HORIZON].max(initial=0))

    def _cut(self, node: int) -> Piece:
        """Hand over the paths to `node`, and go on with the tokens that descend from it."""
        used = self._history.used[0]
        arcs = self._arcs.compress(self._arcs["target"] <= node)
        piece = Piece(arcs, concatenate([self._history.letters[: used["letters"] if node else 0]]))
        if node:
            heirs = self._tokens.compress(reachable(self._arcs, used["nodes"], node)[self._tokens["origin"]])
            self._work.alive.top["count"] = len(heirs)
            self._tokens[:] = heirs
            sweep(self._history, self._tokens, node)
        return piece
