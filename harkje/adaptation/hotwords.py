"""What a model with no lexicon and no language model can take from papers: their commonest names."""

from collections.abc import Sequence

from harkje.adaptation.findings import Edits, key_of
from harkje.adaptation.names import Names
from harkje.adaptation.papers import Paper
from harkje.text.folding import fold

MAX_NAMES = 40  # Whisper's prompt holds about that many


def hotwords(papers: Sequence[Paper], edits: Edits, most: int = MAX_NAMES) -> list[str]:
    """The user's terms, and then the names of the papers."""
    counts = Names(papers, {}, is_new=lambda _: True).found() if papers and not edits.is_complete else {}
    given = set(map(key_of, edits.terms))
    names = [name for name in sorted(counts, key=lambda name: -counts[name]) if fold(name) not in given]
    return [term.text for term in edits.terms] + names[:most]
