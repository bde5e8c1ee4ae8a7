"""`harkje new`: a recipe of the user's own."""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

from harkje.errors import HarkjeError
from harkje.share import SHARE

TEMPLATES = ("mini", "open")  # the recipes that are settings alone, and that a wheel carries
RUN_SH = """#!/usr/bin/env bash
set -euo pipefail
recipe=$(cd "$(dirname "$0")" && pwd)
source "$recipe/path.sh"
exec "$HARKJE_PYTHON" -P -m harkje run "$recipe" "$@"
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example: harkje new ljouwert && ljouwert/run.sh"
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--like", choices=TEMPLATES, default="mini", help="the recipe to copy (default: mini)")
    parser.set_defaults(run=_new)


def _new(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise HarkjeError("this exists already; name a new or empty folder", folder)
    (folder / "local").mkdir(parents=True)
    shutil.copyfile(SHARE / "egs" / arguments.like / "recipe.yaml", folder / "recipe.yaml")
    (folder / "path.sh").write_text(
        f"# The Python that has Harkje installed.\nHARKJE_PYTHON={shlex.quote(sys.executable)}\n", encoding="utf-8"
    )
    (folder / "run.sh").write_text(RUN_SH, encoding="utf-8")
    (folder / "run.sh").chmod(0o755)
    print(f"Run {shlex.quote(str(folder.absolute() / 'run.sh'))}, then name your own data in {folder / 'recipe.yaml'}.")
