"""The one exception for mistakes that a user can mend."""

from pathlib import Path


class HarkjeError(Exception):
    """Bad input. The message gives the cause and the remedy; `path` and `line` say where."""

    def __init__(self, message: str, path: Path | str | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (path, line) if part is not None)
        super().__init__(f"{place}: {message}" if place else message)
