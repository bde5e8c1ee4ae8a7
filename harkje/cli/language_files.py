"""Arguments of the form `fy=frysk.txt`."""

import re
from collections.abc import Iterable
from pathlib import Path

from harkje.errors import HarkjeError

LANGUAGE_FILE = "LANGUAGE=FILE"


def language_files(arguments: Iterable[str]) -> list[tuple[str, Path]]:
    pairs = []
    for argument in arguments:
        language, _, name = argument.partition("=")
        if not (name and re.fullmatch(r"[a-z][a-z0-9_]*", language)):
            raise HarkjeError(
                f"'{argument}' is not {LANGUAGE_FILE}; write a lower-case code with no hyphen, as in fy=frysk.txt"
            )
        pairs.append((language, Path(name).expanduser()))  # not every shell expands `fy=~/frysk.txt`
    return pairs
