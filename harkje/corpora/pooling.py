"""The corpora of a recipe, pooled into one training, dev and test set."""

from collections.abc import Sequence
from dataclasses import replace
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
    """The utterances of each split, with ids that begin with their corpus. No audio may be in two corpora."""
    pooled: dict[str, list[Utterance]] = {split: [] for split in SPLITS}
    owners: dict[object, str] = {}
    for corpus in corpora:
        name = corpus.settings.name
        for utterance, split, place in corpus.entries:
            unique = f"{name}-{utterance.id.removeprefix(f'{name}-')}"
            owner = owners.setdefault((str(utterance.audio), utterance.start, utterance.channel), name)
            if owner != name:
                raise HarkjeError(f"this audio is in both '{owner}' and '{name}'; remove one of these corpora", *place)
            if unique in owners:
                raise HarkjeError(
                    f"'{owners[unique]}' already has the id '{unique}'; rename the corpus '{name}'", *place
                )
            owners[unique] = name
            pooled[split].append(replace(utterance, id=unique))
    if empty := [split for split in SPLITS if not pooled[split]]:
        names = ", ".join(corpus.settings.name for corpus in corpora)
        raise HarkjeError(
            f"there are no {' or '.join(empty)} utterances in {names}; a recipe needs train, dev and test, so add a"
            " corpus that has them, or divide one with `harkje data split`"
        )
    return pooled
