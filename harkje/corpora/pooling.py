"""The corpora of a recipe, pooled into one training, dev and test set."""

from collections.abc import Sequence
from pathlib import Path

from harkje.corpora.corpus import Corpus
from harkje.corpora.layouts import LAYOUTS
from harkje.corpora.settings import CorpusSettings
from harkje.corpora.utterance import SPLITS, Utterance
from harkje.errors import HarkjeError

ERRORS_SHOWN = 5


def corpus_folders(settings: CorpusSettings, matches: Sequence[Path]) -> list[Path]:
    """The matches that have the corpus's layout, each once: not again through a link, or as part of another."""
    layout = LAYOUTS[settings.format]
    folders: dict[Path, Path] = {}
    for match in matches:
        if match.is_dir() and layout.find(match):
            folders.setdefault(match.resolve(), match)
    if not layout.is_flat:
        return [folder for real, folder in folders.items() if folders.keys().isdisjoint(real.parents)]
    if settings.format == "commonvoice":
        by_locale: dict[str, Path] = {}
        for folder in folders.values():
            if (other := by_locale.setdefault(folder.name, folder)) != folder:
                raise HarkjeError(
                    f"corpus '{settings.name}' matches both {other} and {folder}; two releases share clips, and the"
                    " test set of one is training data in the other, so give the path of one"
                )
    return list(folders.values())


def looked_for(settings: CorpusSettings) -> str:
    return f"{settings.name}: a folder {' or '.join(settings.path)} with {LAYOUTS[settings.format].needs}"


def refuse_errors(corpus: Corpus, remedy: str) -> None:
    """Stop if utterances were lost to errors, unless the settings accept that and something is left."""
    errors = corpus.errors
    if errors and not (corpus.settings.skip_unusable and corpus.entries):
        more = [f"and {len(errors) - ERRORS_SHOWN} more"] if len(errors) > ERRORS_SHOWN else []
        advice = [f"`harkje data check` lists every problem; {remedy}"] if corpus.entries else []
        title = f"corpus '{corpus.settings.name}' has unusable parts:"
        raise HarkjeError("\n  ".join([title, *errors[:ERRORS_SHOWN], *more, *advice]))


def pool(corpora: Sequence[Corpus]) -> dict[str, list[Utterance]]:
    """The utterances of each split. No split may be empty, and no id or stretch of audio may be in two corpora."""
    owners: dict[object, Corpus] = {}
    for corpus in corpora:
        for utterance, _, place in corpus.entries:
            for what, key in (
                ("id", utterance.id),
                ("audio", (str(utterance.audio), utterance.start, utterance.channel)),
            ):
                if (owner := owners.setdefault(key, corpus)) is not corpus:
                    raise HarkjeError(
                        f"the corpora '{owner.settings.name}' and '{corpus.settings.name}' both have this utterance's"
                        f" {what}; give them names and paths that do not overlap",
                        *place,
                    )
    pooled = {split: [utterance for corpus in corpora for utterance in corpus.split(split)] for split in SPLITS}
    if empty := [split for split in SPLITS if not pooled[split]]:
        names = ", ".join(corpus.settings.name for corpus in corpora)
        raise HarkjeError(
            f"there are no {' or '.join(empty)} utterances in {names}; a recipe needs train, dev and test, so add a"
            " corpus that has them, or divide one with `harkje data split`"
        )
    return pooled
