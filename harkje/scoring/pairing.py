"""Finding the hypothesis for each reference: by id, by time, or by the words themselves."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, chain, pairwise

from harkje.errors import HarkjeError
from harkje.scoring.errors import edits, word_reader
from harkje.scoring.score import refuse_endless
from harkje.scoring.transcripts import Transcripts


def pair(
    references: Transcripts, hypotheses: Transcripts, languages: Collection[str], rewrite: Callable[[str], str] = str
) -> dict[str, str]:
    """The hypotheses under the references' ids. `rewrite` is what has been done to the references already."""
    texts = hypotheses.texts
    if not hypotheses.has_own_ids:
        texts = {name: " ".join(texts.get(key, "") for key in ids) for name, ids in hypotheses.by_recording().items()}
    if not texts or not references.texts.keys().isdisjoint(texts):
        return {key: rewrite(text) for key, text in texts.items()}
    recordings = references.by_recording() or {key: [key] for key in references.texts}
    # A file of one recording has no say in its name.
    is_one = len(recordings) == len(texts) == 1 and not (references.has_own_ids and hypotheses.has_own_ids)
    if not is_one and recordings.keys().isdisjoint(texts):
        raise HarkjeError(
            f"no id or recording here ('{next(iter(texts))}') is in {references.path} ('{next(iter(recordings))}'); "
            "use the same names, or give --plain for running text with no ids",
            hypotheses.path,
        )
    paired = {}
    for name, text in texts.items():
        ids = next(iter(recordings.values())) if is_one else recordings.get(name)
        if ids is None:
            paired[name] = text
        elif references.has_exact_times and name in hypotheses.words:
            ends = [references.places[key].end for key in ids]
            paired |= dict(zip(ids, map(rewrite, hypotheses.cut_at(name, ends)), strict=True))
        else:
            said = [references.texts.get(key, "") for key in ids]
            refuse_endless({name: " ".join(said)}, {name: text})
            paired |= dict(zip(ids, _by_words(said, rewrite(text), languages), strict=True))
    return {key: text for key, text in paired.items() if key in references.texts or key not in references.places}


def _by_words(references: Sequence[str], hypothesis: str, languages: Collection[str]) -> list[str]:
    """Cut a whole recording's words where the references end, so that late subtitles make no errors of it."""
    words, tokens = word_reader(languages), hypothesis.split()
    said, heard = list(map(words, references)), list(map(words, tokens))
    heard_before = []  # for each spoken word, how many recognised words go before it
    for block in edits(list(chain(*said)), list(chain(*heard))).as_opcodes():
        length = block.src_end - block.src_start
        heard_before += [min(block.dest_start + step, block.dest_end) for step in range(length)]
    heard_before.append(sum(map(len, heard)))
    token_ends = list(accumulate(map(len, heard)))
    cuts = [bisect_right(token_ends, heard_before[end]) for end in accumulate(map(len, said[:-1]))]
    return [" ".join(tokens[start:end]) for start, end in pairwise([0, *cuts, len(tokens)])]
