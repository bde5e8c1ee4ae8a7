"""The words of a text that were surely heard, in a recording that may hold much else."""

from collections.abc import Iterator, Sequence

from harkje.scoring.errors import Codes, edits

RUN = 3  # words in a row; fewer agree by chance


def find_anchors(text: Sequence[str], heard: Sequence[str]) -> dict[int, int]:
    """For each place in the text that is an anchor, its place in what was heard. Both rise."""
    anchors: dict[int, int] = {}
    last_written = last_said = -1
    for written, said in _matching_runs(text, heard):
        for step in range(RUN):
            if written + step > last_written and said + step > last_said:
                last_written, last_said = written + step, said + step
                anchors[last_written] = last_said
    _draw_together(anchors, text, heard)
    return anchors


def _matching_runs(text: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where each run starts in both. Runs that only one has are left out, so they cannot push the others apart."""
    written, said = _runs(text), _runs(heard)
    shared = set(written) & set(said)
    in_text, in_heard = ([place for place, run in enumerate(runs) if run in shared] for runs in (written, said))
    codes = Codes()
    changes = edits(codes.of(written[place] for place in in_text), codes.of(said[place] for place in in_heard))
    for block in changes.as_matching_blocks():
        yield from zip(in_text[block.a : block.a + block.size], in_heard[block.b : block.b + block.size], strict=True)


def _runs(words: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(words[first : first + RUN]) for first in range(len(words) - RUN + 1)]


def _draw_together(anchors: dict[int, int], text: Sequence[str], heard: Sequence[str]) -> None:
    """A phrase such as "dank u wel" is heard many times. The one that adjoins the rest of the text is meant."""
    places, middle = list(anchors), len(anchors) // 2
    for step, outwards in (-1, reversed(places[:middle])), (1, places[middle + 1 :]):
        for place in outwards:
            if place - step in anchors and heard[adjoining := anchors[place - step] + step] == text[place]:
                anchors[place] = adjoining
