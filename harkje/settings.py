"""The base of all settings, and the one way to check them."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from harkje.errors import HarkjeError

ONE_OR_MORE = BeforeValidator(lambda value: (value,) if isinstance(value, str | int) else value)  # one needs no list
Patterns = Annotated[tuple[str, ...], ONE_OR_MORE]  # globs below the corpus root
Checked = TypeVar("Checked", bound=BaseModel)

_MOST_PROBLEMS = 10
# Where pydantic's message speaks of Python.
_CAUSES = {
    "tuple_type": "should be a list, such as [a, b]",
    "model_type": "should hold settings, such as {name: value}",
    "missing": "is needed",
}


class Settings(BaseModel):
    """Settings cannot change, and an unknown one is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def check(kind: type[Checked], values: Any, path: Path | str | None = None) -> Checked:
    """Make settings of `values`, or name each wrong one and the file that it came from."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = error.errors()[:_MOST_PROBLEMS]
    # A list whose only item is wrong is also reported as too short.
    parents = {problem["loc"][:-1] for problem in problems if problem["loc"]}
    raise HarkjeError("; ".join(_describe(problem) for problem in problems if problem["loc"] not in parents), path)


def _describe(problem: Any) -> str:
    name = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        return f"there is no setting '{name}'; check its spelling"
    if name and problem["type"] in _CAUSES:
        return f"{name} {_CAUSES[problem['type']]}"
    cause = problem["msg"].removeprefix("Value error, ")
    return f"{name}: {cause}" if name else cause
