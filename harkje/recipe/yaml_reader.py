"""YAML as people type it. What YAML would drop or misread without a word is refused, or read as it was meant."""

import re
from typing import Any

import yaml

from harkje.errors import HarkjeError

MAX_CHARACTERS = 100_000
MAX_VALUES = 100_000
MAX_DEPTH = 20
_TOO_LARGE = f"settings are limited to {MAX_CHARACTERS:,} characters, {MAX_VALUES:,} values and {MAX_DEPTH} levels"


def parse_yaml(text: str, name: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise HarkjeError(_TOO_LARGE, name)
    try:
        values = yaml.load(text, _Loader)
    except _MistakeError as mistake:
        raise HarkjeError(mistake.cause, name, mistake.line) from None
    except yaml.MarkedYAMLError as error:
        remedy = "indent with spaces, and put quotes around a path that starts with * or {"
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise HarkjeError(f"not valid YAML ({error.problem}); {remedy}", name, line) from None
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:  # from tags such as !!int
        raise HarkjeError(f"not valid YAML ({error})", name) from None
    except RecursionError:
        raise HarkjeError(_TOO_LARGE, name) from None
    if not isinstance(values, dict | None):
        raise HarkjeError("expected settings, such as `lm: {order: 3}`", name)
    if not _is_small(values):
        raise HarkjeError(_TOO_LARGE, name)
    return values or {}


class _MistakeError(Exception):
    def __init__(self, cause: str, key: yaml.Node) -> None:
        self.cause, self.line = cause, key.start_mark.line + 1


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, value in node.value:
            if (name := str(key.value)) in seen:
                raise _MistakeError(f"'{name}' is set twice; keep one", key)
            if node.flow_style and value.value == "" and not value.style:  # as in {order:3} or {rate: 0,5}
                raise _MistakeError(f"'{name}' has no value; put a space after a colon, and a point in a decimal", key)
            seen.add(name)
        return super().construct_mapping(node, deep)

    def switch_or_text(self, node: yaml.ScalarNode) -> bool | str:
        """`no` is Norwegian. Pydantic still takes it for false where a setting is a switch."""
        return self.construct_yaml_bool(node) if node.value.lower() in ("true", "false") else node.value

    def integer_or_text(self, node: yaml.ScalarNode) -> int | str:
        """`010` is not octal, and `1:30` is not 90."""
        return self.construct_yaml_int(node) if re.fullmatch(r"[-+]?(0|[1-9][\d_]*)", node.value) else node.value


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.switch_or_text)
_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.integer_or_text)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)  # a date names a meeting


def _is_small(values: Any) -> bool:
    """Aliases can make a short text unfold without end."""
    waiting, count = [(values, 0)], 0
    while waiting:
        value, depth = waiting.pop()
        count += 1
        if count > MAX_VALUES or depth > MAX_DEPTH:
            return False
        if isinstance(value, dict | list):
            waiting += [(child, depth + 1) for child in (value.values() if isinstance(value, dict) else value)]
    return True
