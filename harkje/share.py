"""Where the stage scripts, recipes and language packs are."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries `local/`, `lexicon/`, `lm/` and `egs/` inside the package; a checkout has them beside it.
SHARE = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parent


def pack_folders() -> list[Path]:
    """The folders that hold language packs: the user's own first."""
    own = os.environ.get("HARKJE_PACKS")
    return [*([Path(own)] if own else []), SHARE / "lexicon"]


def pack_file(language: str, name: str) -> Path | None:
    """A file of a language's pack, or None: every pack, and every file of one, is optional."""
    return next((path for folder in pack_folders() if (path := folder / language / name).is_file()), None)


def pack_languages() -> set[str]:
    return {pack.name for folder in pack_folders() for pack in folder.glob("*") if pack.is_dir()}
