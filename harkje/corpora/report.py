"""What a corpus holds, in figures."""

from harkje.corpora.corpus import Corpus
from harkje.corpora.utterance import SPLITS


def summary(corpus: Corpus) -> str:
    """One line for a log."""
    parts = [
        f"{split} {sum(utterance.duration for utterance in utterances) / 3600:.2f} h ({len(utterances)} utterances)"
        for split in SPLITS
        if (utterances := corpus.split(split))
    ]
    omitted = "".join(f"; left out {count} {reason}" for reason, count in corpus.left_out.items())
    return f"{corpus.settings.name}: {', '.join(parts) or 'nothing'}{omitted}"
