"""How well a recogniser follows the language."""

from collections import Counter
from itertools import chain, pairwise

from harkje.scoring.alignment import Alignments, Pair, by_spoken_word, errors_in
from harkje.scoring.detection import Detection
from harkje.scoring.errors import Errors


def tag_detections(alignments: Alignments) -> dict[str, Detection]:
    """For each language, its tag among the aligned words that have one on both sides, be the word right or wrong."""
    pairs = [(said.language, heard.language) for said, heard in chain(*alignments.values()) if said and heard]
    pairs = list(filter(all, pairs))
    said, heard = Counter(pair[0] for pair in pairs), Counter(pair[1] for pair in pairs)
    right = Counter(wanted for wanted, given in pairs if wanted == given)
    return {code: Detection(said[code], heard[code], right[code]) for code in sorted(said | heard)}


def switch_errors(alignments: Alignments) -> Errors:
    """The errors in the word before and the word after each switch, and the insertions between them."""
    near: list[Pair] = []
    insertions = 0
    for pairs in alignments.values():
        at_switch: dict[int, Pair] = {}
        for index, ((_, before), (inserted, after)) in enumerate(pairwise(by_spoken_word(pairs))):
            if before and after and _is_switch(before, after):
                at_switch |= {index: before, index + 1: after}
                insertions += inserted
        near += at_switch.values()
    return errors_in(near) + Errors(insertions=insertions)


def _is_switch(*pairs: Pair) -> bool:
    return len({said.language for said, _ in pairs if said and said.language}) > 1
