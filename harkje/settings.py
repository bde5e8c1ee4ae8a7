"""The base of all settings, and the one way to check them."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from harkje.errors import HarkjeError

# Glob patterns below the corpus root; one pattern needs no list around it.
Patterns = Annotated[tuple[str, ...], BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)]
Checked = TypeVar("Checked", bound=BaseModel)


class Settings(BaseModel):
    """Settings cannot change, and an unknown one is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def check(kind: type[Checked], values: Any, path: Path | str | None = None) -> Checked:
    """Make settings of `values`, or name each wrong one and the file that it came from."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise HarkjeError("; ".join(_describe(problem) for problem in error.errors()), path) from None


def _describe(problem: Any) -> str:
    name = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"there is no setting '{name}'; check its spelling"
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{name}: {cause}" if name else cause
